type Branch<V> = readonly (Trie<V> | undefined)[];
type Trie<V> = Map<string, V> | Branch<V>;

const BITS = 4;
const WIDTH = 2 ** BITS;
const LEAF_SIZE = 8;
const HASH_BITS = 32;

/**
 * A map that is never changed: `with` gives a new one that shares nearly all of the old.
 * So a version costs little to keep, and two versions are compared in the time that their differences take.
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
      for (let hash = hashOf(key); trie && !(trie instanceof Map); hash >>>= BITS) trie = trie[hash % WIDTH];
    return trie?.get(key);
  }

  /** An undefined value removes the key. */
  with(key: string, value: V | undefined): PersistentMap<V> {
    const old = this.get(key);
    if (old === value) return this;
    const size = this.size + Number(old === undefined) - Number(value === undefined);
    return new PersistentMap(size === 0 ? undefined : put(this.root, key, value, hashOf(key), 0), size);
  }

  withAll(changes: Iterable<readonly [string, V | undefined]>): PersistentMap<V> {
    return [...changes].reduce<PersistentMap<V>>((map, [key, value]) => map.with(key, value), this);
  }

  /** In no useful order, as are the values. */
  keys(): string[] {
    return leavesOf(this.root).flatMap((leaf) => [...leaf.keys()]);
  }

  /** Returns the keys in ascending order. They are sorted once for each version of the map. */
  sortedKeys(): readonly string[] {
    return (this.sorted ??= this.keys().sort());
  }

  values(): V[] {
    const values: V[] = [];
    for (const leaf of leavesOf(this.root)) for (const value of leaf.values()) values.push(value);
    return values;
  }

  /** The keys that are new, gone or have another value. */
  changedSince(earlier: PersistentMap<V>): string[] {
    return differences(earlier.root, this.root, []);
  }
}

/** FNV-1a, with the high bits folded in, since the trie reads the low ones first. */
export function hashOf(key: string): number {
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
  for (const [own, held] of leaf) (branch[(hashOf(own) >>> shift) % WIDTH] ??= new Map()).set(own, held);
  return branch;
}

function leavesOf<V>(trie: Trie<V> | undefined, leaves: Map<string, V>[] = []): Map<string, V>[] {
  if (trie instanceof Map) leaves.push(trie);
  else for (const child of trie ?? []) leavesOf(child, leaves);
  return leaves;
}

function differences<V>(left: Trie<V> | undefined, right: Trie<V> | undefined, keys: string[]): string[] {
  if (left === right) return keys;
  if (left && right && !(left instanceof Map) && !(right instanceof Map)) {
    for (let index = 0; index < WIDTH; index++) differences(left[index], right[index], keys);
    return keys;
  }
  const [before, after] = [flattened(left), flattened(right)];
  for (const [key, value] of after) if (before.get(key) !== value) keys.push(key);
  for (const key of before.keys()) if (!after.has(key)) keys.push(key);
  return keys;
}

function flattened<V>(trie: Trie<V> | undefined): Map<string, V> {
  return trie instanceof Map ? trie : new Map(leavesOf(trie).flatMap((leaf) => [...leaf]));
}
