import { STANDARD_QUOTA_NAMES } from '../../kubernetes/quota/keys';
import type { Problem } from '../../kubernetes/validation/problem';
import { nearMiss } from '../../manifest/near-miss';
import { policyProblemsOf } from '../../targets/policy/named-policy';
import { mended, quotaWith } from '../examples';
import { renameTo } from '../fix';
import { findingOf, keyOfProblem } from '../problems';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';
import { qualifiedCountOf } from './spellings';

export const invalidQuota: Rule = {
  id: 'invalid-quota',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'Kubernetes refuses the ResourceQuota itself.',
  reason:
    'A key without a slash must be one of the standard names, counts must be whole, and a scope allows only the keys that it can measure.',
  example: mended(quotaWith('{ request.cpu: 2 }'), 'request', 'requests'),
  alone: ({ prediction: { object } }) =>
    object.type === 'quota'
      ? policyProblemsOf(object)
          .filter(({ code }) => code === 'policy')
          .map(withSuggestion)
      : [],
};

function withSuggestion(problem: Problem): Finding {
  const { resource: key, origin, message } = problem;
  if (key === undefined) return findingOf(problem);
  const meant = key === 'storage' ? 'requests.storage' : (qualifiedCountOf(key) ?? nearMiss(key, STANDARD_QUOTA_NAMES));
  if (!meant) return findingOf(problem);
  return {
    key: keyOfProblem(problem),
    origin,
    onKey: true,
    message: `${message} Did you mean ${meant}?`,
    fixes: () => [renameTo(origin, meant, false)],
  };
}
