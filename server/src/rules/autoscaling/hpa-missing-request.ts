import type { Subject } from '../../capacity/predictions';
import { joinWords, resourceNoun, nameValue } from '../../kubernetes/formatting';
import { ZERO_TOTAL } from '../../kubernetes/objects/amount';
import { formatTitle, type UtilisationTarget } from '../../kubernetes/objects/objects';
import type { Container } from '../../kubernetes/objects/pod';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { adaptToTools, listEstimateAssumptions } from '../estimates';
import { autoscalerWith, deploymentWith, toExample } from '../examples';
import { unsafeFix } from '../fix';
import { chooseValues } from '../pod/choose-values';
import { CROSS_OBJECT_TRAITS, requireFacts, type Rule } from '../rule';

export const hpaMissingRequest: Rule = {
  id: 'hpa-missing-request',
  severity: 'warning',
  ...CROSS_OBJECT_TRAITS,
  summary: 'An autoscaler scales on the utilization of a request that is not set.',
  reason:
    "Utilisation is usage divided by the request. If any container or sidecar has no request, the autoscaler reports FailedGetResourceMetric and never scales on that resource. With pod-level requests, only the pod's total matters. An autoscaler without metrics measures CPU.",
  example: toExample(deploymentWith(2, '{ «memory→cpu: 100m, memory»: 1Gi }'), autoscalerWith(10)),
  checkWithTotals: requireFacts(['scaled'], function* (subject, { scaled: definitions }) {
    const { object } = subject.prediction;
    if (object.type !== 'autoscaler') return;
    const [workload] = definitions;
    for (const target of object.utilisation) {
      const { origin, resource } = target;
      const isMeasurable = (definition: Subject): boolean => findUnmeasurable(definition, target).length === 0;
      if (!workload || !isCompute(resource) || definitions.some(isMeasurable)) continue;
      const containers = findUnmeasurable(workload, target);
      const names = joinWords(containers.map(({ name }) => name));
      yield {
        key: resource,
        origin,
        message: `The autoscaler cannot measure ${resourceNoun(resource)} utilization, because ${formatTitle(workload.prediction.object)} has no ${nameValue(resource, 'requests')} for ${names}.`,
        assumptions: containers.some(({ addedBy }) => addedBy) ? listEstimateAssumptions(workload.prediction) : [],
        related: containers.map((container) => ({
          origin: container.origin,
          message: `Container ${container.name} has no ${nameValue(resource, 'requests')}.`,
        })),
        fixes: (context) => {
          const choices = containers.flatMap((container) =>
            chooseValues({ ...context, subject: workload, container }, [{ side: 'requests', resource }]),
          );
          return adaptToTools(
            workload,
            unsafeFix(`Add a ${nameValue(resource, 'requests')} to ${names}`, ...choices.map(({ edit }) => edit)),
          );
        },
      };
    }
  }),
};

/** Returns the containers that keep the HPA from computing utilisation: a request is missing, or all are 0. */
function findUnmeasurable(
  { prediction: { admission, policy } }: Subject,
  { resource, container }: UtilisationTarget,
): Container[] {
  if (!admission || policy.limitRangesUnknown) return [];
  const measured = admission.pod.containers.filter(({ role, name }) => role !== 'init' && (container ?? name) === name);
  // If the pod has any pod-level request, the HPA divides by the pod's total, whichever containers make it up.
  if (container === undefined && admission.pod.resources?.requests.size) {
    const total = admission.requests.get(resource) ?? ZERO_TOTAL;
    return total.exact && total.nanos === 0n ? measured : [];
  }
  const isAllZero =
    !admission.pod.partlyUnknown &&
    measured.every(({ resources }) => resources.requests.get(resource)?.quantity?.nanos === 0n);
  return measured.filter(({ resources }) => isAllZero || !resources.requests.has(resource));
}
