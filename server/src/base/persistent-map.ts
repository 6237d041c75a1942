type Branch<V> = readonly (Trie<V> | undefined)[];
type Trie<V> = Map<string, V> | Branch<V>;

const BITS = 4;
const WIDTH = 2 ** BITS;
const LEAF_SIZE = 8;
const HASH_BITS = 32;

/**
 * An immutable map, built as a hash trie. `with` returns a new version that shares nearly all of the old one, so
 * versions are cheap to keep, and comparing two takes time in proportion to their differences.
 */
export class PersistentMap<V> {
  private sorted: readonly string[] | undefined;

  private constructor(
    private readonly root: Trie<V> | undefined,
    readonly size: number,
  ) {}

  static empty<V>(): PersistentMap<V> {
    return new PersistentMap<V>(undefined, 0);
  }

  get(key: string): V | undefined {
    let trie = this.root;
    if (trie && !(trie instanceof Map))
      for (let hash = hashString(key); trie && !(trie instanceof Map); hash >>>= BITS) trie = trie[hash % WIDTH];
    return trie?.get(key);
  }

  /** An undefined value removes the key. */
  with(key: string, value: V | undefined): PersistentMap<V> {
    const old = this.get(key);
    if (old === value) return this;
    const size = this.size + Number(old === undefined) - Number(value === undefined);
    return new PersistentMap(size === 0 ? undefined : put(this.root, key, value, hashString(key), 0), size);
  }

  withAll(changes: Iterable<readonly [string, V | undefined]>): PersistentMap<V> {
    return [...changes].reduce<PersistentMap<V>>((map, [key, value]) => map.with(key, value), this);
  }

  /** Returns the keys in no particular order. */
  keys(): string[] {
    return listLeaves(this.root).flatMap((leaf) => [...leaf.keys()]);
  }

  /** Returns the keys in ascending order. They are sorted once for each version of the map. */
  sortedKeys(): readonly string[] {
    return (this.sorted ??= this.keys().sort());
  }

  values(): V[] {
    const values: V[] = [];
    for (const leaf of listLeaves(this.root)) for (const value of leaf.values()) values.push(value);
    return values;
  }

  /** Returns the keys that were added, removed or changed. */
  changedSince(earlier: PersistentMap<V>): string[] {
    return collectChangedKeys(earlier.root, this.root, []);
  }
}

/** FNV-1a, with the high bits folded in, since the trie reads the low ones first. */
export function hashString(key: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 16)) >>> 0;
}

function put<V>(trie: Trie<V> | undefined, key: string, value: V | undefined, hash: number, shift: number): Trie<V> {
  if (trie && !(trie instanceof Map)) {
    const index = (hash >>> shift) % WIDTH;
    return trie.with(index, put(trie[index], key, value, hash, shift + BITS));
  }
  const leaf = new Map(trie);
  if (value === undefined) leaf.delete(key);
  else leaf.set(key, value);
  if (leaf.size <= LEAF_SIZE || shift >= HASH_BITS) return leaf;
  const branch = Array.from<Map<string, V> | undefined>({ length: WIDTH });
  for (const [name, item] of leaf) (branch[(hashString(name) >>> shift) % WIDTH] ??= new Map()).set(name, item);
  return branch;
}

function listLeaves<V>(trie: Trie<V> | undefined, leaves: Map<string, V>[] = []): Map<string, V>[] {
  if (trie instanceof Map) leaves.push(trie);
  else for (const child of trie ?? []) listLeaves(child, leaves);
  return leaves;
}

function collectChangedKeys<V>(left: Trie<V> | undefined, right: Trie<V> | undefined, keys: string[]): string[] {
  if (left === right) return keys;
  if (left && right && !(left instanceof Map) && !(right instanceof Map)) {
    for (let index = 0; index < WIDTH; index++) collectChangedKeys(left[index], right[index], keys);
    return keys;
  }
  const [before, after] = [flatten(left), flatten(right)];
  for (const [key, value] of after) if (before.get(key) !== value) keys.push(key);
  for (const key of before.keys()) if (!after.has(key)) keys.push(key);
  return keys;
}

function flatten<V>(trie: Trie<V> | undefined): Map<string, V> {
  return trie instanceof Map ? trie : new Map(listLeaves(trie).flatMap((leaf) => [...leaf]));
}
