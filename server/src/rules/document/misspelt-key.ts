import { joinWords } from '../../kubernetes/formatting';
import { haveOverlap } from '../../syntax/edit/changes';
import { getNode } from '../../syntax/tree';
import { podWith, toExample } from '../examples';
import { correctionFix, renameTo } from '../fix';
import type { Rule } from '../rule';

export const misspeltKey: Rule = {
  id: 'misspelt-key',
  severity: 'error',
  summary: 'A key for resources, replicas, a LimitRange or a quota is misspelt.',
  reason:
    'kubectl rejects unknown fields. If validation is turned off, the API server drops them, and the container runs without those values.',
  example: toExample(podWith('«limit→limits»: { cpu: 1, memory: 1Gi }')),
  *checkDocument({ fieldErrors, root }) {
    for (const error of fieldErrors) {
      const { origin, certainty } = error;
      const key = String(origin.path.at(-1));
      if (error.kind === 'unknown' && certainty !== 'loose') {
        const message = `${key} is not a valid field here. Kubernetes accepts only ${joinWords(error.allowed)}.`;
        yield { key, origin, onKey: true, message };
      } else if (error.kind === 'misspelt') {
        const into = origin.path.with(-1, error.meant);
        const [written, existing] = [getNode(root, origin.path), getNode(root, into)];
        const merge = correctionFix(`Merge ${key} into ${error.meant}`, false, { ...origin, kind: 'merge', into });
        yield {
          key,
          origin,
          onKey: true,
          message: `${key} is not a Kubernetes field. Did you mean ${error.meant}?`,
          uncertain: certainty === 'loose',
          fixes() {
            if (!existing) return [renameTo(origin, error.meant, certainty !== 'loose')];
            // In rendered output, the right key may come from another file. The source decides which fix can be made.
            if (origin.document.render !== undefined) return [renameTo(origin, error.meant, false), merge];
            return haveOverlap(written, existing) ? [] : [merge];
          },
        };
      }
    }
  },
};
