import { roundedSize } from '../../kubernetes/units';
import type { Value } from '../../manifest/manifest';
import { mended, podWith } from '../examples';
import { set, unsafe } from '../fix';
import type { Rule } from '../rule';
import { onBothSides } from './both-sides';
import { chosenQuantity, partsOf } from './unit-slips';

export const decimalMemoryUnit: Rule = {
  id: 'decimal-memory-unit',
  severity: 'hint',
  summary: 'Memory is given in M or G, not Mi or Gi.',
  reason:
    'M is 1,000,000 bytes and Mi is 1,048,576. Runtimes and dashboards mostly count in Mi, so 512M is 5% less than they lead one to expect.',
  example: mended(podWith('limits: { cpu: 1, memory: 512M }'), '512M', '512Mi'),
  value(value, manifest) {
    const quantity = value.resource === 'memory' ? chosenQuantity(value) : undefined;
    const parts = quantity && !quantity.binary ? partsOf(value) : undefined;
    const size = quantity && parts && /^[MGT]$/.test(parts.suffix) && roundedSize(quantity, 'binary');
    if (!size) return undefined;
    const { origin, text } = value.amount;
    const binary = `${parts.number}${parts.suffix}i`;
    return {
      origin,
      message: `${value.key}: ${text} is ${size}, because ${parts.suffix} counts in powers of 1000. ${binary} counts in powers of 1024.`,
      fixes: () => [
        ...onBothSides(value, manifest, inBinary, 'Convert'),
        unsafe(`Convert to ${binary}`, set(origin, binary)),
      ],
    };
  },
};

function inBinary({ amount: { text } }: Value): string | undefined {
  return /\d[MGT]$/.test(text) ? `${text}i` : undefined;
}
