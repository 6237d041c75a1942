export function getOrCreate<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  create: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, [V, ...V[]]> {
  const groups = new Map<K, [V, ...V[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Like `groupBy`, for items that belong to any number of groups. */
export function groupByEach<K, V>(items: Iterable<V>, keysOf: (item: V) => Iterable<K>): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) for (const key of new Set(keysOf(item))) getOrCreate(groups, key, (): V[] => []).push(item);
  return groups;
}

/** The first item for each key. */
export function uniqueBy<V>(items: Iterable<V>, keyOf: (item: V) => unknown): V[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

export function inChunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** The start of a sorted copy, without sorting the rest. */
export function firstInOrder<T>(items: readonly T[], most: number, compare: (left: T, right: T) => number): T[] {
  if (items.length <= most) return items.toSorted(compare);
  const first = items.slice(0, most).sort(compare);
  for (const item of items.slice(most)) {
    const position = first.findLastIndex((other) => compare(other, item) <= 0) + 1;
    if (position < most) first.splice(position, 0, item);
    first.length = most;
  }
  return first;
}

export function startsWith<T>(items: readonly T[], prefix: readonly T[]): boolean {
  return prefix.every((item, index) => items[index] === item);
}

/** For plain data. */
export function isDeepEqual(left: unknown, right: unknown): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}
