import { NOTHING, type Total, type Totals } from '../kubernetes/objects/amount';

interface Sum {
  readonly nanos: bigint;
  readonly parts: number;
  readonly unknownParts: number;
}

/** A sum for each resource, from which a part can be subtracted again. */
export type RunningSums = ReadonlyMap<string, Sum>;

export const NO_SUMS: RunningSums = new Map();

export function addToSums(sums: RunningSums, usage: Totals, sign: 1 | -1): RunningSums {
  const result = new Map(sums);
  for (const [key, total] of usage) {
    const { nanos = 0n, parts = 0, unknownParts = 0 } = sums.get(key) ?? {};
    if (parts + sign === 0) result.delete(key);
    else
      result.set(key, {
        nanos: sign > 0 ? nanos + total.nanos : nanos - total.nanos,
        parts: parts + sign,
        unknownParts: unknownParts + (total.exact ? 0 : sign),
      });
  }
  return result;
}

export function getSum(sums: RunningSums | undefined, key: string): Total {
  const sum = sums?.get(key);
  return sum ? { nanos: sum.nanos, binary: false, exact: sum.unknownParts === 0 } : NOTHING;
}
