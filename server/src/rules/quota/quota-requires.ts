import { groupBy } from '../../base/collections';
import { joinWords, nameValue } from '../../kubernetes/formatting';
import { getResourcesPlace, findMissingValueCause } from '../causes';
import { cite, formatContainerTitle } from '../citations';
import { podWith, quotaWith, toExample } from '../examples';
import { addMissingRequests } from '../pod/choose-values';
import { POLICY_TRAITS, type Finding, type Rule } from '../rule';
import { qualifyMissingDefaults, qualifyPodCount, qualifyPolicyLink, withAssumption } from '../uncertainty';

export const quotaRequires: Rule = {
  id: 'quota-requires',
  severity: 'error',
  ...POLICY_TRAITS,
  summary: 'A container does not set a request or limit that a quota requires.',
  reason:
    'If a quota limits CPU or memory requests or limits, every container and init container must have that value, either directly or from a LimitRange default. Otherwise the pod is rejected. Other quota keys do not require a value.',
  example: toExample(
    quotaWith('{ limits.memory: 8Gi }'),
    podWith('requests: { cpu: 100m, memory: 128Mi }', 'limits: «{}→{ memory: 256Mi }»'),
  ),
  awaitsIndex: true,
  *checkWorkload(subject) {
    const byContainer = groupBy(subject.prediction.admission?.missingValues ?? [], ({ container }) => container);
    for (const [container, missingValues] of byContainer) {
      const quotas = [...new Set(missingValues.map(({ quota }) => quota))];
      const values = [...new Set(missingValues.map(({ resource, side }) => `a ${nameValue(resource, side)}`))];
      const requires = `${joinWords(quotas.map((quota) => cite(subject, quota)))} ${quotas.length > 1 ? 'require' : 'requires'}`;
      const finding: Finding = {
        origin: container.origin,
        causes: [getResourcesPlace(container)],
        message: `${formatContainerTitle(container)} does not set ${joinWords(values, 'or')}, which ${requires}, so the pod is rejected.`,
        rootCause: findMissingValueCause(container),
        related: missingValues.flatMap(({ quota, key }) => {
          const origin = quota.hard.get(key)?.origin;
          return origin ? [{ origin, onKey: true, message: `The key ${key} makes this value mandatory.` }] : [];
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
