// Rules on valid quantities whose unit is probably not the one that was meant.
import { formatRoundedSize } from '../../kubernetes/formatting';
import type { Value } from '../../manifest/manifest';
import { podWith, toExample } from '../examples';
import { changeTo, set, unsafeFix, type Fix } from '../fix';
import type { Rule } from '../rule';
import { changeBothSides, describeUnitTypo, findUnitTypo, getPositiveSize, splitQuantity } from './unit-typos';

export const suspiciousUnit: Rule = {
  id: 'suspicious-unit',
  severity: 'warning',
  summary: 'A quantity is valid, but its unit is probably a typo.',
  reason:
    'memory: 512m is half a byte, memory: 128 is 128 bytes, and cpu: 500 is 500 cores. Kubernetes accepts all three values, and the pod then fails to start or stays Pending.',
  example: toExample(podWith('limits: { cpu: 1, memory: «512m→512Mi» }')),
  checkValue(value, manifest) {
    const typo = findUnitTypo(value);
    if (!typo) return undefined;
    const { origin } = value.amount;
    const message = describeUnitTypo(value, typo);
    const fixBothSides = (): Fix[] =>
      changeBothSides(value, manifest, (side) => findUnitTypo(side)?.meant[0]).map((fix) => ({
        ...fix,
        corrects: true,
      }));
    const fixes = (): Fix[] => [...fixBothSides(), ...typo.meant.map((meant) => changeTo(origin, meant))];
    return { origin, message, rootCause: 'wrong-unit', fixes };
  },
};

export const decimalMemoryUnit: Rule = {
  id: 'decimal-memory-unit',
  severity: 'hint',
  summary: 'Memory uses a decimal unit (M or G) instead of a binary unit (Mi or Gi).',
  reason:
    'M is 1,000,000 bytes and Mi is 1,048,576 bytes. Most runtimes and dashboards use Mi, and 512M is 5% less than 512Mi.',
  example: toExample(podWith('limits: { cpu: 1, memory: «512M→512Mi» }')),
  checkValue(value, manifest) {
    const quantity = value.resource === 'memory' ? getPositiveSize(value) : undefined;
    const parts = quantity && !quantity.binary ? splitQuantity(value) : undefined;
    const size = quantity && parts && /^[MGT]$/.test(parts.suffix) && formatRoundedSize(quantity, 'binary');
    if (!size) return undefined;
    const { origin, text } = value.amount;
    const binary = `${parts.number}${parts.suffix}i`;
    return {
      origin,
      message: `${value.key}: ${text} is ${size}, because ${parts.suffix} is a decimal unit. For the binary unit, write ${binary}.`,
      fixes: () => [
        ...changeBothSides(value, manifest, toBinaryUnit, 'Convert'),
        unsafeFix(`Convert to ${binary}`, set(origin, binary)),
      ],
    };
  },
};

function toBinaryUnit({ amount: { text } }: Value): string | undefined {
  return /\d[MGT]$/.test(text) ? `${text}i` : undefined;
}
