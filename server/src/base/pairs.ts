import { groupBy } from './collections';

export interface Matcher<T> {
  readonly keyOf: (item: T) => unknown;
  /** A further condition, for two with the same key. */
  readonly allows?: (left: T, right: T) => boolean;
}

/** Gives each item on the right at most one on the left, by the first matcher that finds it one that is still free. */
export function pairUp<T>(left: readonly T[], right: readonly T[], matchers: readonly Matcher<T>[]): Map<T, T> {
  const pairs = new Map<T, T>();
  const free = new Set(left);
  for (const { keyOf, allows = (): boolean => true } of matchers) {
    if (free.size === 0 || pairs.size === right.length) break;
    const candidates = groupBy(free, keyOf);
    for (const item of right.filter((one) => !pairs.has(one))) {
      const alike = candidates.get(keyOf(item)) ?? [];
      const position = alike.findIndex((one) => allows(one, item));
      for (const partner of position < 0 ? [] : alike.splice(position, 1)) {
        pairs.set(item, partner);
        free.delete(partner);
      }
    }
  }
  return pairs;
}
