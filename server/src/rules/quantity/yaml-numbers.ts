// Rules on quantities that YAML reads as numbers, because they are not quoted.
import { formatExactNumber } from '../../kubernetes/formatting';
import { formatQuantity, isWhole } from '../../kubernetes/quantity';
import { objectWith, podWith, toExample } from '../examples';
import { changeTo, correctionFix, set, setText } from '../fix';
import type { Rule } from '../rule';
import { findIntendedText, stripOctalZero } from './unit-typos';

export const octalNumber: Rule = {
  id: 'octal-number',
  severity: 'warning',
  summary: 'A leading zero makes a number octal.',
  reason: 'kubectl reads an unquoted 010 as 8.',
  example: toExample(podWith('limits: { cpu: «010→10», memory: 1Gi }')),
  checkValue(value) {
    const {
      key,
      amount: { origin, text, quantity },
    } = value;
    const decimal = stripOctalZero(value);
    if (!decimal || !quantity) return undefined;
    const message = `${key}: ${text} is read as ${formatExactNumber(quantity.nanos)}, because a leading zero means octal. Did you mean ${decimal}?`;
    return { origin, message, fixes: () => [changeTo(origin, decimal)] };
  },
};

export const unquotedNumber: Rule = {
  id: 'unquoted-number',
  severity: 'warning',
  summary: 'A quantity is a YAML number in a field that requires a string.',
  reason:
    'A Deployment accepts cpu: 0.2. A custom resource accepts a quantity only as a string or an integer, and an annotation must be a string, so the API server rejects the object.',
  example: toExample(
    objectWith('v1', 'Namespace', 'shop, annotations: { config.linkerd.io/proxy-cpu-request: «0.2→200m» }'),
  ),
  checkValue(value) {
    const { takes, form, key, unrounded } = value;
    const { origin, text } = value.amount;
    if (!takes || form !== 'number' || !unrounded || (takes === 'text-or-integer' && isWhole(unrounded)))
      return undefined;
    const reason =
      takes === 'text' ? 'this field must be a string' : 'this custom resource accepts only a string or an integer';
    const spelt = formatQuantity(unrounded);
    const [meant, edit] = isWhole(unrounded) ? [`"${text}"`, setText(origin, text)] : [spelt, set(origin, spelt)];
    return {
      origin,
      message: `${key}: ${text} is rejected, because ${reason}. Write ${meant}.`,
      // `memory: 1.5` lacks its unit, and Kubernetes would accept the new spelling as 1.5 bytes.
      fixes: () => [correctionFix(`Change to ${meant}`, findIntendedText(value) === undefined, edit)],
    };
  },
};
