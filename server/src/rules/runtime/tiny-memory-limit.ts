import { MEBI } from '../../kubernetes/quantity';
import type { Value, ValueRole } from '../../manifest/manifest';
import { podWith, toExample } from '../examples';
import { set, unsafeFix } from '../fix';
import { changeBothSides, findUnitTypo, getPositiveSize, splitQuantity } from '../quantity/unit-typos';
import type { Rule } from '../rule';

const SMALLEST_LIMIT = 6n * MEBI;
const LIMITS: readonly ValueRole[] = ['limits', 'default', 'max'];
const NEXT_UNIT: Readonly<Record<string, string>> = { k: 'Mi', Ki: 'Mi', M: 'Gi', Mi: 'Gi' };

export const tinyMemoryLimit: Rule = {
  id: 'tiny-memory-limit',
  severity: 'warning',
  summary: 'A memory limit is too small for a container to start.',
  reason:
    "The container runtime's own start-up counts against the limit. Below 6Mi the start-up is often OOMKilled, and CRI-O with runc rejects any limit below 12Mi. The usual cause is a wrong unit, such as Mi for Gi.",
  example: toExample(podWith('limits: { cpu: 1, memory: «2Mi→2Gi» }')),
  checkValue(value, manifest) {
    if (!LIMITS.includes(value.role) || !isTiny(value)) return undefined;
    const { origin, text } = value.amount;
    const meant = toNextUnit(value);
    return {
      origin,
      message: `A memory limit of ${text} is too small for a container to start.${meant ? ` Did you mean ${meant}?` : ''}`,
      fixes: () =>
        [
          ...changeBothSides(value, manifest, toNextUnit),
          ...(meant ? [unsafeFix(`Change to ${meant}`, set(origin, meant))] : []),
        ].map((fix) => ({ ...fix, explicitOnly: true })),
    };
  },
};

/** A typo in the unit is left to suspicious-unit. */
function isTiny(value: Value): boolean {
  const quantity = value.resource === 'memory' ? getPositiveSize(value) : undefined;
  return quantity !== undefined && quantity.nanos < SMALLEST_LIMIT && !findUnitTypo(value);
}

function toNextUnit(value: Value): string | undefined {
  const { number = '', suffix = '' } = splitQuantity(value) ?? {};
  return isTiny(value) && NEXT_UNIT[suffix] ? number + NEXT_UNIT[suffix] : undefined;
}
