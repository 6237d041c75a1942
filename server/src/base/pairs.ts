import { groupBy } from './collections';

/** Two items may be paired if they have the same key. */
export interface PairingRule<T> {
  readonly keyOf: (item: T) => unknown;
  /** A further condition that two items with the same key must meet. */
  readonly allows?: (left: T, right: T) => boolean;
}

/** Pairs each right item with at most one left item, trying the rules in order. Returns a map from right to left. */
export function pairUp<T>(left: readonly T[], right: readonly T[], rules: readonly PairingRule<T>[]): Map<T, T> {
  const pairs = new Map<T, T>();
  const unpaired = new Set(left);
  for (const { keyOf, allows = (): boolean => true } of rules) {
    if (unpaired.size === 0 || pairs.size === right.length) break;
    const candidates = groupBy(unpaired, keyOf);
    for (const item of right.filter((rightItem) => !pairs.has(rightItem))) {
      const sameKey = candidates.get(keyOf(item)) ?? [];
      const position = sameKey.findIndex((leftItem) => allows(leftItem, item));
      for (const partner of position < 0 ? [] : sameKey.splice(position, 1)) {
        pairs.set(item, partner);
        unpaired.delete(partner);
      }
    }
  }
  return pairs;
}
