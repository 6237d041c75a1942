import { joinWords } from '../../kubernetes/formatting';
import { changeTo } from '../fix';
import type { Rule } from '../rule';

export const patchMisses: Rule = {
  id: 'patch-misses',
  severity: 'error',
  summary: 'A patch of resources or replicas matches no object, or names another container.',
  reason:
    'A patch whose target matches nothing is dropped in silence, which is a warning. One that names another container adds a container with no image, which Kubernetes refuses.',
  awaitsIndex: true,
  isPerEnvironment: true,
  checkUnused(unused) {
    const { origin } = unused;
    if (unused.kind === 'no-container') {
      const { wanted, object, others: names } = unused;
      return {
        origin,
        message: `${object} has no container ${wanted}, so this patch adds one with no image, which Kubernetes refuses. Did you mean ${joinWords(names, 'or')}?`,
        fixes: () => names.map((name) => changeTo(origin, name)),
      };
    }
    if (unused.kind !== 'no-object') return undefined;
    const { wanted, meant, fails } = unused;
    return {
      origin,
      uncertain: !fails,
      message: `There is no ${wanted} for this patch, so ${fails ? 'the build fails' : 'it changes nothing'}.${meant ? ` Did you mean ${meant}?` : ''}`,
      fixes: () => (meant ? [changeTo(origin, meant)] : []),
    };
  },
};
