import { policyProblemsOf } from '../../targets/policy/named-policy';
import { mended, rangeWith } from '../examples';
import { findingOf } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

export const invalidLimitRange: Rule = {
  id: 'invalid-limit-range',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'Kubernetes refuses the LimitRange itself.',
  reason:
    'Values must rise in the order min, defaultRequest, default, max, after the range has filled in its own gaps: max alone also sets the default limit and request. Each type may appear once, and type Pod takes no defaults.',
  example: mended(rangeWith('bounds', 'default: { memory: 2Gi }', 'max: { memory: 1Gi }'), '2Gi', '512Mi'),
  alone: ({ prediction: { object } }) => (object.type === 'limit-range' ? policyProblemsOf(object).map(findingOf) : []),
};
