import { mended, quotaWith } from '../examples';
import { changeTo } from '../fix';
import type { Rule } from '../rule';

export const misspeltKind: Rule = {
  id: 'misspelt-kind',
  severity: 'error',
  summary: 'The kind of a workload or a policy is misspelt, or is not in the group that its apiVersion names.',
  reason: 'kubectl refuses the object. Letter case matters. Meanwhile it is read as the kind that was meant.',
  example: mended(
    quotaWith('{ requests.cpu: 2 }').replace('ResourceQuota', 'resourcequota'),
    'resourcequota',
    'ResourceQuota',
  ),
  *document({ fieldErrors }) {
    for (const error of fieldErrors) {
      if (error.kind !== 'type') continue;
      const { origin, written, meant } = error;
      const key = String(origin.path.at(-1));
      const fault = key === 'kind' ? `Kubernetes has no kind ${written}` : `apiVersion ${written} has no such kind`;
      yield { key, origin, message: `${fault}. Did you mean ${meant}?`, fixes: () => [changeTo(origin, meant, true)] };
    }
  },
};
