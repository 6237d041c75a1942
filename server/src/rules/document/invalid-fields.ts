import { deploymentWith, quotaWith, toExample } from '../examples';
import { changeTo } from '../fix';
import type { Rule } from '../rule';

export const invalidCount: Rule = {
  id: 'invalid-count',
  severity: 'error',
  summary: "A replica count or an autoscaler's target is not valid.",
  reason:
    "replicas, parallelism, completions and an autoscaler's bounds must be whole numbers that are not quoted and not negative. maxSurge and maxUnavailable may also be percentages, but cannot both be 0. A target utilization is written as 80, not as 0.8 or 80%, and an average value must be above 0. If the intended number is obvious, the totals use that number.",
  example: toExample(deploymentWith('«"2"→2»', '{ cpu: 100m, memory: 128Mi }')),
  *checkDocument({ fieldErrors }) {
    for (const error of fieldErrors) {
      if (error.kind !== 'count') continue;
      const { origin, complaint, meant, certainty } = error;
      yield {
        key: String(origin.path.at(-1)),
        origin,
        message: `${complaint}, so Kubernetes rejects the object.${meant === undefined ? '' : ` Write ${meant}.`}`,
        uncertain: certainty === 'loose',
        fixes: () => (meant === undefined ? [] : [changeTo(origin, meant, true)]),
      };
    }
  },
};

export const misspeltKind: Rule = {
  id: 'misspelt-kind',
  severity: 'error',
  summary: 'The kind of a workload, LimitRange or quota is misspelt, or is not in the group that its apiVersion names.',
  reason:
    'kubectl rejects the object. Kinds are case-sensitive. The other rules check the object as the kind that was probably intended.',
  example: toExample(quotaWith('{ requests.cpu: 2 }').replace('ResourceQuota', '«resourcequota→ResourceQuota»')),
  *checkDocument({ fieldErrors }) {
    for (const error of fieldErrors) {
      if (error.kind !== 'type') continue;
      const { origin, written, meant } = error;
      const key = String(origin.path.at(-1));
      const problem =
        key === 'kind' ? `Kubernetes has no kind ${written}` : `apiVersion ${written} does not have this kind`;
      yield {
        key,
        origin,
        message: `${problem}. Did you mean ${meant}?`,
        fixes: () => [changeTo(origin, meant, true)],
      };
    }
  },
};
