import type { Subject } from '../../capacity/predictions';
import { joinWords, resourceNoun } from '../../kubernetes/formatting';
import { formatTitle, type UtilisationTarget, type VerticalAutoscaler } from '../../kubernetes/objects/objects';
import { childOrigin } from '../../kubernetes/objects/origin';
import { findContainerPolicy } from '../../kubernetes/vertical-scaling';
import { autoscalerWith, deploymentWith, toExample, verticalAutoscalerWith } from '../examples';
import { decisionFix, set } from '../fix';
import { CROSS_OBJECT_TRAITS, requireFacts, type Rule } from '../rule';

export const autoscalerConflict: Rule = {
  id: 'autoscaler-conflict',
  severity: 'warning',
  ...CROSS_OBJECT_TRAITS,
  summary: 'A horizontal and a vertical autoscaler act on the same resource.',
  reason:
    'Both autoscalers react to the same increase in usage. The VPA also changes the request that the HPA measures utilization against, so each undoes the work of the other. An HPA without metrics scales on CPU. Give the autoscalers different resources, or set updateMode to Off.',
  example: toExample(
    deploymentWith(2, '{ cpu: 1, memory: 1Gi }'),
    autoscalerWith(10),
    verticalAutoscalerWith('updatePolicy: { updateMode: «Recreate→"Off"» }'),
  ),
  checkWithTotals: requireFacts(['scaled'], function* ({ prediction: { object } }, { scaled }) {
    const [workload] = scaled;
    const horizontal = workload?.prediction.autoscaler;
    if (object.type !== 'vertical-autoscaler' || !horizontal) return;
    if (scaled.some((definition) => listContestedMetrics(definition, object).length === 0)) return;
    const contested = listContestedMetrics(workload, object);
    const resources = [...new Set(contested.map(({ resource }) => resource))];
    const nouns = joinWords(resources.map(resourceNoun));
    const mode = childOrigin(object.origin, 'spec', 'updatePolicy', 'updateMode');
    yield {
      origin: childOrigin(object.origin, 'spec', 'targetRef', 'name'),
      message: `This VPA and ${formatTitle(horizontal)} both react to the ${nouns} usage of ${formatTitle(workload.prediction.object)}, so they work against each other. Remove ${joinWords(resources)} from controlledResources, or set updateMode to Off.`,
      related: contested.map(({ origin, resource }) => ({
        origin,
        message: `The horizontal autoscaler scales on ${resourceNoun(resource)}.`,
      })),
      fixes: () => [decisionFix('Set updateMode to Off, so that the VPA only recommends', set(mode, 'Off'))],
    };
  }),
};

/** Lists the HPA's metrics on resources that the VPA also controls. */
function listContestedMetrics(
  { prediction: { autoscaler, admission } }: Subject,
  vertical: VerticalAutoscaler,
): UtilisationTarget[] {
  // An HPA whose minimum equals its maximum does not scale.
  if (!autoscaler || (autoscaler.min.value ?? NaN) === autoscaler.max.value) return [];
  return [...autoscaler.utilisation, ...autoscaler.averages].filter(({ resource, container }) =>
    admission?.pod.containers.some(
      (candidate) =>
        (container ?? candidate.name) === candidate.name && findContainerPolicy(vertical, candidate, resource),
    ),
  );
}
