import { groupBy } from '../../base/collections';
import { joinWords } from '../../kubernetes/formatting';
import { getResourcesPlace } from '../causes';
import { cite } from '../citations';
import { podWith, quotaWith, toExample } from '../examples';
import { addMissingRequests } from '../pod/choose-values';
import { POLICY_TRAITS, type Finding, type Rule } from '../rule';
import { qualifyMissingDefaults, qualifyPodCount, qualifyPolicyLink, withAssumption } from '../uncertainty';

export const quotaRequires: Rule = {
  id: 'quota-requires',
  severity: 'error',
  ...POLICY_TRAITS,
  summary: 'A quota makes a value mandatory, and a container lacks it.',
  reason:
    'A quota on CPU or memory requests or limits refuses every pod in which a container, init containers included, has no such value after LimitRange defaults. Other quota keys require nothing.',
  example: toExample(
    quotaWith('{ limits.memory: 8Gi }'),
    podWith('requests: { cpu: 100m, memory: 128Mi }', 'limits: «{}→{ memory: 256Mi }»'),
  ),
  awaitsIndex: true,
  *checkWorkload(subject) {
    const byContainer = groupBy(subject.prediction.admission?.missingValues ?? [], ({ container }) => container);
    for (const [container, missingValues] of byContainer) {
      const quotas = [...new Set(missingValues.map(({ quota }) => quota))];
      const values = [...new Set(missingValues.map(({ resource, side }) => `a ${resource} ${side.slice(0, -1)}`))];
      const requires = `${joinWords(quotas.map((quota) => cite(subject, quota)))} ${quotas.length > 1 ? 'require' : 'requires'}`;
      const finding: Finding = {
        origin: container.origin,
        causes: [getResourcesPlace(container)],
        message: `${requires} ${joinWords(values)} of container ${container.name}, so the pod is refused.`,
        related: missingValues.flatMap(({ quota, key }) => {
          const origin = quota.hard.get(key)?.origin;
          return origin ? [{ origin, onKey: true, message: `${key} makes it mandatory.` }] : [];
        }),
        excess: Object.fromEntries(values.map((value) => [value, 1])),
        fixes: (context) => addMissingRequests(subject, container, context),
      };
      const linkAssumptions = quotas.map((quota) => qualifyPolicyLink(subject, quota));
      const assumption = linkAssumptions.every(Boolean) ? linkAssumptions[0] : undefined;
      yield withAssumption(finding, assumption ?? qualifyMissingDefaults(subject) ?? qualifyPodCount(subject));
    }
  },
};
