import { roundedSize } from '../../kubernetes/units';
import type { Value } from '../../manifest/manifest';
import { mended, podWith } from '../examples';
import { changeTo, set, unsafe, type Fix } from '../fix';
import type { Rule } from '../rule';
import { chosenQuantity, describeSlip, onBothSides, partsOf, unitSlipOf } from './unit-typos';

export const suspiciousUnit: Rule = {
  id: 'suspicious-unit',
  severity: 'warning',
  summary: 'A valid quantity is off by a factor of thousands or more.',
  reason:
    'memory: 512m is half a byte, memory: 128 is 128 bytes, and cpu: 500 is 500 cores. Kubernetes accepts them all, and the pod then fails to start or never finds a node.',
  example: mended(podWith('limits: { cpu: 1, memory: 512m }'), '512m', '512Mi'),
  value(value, manifest) {
    const slip = unitSlipOf(value);
    if (!slip) return undefined;
    const { origin } = value.amount;
    const message = describeSlip(value, slip);
    const both = (): Fix[] =>
      onBothSides(value, manifest, (one) => unitSlipOf(one)?.meant[0]).map((fix) => ({ ...fix, corrects: true }));
    return { origin, message, fixes: () => [...both(), ...slip.meant.map((meant) => changeTo(origin, meant))] };
  },
};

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
