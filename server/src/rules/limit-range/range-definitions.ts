// Rules on LimitRanges themselves, whichever pods they apply to.
import type { Subject } from '../../capacity/predictions';
import { selectRangeItems } from '../../kubernetes/admission/defaulting';
import { resourceNoun } from '../../kubernetes/formatting';
import { exceeds } from '../../kubernetes/objects/amount';
import type { LimitRange, LimitRangeItem } from '../../kubernetes/objects/objects';
import { validatePolicy } from '../../targets/policy/effective-policy';
import { cite } from '../citations';
import { rangeWith, toExample } from '../examples';
import { toFinding } from '../problems';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';

export const invalidLimitRange: Rule = {
  id: 'invalid-limit-range',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A LimitRange is not valid.',
  wrongUnitEffect: 'As written, the values are out of order, so Kubernetes rejects the LimitRange.',
  reason:
    'The values must be in ascending order: min, defaultRequest, default, max. Kubernetes first fills in the missing values, so a max alone also sets the default limit and request. Each type may appear only once, and type Pod cannot have defaults.',
  example: toExample(rangeWith('bounds', 'default: { memory: «2Gi→512Mi» }', 'max: { memory: 1Gi }')),
  checkWorkload: ({ prediction: { object } }) =>
    object.type === 'limit-range' ? validatePolicy(object).map(toFinding) : [],
};

export const conflictingDefaults: Rule = {
  id: 'conflicting-defaults',
  severity: 'warning',
  ...OBJECT_TRAITS,
  summary: 'Two LimitRanges in one namespace give different defaults.',
  reason: 'The API server uses whichever LimitRange it reads first, so identical pods may get different defaults.',
  example: toExample(
    rangeWith('small', 'default: { memory: 256Mi }'),
    rangeWith('large', 'default: { memory: «1Gi→256Mi» }'),
  ),
  *checkWorkload(subject) {
    const { object, policy } = subject.prediction;
    if (object.type !== 'limit-range') return;
    const otherRanges = policy.limitRanges.filter(({ name }) => name !== object.name);
    for (const item of selectRangeItems(object, 'Container')) {
      for (const resource of item.defaultRequest.keys()) {
        const [conflict] = otherRanges.flatMap((otherRange) => [...findConflicts(subject, item, otherRange, resource)]);
        if (conflict) yield conflict;
      }
    }
  },
};

function* findConflicts(
  subject: Subject,
  item: LimitRangeItem,
  otherRange: LimitRange,
  resource: string,
): Generator<Finding> {
  for (const bound of ['default', 'defaultRequest'] as const) {
    const ours = item[bound].get(resource);
    const theirs = selectRangeItems(otherRange, 'Container')[0]?.[bound].get(resource);
    if (!ours || !theirs || !(exceeds(ours, theirs) || exceeds(theirs, ours))) continue;
    const noun = bound === 'default' ? 'limit' : 'request';
    yield {
      key: resource,
      origin: ours.origin,
      message: `The default ${resourceNoun(resource)} ${noun} is ${ours.text} here, but ${theirs.text} in ${cite(subject, otherRange)}. A pod may get either value.`,
      related: [{ origin: theirs.origin, message: 'The other default is set here.' }],
    };
  }
}
