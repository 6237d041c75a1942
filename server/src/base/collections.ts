export function getOrCreate<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  create: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) getOrCreate(groups, keyOf(item), (): V[] => []).push(item);
  return groups;
}

/** A map of sets that forgets a key with its last value. */
export class MultiMap<K, V> {
  private readonly sets = new Map<K, Set<V>>();

  get size(): number {
    return this.sets.size;
  }

  get(key: K): V[] {
    return [...(this.sets.get(key) ?? [])];
  }

  keys(): Iterable<K> {
    return this.sets.keys();
  }

  toggle(key: K, value: V, present: boolean): void {
    if (present) getOrCreate(this.sets, key, () => new Set<V>()).add(value);
    else if (this.sets.get(key)?.delete(value) && this.sets.get(key)?.size === 0) this.sets.delete(key);
  }
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}
