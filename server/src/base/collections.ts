export function getOrCreate<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  create: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function groupBy<K, V>(items: Iterable<V>, toKey: (item: V) => K): Map<K, [V, ...V[]]> {
  const groups = new Map<K, [V, ...V[]]>();
  for (const item of items) {
    const key = toKey(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Like `groupBy`, for items that belong to any number of groups. */
export function groupByEach<K, V>(items: Iterable<V>, toKeys: (item: V) => Iterable<K>): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) for (const key of new Set(toKeys(item))) getOrCreate(groups, key, (): V[] => []).push(item);
  return groups;
}

/** Returns the first item for each key. */
export function uniqueBy<V>(items: Iterable<V>, toKey: (item: V) => unknown): V[] {
  return [...groupBy(items, toKey).values()].map(([first]) => first);
}

export function splitIntoChunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Returns the first `count` items in sorted order, without sorting the rest. */
export function takeSorted<T>(items: readonly T[], count: number, compare: (left: T, right: T) => number): T[] {
  if (items.length <= count) return items.toSorted(compare);
  const leading = items.slice(0, count).sort(compare);
  for (const item of items.slice(count)) {
    const position = leading.findLastIndex((kept) => compare(kept, item) <= 0) + 1;
    if (position < count) leading.splice(position, 0, item);
    leading.length = count;
  }
  return leading;
}

/** Counts, by binary search, the items at the start of a sorted list that pass a test. */
export function countLeading<T>(sorted: readonly T[], test: (item: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function startsWith<T>(items: readonly T[], prefix: readonly T[]): boolean {
  return prefix.every((item, index) => items[index] === item);
}

/** Compares plain data by its JSON text, so the order of keys matters. */
export function isDeepEqual(left: unknown, right: unknown): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}

/** Compares by UTF-16 code unit, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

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
