import { titleOf, type UtilisationTarget } from '../../kubernetes/objects/objects';
import type { Container } from '../../kubernetes/objects/pod';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { listed } from '../../kubernetes/units';
import { isOfType } from '../../targets/target-object';
import { autoscalerWith, deploymentWith, mended } from '../examples';
import { unsafe } from '../fix';
import { subjectOf, type Rule, type Subject } from '../rule';
import { supply } from './supply-values';

export const hpaMissingRequest: Rule = {
  id: 'hpa-missing-request',
  severity: 'warning',
  summary: 'An autoscaler measures utilisation of a request that is not there.',
  reason:
    'Utilisation is usage divided by the request. If any container or sidecar lacks the request, the autoscaler reports FailedGetResourceMetric and never scales on it. With no metrics, it measures CPU.',
  example: mended([deploymentWith(2, '{ memory: 1Gi }'), autoscalerWith(10)], 'memory', 'cpu: 100m, memory'),
  *together(subject) {
    const { member, forecast } = subject;
    if (!isOfType(member, 'autoscaler')) return;
    const definitions = forecast.scaledBy(member).map((scaled) => subjectOf(scaled, subject));
    const [workload] = definitions;
    for (const target of member.object.utilisation) {
      const { origin, resource } = target;
      if (!workload || !isCompute(resource) || definitions.some((one) => unmeasurable(one, target).length === 0))
        continue;
      const containers = unmeasurable(workload, target);
      const names = listed(containers.map(({ name }) => name));
      yield {
        origin,
        message: `The autoscaler cannot measure ${resource} utilisation: ${titleOf(workload.member.object)} requests no ${resource} for ${names}.`,
        related: containers.map((container) => ({ origin: container.origin, message: `No ${resource} request.` })),
        fixes: (starting) => {
          const edits = containers.flatMap(
            (one) => supply('', workload, one, [{ side: 'requests', resource }], starting).edits,
          );
          return [unsafe(`Add a ${resource} request to ${names}`, ...edits)];
        },
      };
    }
  },
};

function unmeasurable(
  { prediction: { admission, policy } }: Subject,
  { resource, container }: UtilisationTarget,
): Container[] {
  if (
    !admission ||
    policy.rangesUnknown ||
    (container === undefined && admission.pod.resources?.requests.has(resource))
  )
    return [];
  const measured = admission.pod.containers.filter(({ role, name }) => role !== 'init' && (container ?? name) === name);
  const isAllZero =
    !admission.pod.open && measured.every(({ resources }) => resources.requests.get(resource)?.quantity?.nanos === 0n);
  return measured.filter(({ resources }) => isAllZero || !resources.requests.has(resource));
}
