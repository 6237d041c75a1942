import { exactNumber } from '../../kubernetes/units';
import { mended, podWith } from '../examples';
import { changeTo } from '../fix';
import type { Rule } from '../rule';
import { withoutOctalZero } from './unit-slips';

export const octalNumber: Rule = {
  id: 'octal-number',
  severity: 'warning',
  summary: 'A leading zero makes a number octal.',
  reason: 'kubectl reads an unquoted 010 as 8.',
  example: mended(podWith('limits: { cpu: 010, memory: 1Gi }'), '010', '10'),
  value(value) {
    const {
      key,
      amount: { origin, text, quantity },
    } = value;
    const decimal = withoutOctalZero(value);
    if (!decimal || !quantity) return undefined;
    const message = `${key}: ${text} is read as ${exactNumber(quantity.nanos)}, because a leading zero means octal. Did you mean ${decimal}?`;
    return { origin, message, fixes: () => [changeTo(origin, decimal)] };
  },
};
