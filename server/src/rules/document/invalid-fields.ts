import { deploymentWith, quotaWith, toExample } from '../examples';
import { changeTo } from '../fix';
import type { Rule } from '../rule';

export const invalidCount: Rule = {
  id: 'invalid-count',
  severity: 'error',
  summary: "Kubernetes refuses a number of pods, or an autoscaler's target.",
  reason:
    "replicas, parallelism, completions and an autoscaler's bounds are whole numbers without quotes, and not negative. maxSurge and maxUnavailable may also be percentages, and not both 0. A target utilisation is written 80, and not 0.8 or 80%, and an average value is above 0. Where it is plain which number was meant, the totals count that.",
  example: toExample(deploymentWith('«"2"→2»', '{ cpu: 100m, memory: 128Mi }')),
  *checkDocument({ fieldErrors }) {
    for (const error of fieldErrors) {
      if (error.kind !== 'count') continue;
      const { origin, complaint, meant, certainty } = error;
      yield {
        key: String(origin.path.at(-1)),
        origin,
        message: `${complaint}, so Kubernetes refuses the object.${meant === undefined ? '' : ` Write ${meant}.`}`,
        uncertain: certainty === 'loose',
        fixes: () => (meant === undefined ? [] : [changeTo(origin, meant, true)]),
      };
    }
  },
};

export const misspeltKind: Rule = {
  id: 'misspelt-kind',
  severity: 'error',
  summary: 'The kind of a workload or a policy is misspelt, or is not in the group that its apiVersion names.',
  reason: 'kubectl refuses the object. Letter case matters. Meanwhile it is read as the kind that was meant.',
  example: toExample(quotaWith('{ requests.cpu: 2 }').replace('ResourceQuota', '«resourcequota→ResourceQuota»')),
  *checkDocument({ fieldErrors }) {
    for (const error of fieldErrors) {
      if (error.kind !== 'type') continue;
      const { origin, written, meant } = error;
      const key = String(origin.path.at(-1));
      const problem = key === 'kind' ? `Kubernetes has no kind ${written}` : `apiVersion ${written} has no such kind`;
      yield {
        key,
        origin,
        message: `${problem}. Did you mean ${meant}?`,
        fixes: () => [changeTo(origin, meant, true)],
      };
    }
  },
};
