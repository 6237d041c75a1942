import { formatQuantity, MILLI } from '../../kubernetes/quantity';
import { mended, podWith } from '../examples';
import { changeTo, set, unsafe } from '../fix';
import type { Rule } from '../rule';
import { chosenQuantity, partsOf } from './unit-slips';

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
