import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { isWhole, MEBI, roundUp, UNIT } from '../../kubernetes/quantity';
import { counted, spell } from '../../kubernetes/units';
import type { Value } from '../../manifest/manifest';
import { mended, podWith } from '../examples';
import { set, unsafe, type Fix } from '../fix';
import type { Rule } from '../rule';
import { onBothSides } from './both-sides';
import { chosenQuantity, unitSlipOf } from './unit-slips';

export const fractionalBytes: Rule = {
  id: 'fractional-bytes',
  severity: 'warning',
  summary: 'A size is not a whole number of bytes.',
  reason: 'Kubernetes warns of it and stores it in thousandths of a byte, so 1.1Gi comes back as 1181116006400m.',
  example: mended(podWith('limits: { cpu: 1, memory: 1.1Gi }'), '1.1Gi', '1127Mi'),
  value(value, manifest) {
    const [quantity, whole] = [chosenQuantity(value), roundedUp(value)];
    if (!quantity || !whole) return undefined;
    const { origin, text } = value.amount;
    const message = `${value.key}: ${text} is ${counted(quantity.nanos, 'byte')}, not a whole number. Write ${whole}.`;
    const fixes = (): Fix[] => [
      unsafe(`Change to ${whole}`, set(origin, whole)),
      ...onBothSides(value, manifest, roundedUp),
    ];
    return { origin, message, fixes };
  },
};

/** Undefined for a value that is no fraction of a byte, or that has the wrong unit. */
function roundedUp(value: Value): string | undefined {
  const quantity = chosenQuantity(value);
  if (!quantity || isWhole(quantity) || !isMeasuredInBytes(value.resource) || unitSlipOf(value)) return undefined;
  return spell(value.resource, roundUp(quantity, quantity.nanos < MEBI ? UNIT : MEBI).nanos);
}
