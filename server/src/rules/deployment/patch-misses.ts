import { joinWords } from '../../kubernetes/formatting';
import { changeTo } from '../fix';
import type { Rule } from '../rule';

export const patchMisses: Rule = {
  id: 'patch-misses',
  severity: 'error',
  summary: 'A patch of resources or replicas matches no object, or names a container that does not exist.',
  reason:
    'Kustomize silently ignores a patch whose target matches no object. This rule reports such a patch as a warning. A patch that names an unknown container adds a new container without an image, which Kubernetes rejects.',
  awaitsIndex: true,
  isPerEnvironment: true,
  checkUnused(unused) {
    const { origin } = unused;
    if (unused.kind === 'no-container') {
      const { wanted, object, others: names } = unused;
      return {
        origin,
        message: `${object} has no container ${wanted}, so this patch adds a container without an image, which Kubernetes rejects. Did you mean ${joinWords(names, 'or')}?`,
        fixes: () => names.map((name) => changeTo(origin, name)),
      };
    }
    if (unused.kind !== 'no-object') return undefined;
    const { wanted, meant, fails } = unused;
    return {
      origin,
      uncertain: !fails,
      message: `This patch matches no ${wanted}, so ${fails ? 'the build fails' : 'the patch has no effect'}.${meant ? ` Did you mean ${meant}?` : ''}`,
      fixes: () => (meant ? [changeTo(origin, meant)] : []),
    };
  },
};
