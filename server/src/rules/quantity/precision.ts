// Rules on quantities that are finer than Kubernetes stores them.
import { formatWithNoun, toQuantityText } from '../../kubernetes/formatting';
import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { formatQuantity, isWhole, MEBI, MILLI, roundUp, UNIT } from '../../kubernetes/quantity';
import type { Value } from '../../manifest/manifest';
import { podWith, toExample } from '../examples';
import { changeTo, set, unsafeFix, type Fix } from '../fix';
import type { Rule } from '../rule';
import { changeBothSides, findUnitTypo, getPositiveSize, splitQuantity } from './unit-typos';

export const cpuPrecision: Rule = {
  id: 'cpu-precision',
  severity: 'warning',
  summary: 'A CPU value is finer than 1m.',
  reason: 'Kubernetes rounds the value up to a whole millicore. The m is often a typo, as in 0.5m for half a core.',
  example: toExample(podWith('limits: { cpu: «0.5m→500m», memory: 1Gi }')),
  checkValue(value) {
    const quantity = value.resource === 'cpu' ? getPositiveSize(value) : undefined;
    if (!quantity || (value.unrounded?.nanos ?? 0n) % MILLI === 0n) return undefined;
    const { origin, text } = value.amount;
    const stored = formatQuantity(quantity);
    const parts = splitQuantity(value);
    const cores = parts?.suffix === 'm' && Number(parts.number) < 10 ? parts.number : undefined;
    const message = `${value.key}: ${text} is finer than 1m, so Kubernetes rounds it up to ${stored}.`;
    if (cores === undefined)
      return { origin, message, fixes: () => [changeTo(origin, stored, value.certainty === 'whole')] };
    return {
      origin,
      message: `${message} Did you mean ${cores}?`,
      fixes: () => [changeTo(origin, cores), unsafeFix(`Change to ${stored}`, set(origin, stored))],
    };
  },
};

export const fractionalBytes: Rule = {
  id: 'fractional-bytes',
  severity: 'warning',
  summary: 'A size is not a whole number of bytes.',
  reason:
    'Kubernetes accepts the value with a warning, and stores it in thousandths of a byte. For example, kubectl get shows 1.1Gi as 1181116006400m.',
  example: toExample(podWith('limits: { cpu: 1, memory: «1.1Gi→1127Mi» }')),
  checkValue(value, manifest) {
    const [quantity, whole] = [getPositiveSize(value), roundUpBytes(value)];
    if (!quantity || !whole) return undefined;
    const { origin, text } = value.amount;
    const message = `${value.key}: ${text} is ${formatWithNoun(quantity.nanos, 'byte')}, which is not a whole number. Write ${whole}.`;
    const fixes = (): Fix[] => [
      unsafeFix(`Change to ${whole}`, set(origin, whole)),
      ...changeBothSides(value, manifest, roundUpBytes),
    ];
    return { origin, message, fixes };
  },
};

/** Rounds a size up to whole bytes or MiB. Returns undefined if it is whole already, or has a wrong unit. */
function roundUpBytes(value: Value): string | undefined {
  const quantity = getPositiveSize(value);
  if (!quantity || isWhole(quantity) || !isMeasuredInBytes(value.resource) || findUnitTypo(value)) return undefined;
  return toQuantityText(value.resource, roundUp(quantity, quantity.nanos < MEBI ? UNIT : MEBI).nanos);
}
