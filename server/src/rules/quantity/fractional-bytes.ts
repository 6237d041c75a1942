import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { isWhole, MEBI, roundUp, UNIT } from '../../kubernetes/quantity';
import { counted, spell } from '../../kubernetes/units';
import { mended, podWith } from '../examples';
import { changeTo } from '../fix';
import type { Rule } from '../rule';
import { chosenQuantity, unitSlipOf } from './unit-slips';

export const fractionalBytes: Rule = {
  id: 'fractional-bytes',
  severity: 'warning',
  summary: 'A size is not a whole number of bytes.',
  reason: 'Kubernetes warns of it and stores it in thousandths of a byte, so 1.1Gi comes back as 1181116006400m.',
  example: mended(podWith('limits: { cpu: 1, memory: 1.1Gi }'), '1.1Gi', '1127Mi'),
  value(value) {
    const quantity = chosenQuantity(value);
    if (!quantity || isWhole(quantity) || !isMeasuredInBytes(value.resource) || unitSlipOf(value)) return undefined;
    const { origin, text } = value.amount;
    const whole = spell(value.resource, roundUp(quantity, quantity.nanos < MEBI ? UNIT : MEBI).nanos);
    const message = `${value.key}: ${text} is ${counted(quantity.nanos, 'byte')}, not a whole number. Write ${whole}.`;
    return { origin, message, fixes: () => [changeTo(origin, whole)] };
  },
};
