import { checkAboveLimit } from '../../kubernetes/validation/requirements';
import { contains, nodeAt } from '../../syntax/tree';
import { mended, podWith } from '../examples';
import { findingOf, problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

export const requestExceedsLimit: Rule = {
  id: 'request-exceeds-limit',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A request is above its limit.',
  reason:
    'The request is what the container is promised, and the limit is the most that it may use. Kubernetes refuses a promise above the most.',
  example: mended(podWith('requests: { cpu: 100m, memory: 1Gi }', 'limits: { memory: 512Mi }'), '512Mi', '1Gi'),
  alone: problemsOfKind('above-limit'),
  *document({ blocks, root, directives }) {
    for (const { requirements, certainty } of blocks) {
      if (certainty === 'whole') continue;
      const node = nodeAt(root, requirements.origin.path);
      // The two values may stand in different branches of a template.
      if (node && directives.some(({ start }) => contains(node, start))) continue;
      for (const resource of requirements.requests.keys()) {
        const problem = resource === 'storage' ? undefined : checkAboveLimit(requirements, resource);
        if (problem) yield { ...findingOf(problem), uncertain: certainty === 'loose' };
      }
    }
  },
};
