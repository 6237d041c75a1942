import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { formatQuantity, isWhole, MEBI, MILLI, roundUp, UNIT } from '../../kubernetes/quantity';
import { counted, spell } from '../../kubernetes/units';
import type { Value } from '../../manifest/manifest';
import { mended, podWith } from '../examples';
import { changeTo, set, unsafe, type Fix } from '../fix';
import type { Rule } from '../rule';
import { chosenQuantity, onBothSides, partsOf, unitSlipOf } from './unit-typos';

export const cpuPrecision: Rule = {
  id: 'cpu-precision',
  severity: 'warning',
  summary: 'A CPU value is finer than 1m.',
  reason: 'Kubernetes rounds it up to a whole millicore. Often the m is one too many: 0.5m for half a core.',
  example: mended(podWith('limits: { cpu: 0.5m, memory: 1Gi }'), '0.5m', '500m'),
  value(value) {
    const quantity = value.resource === 'cpu' ? chosenQuantity(value) : undefined;
    if (!quantity || (value.unrounded?.nanos ?? 0n) % MILLI === 0n) return undefined;
    const { origin, text } = value.amount;
    const stored = formatQuantity(quantity);
    const parts = partsOf(value);
    const cores = parts?.suffix === 'm' && Number(parts.number) < 10 ? parts.number : undefined;
    const message = `${value.key}: ${text} is finer than 1m, so Kubernetes rounds it up to ${stored}.`;
    if (cores === undefined)
      return { origin, message, fixes: () => [changeTo(origin, stored, value.certainty === 'whole')] };
    return {
      origin,
      message: `${message} Did you mean ${cores}?`,
      fixes: () => [changeTo(origin, cores), unsafe(`Change to ${stored}`, set(origin, stored))],
    };
  },
};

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
