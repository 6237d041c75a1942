import type { Subject } from '../../capacity/predictions';
import { joinWords } from '../../kubernetes/formatting';
import { ZERO_TOTAL } from '../../kubernetes/objects/amount';
import { formatTitle, type UtilisationTarget } from '../../kubernetes/objects/objects';
import type { Container } from '../../kubernetes/objects/pod';
import { isCompute } from '../../kubernetes/objects/resource-names';
import { adaptToTools, describeEstimate } from '../estimates';
import { autoscalerWith, deploymentWith, toExample } from '../examples';
import { unsafeFix } from '../fix';
import { chooseValues } from '../pod/choose-values';
import { CROSS_OBJECT_TRAITS, requireFacts, type Rule } from '../rule';

export const hpaMissingRequest: Rule = {
  id: 'hpa-missing-request',
  severity: 'warning',
  ...CROSS_OBJECT_TRAITS,
  summary: 'An autoscaler measures utilisation of a request that is not there.',
  reason:
    "Utilisation is usage divided by the request. If any container or sidecar lacks the request, the autoscaler reports FailedGetResourceMetric and never scales on it. With pod-level requests, only the pod's total matters. With no metrics, it measures CPU.",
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
        message: `The autoscaler cannot measure ${resource} utilisation: ${formatTitle(workload.prediction.object)} requests no ${resource} for ${names}.`,
        assumption: containers.some(({ addedBy }) => addedBy) ? describeEstimate(workload.prediction) : undefined,
        related: containers.map((container) => ({ origin: container.origin, message: `No ${resource} request.` })),
        fixes: (context) => {
          const choices = containers.flatMap((container) =>
            chooseValues({ ...context, subject: workload, container }, [{ side: 'requests', resource }]),
          );
          return adaptToTools(
            workload,
            unsafeFix(`Add a ${resource} request to ${names}`, ...choices.map(({ edit }) => edit)),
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
