/** A range of text. Offsets count UTF-16 code units from the start of the document. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export type Key = string | number;

export interface ScalarNode extends Span {
  readonly kind: 'scalar';
  /** The content, without quotes and before YAML gives it a type. */
  readonly text: string;
  readonly style: 'plain' | 'single' | 'double' | 'block';
  readonly tag: string | undefined;
  /** The text contains template syntax or a variable, so its final value is unknown. */
  readonly placeholder: boolean;
}

export interface CollectionNode extends Span {
  readonly kind: 'map' | 'list';
  /** Written in braces or brackets, not in block style. */
  readonly flow: boolean;
  /** The entries as Kubernetes sees them, after merge keys and duplicates are resolved. */
  entries: ReadonlyMap<Key, Entry>;
  /** The entry that is written last, which may be a merge key. */
  last: Entry | undefined;
  /** The map's `<<` entries, if it has any. */
  merges?: readonly Entry[];
}

export type TreeNode = ScalarNode | CollectionNode;

/** A map entry or a list item. The span covers the key, and is empty for a list item. */
export interface Entry extends Span {
  readonly key: Key;
  readonly value: TreeNode;
  /** The span of `*name`, if the value is an alias. `value` is then the anchored node. */
  readonly alias: Span | undefined;
  /** The entry comes from a merge key (`<<`). */
  readonly merged: boolean;
  /** The entry written earlier in the same map that this one silently replaces. */
  readonly overrides: Entry | undefined;
}

export interface YamlError {
  readonly span: Span;
  readonly message: string;
  /** The text may be valid, but exceeds a limit on size, nesting or aliases. */
  readonly limit?: boolean;
  /** An alias names an anchor that the text does not have. */
  readonly missingAnchor?: boolean;
  /** Inserting a space at this offset, after a colon, would fix the error. */
  readonly missingSpaceAt?: number;
}

export function getEntry(node: TreeNode | undefined, key: Key): Entry | undefined {
  return node && node.kind !== 'scalar' ? node.entries.get(key) : undefined;
}

/** Returns the entries along a path, as far as the path exists. */
export function listEntriesOnPath(root: TreeNode | undefined, path: readonly Key[]): Entry[] {
  const entries: Entry[] = [];
  let node = root;
  for (const key of path) {
    const entry = getEntry(node, key);
    if (!entry) break;
    entries.push(entry);
    node = entry.value;
  }
  return entries;
}

/** Whether a field is written at its path, and does not come through an alias or a merge key. */
export function isWrittenInPlace(root: TreeNode | undefined, path: readonly Key[]): boolean {
  const entries = listEntriesOnPath(root, path);
  return entries.length === path.length && entries.every(({ alias, merged }) => !alias && !merged);
}

export function getNode(root: TreeNode | undefined, path: readonly Key[]): TreeNode | undefined {
  return path.reduce((node, key) => getEntry(node, key)?.value, root);
}

/** Returns the text of the scalar at a path, or undefined if the path is absent or leads to a collection. */
export function getScalarText(root: TreeNode | undefined, path: readonly Key[] = []): string | undefined {
  const node = getNode(root, path);
  return node?.kind === 'scalar' ? node.text : undefined;
}

export function getEntryEnd(entry: Entry): number {
  return Math.max(entry.end, (entry.alias ?? entry.value).end);
}

export function contains({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** Drops the entries that are not in `read`, to save memory. The tree is changed in place. */
export function prune(node: TreeNode, read: ReadonlySet<Entry>): void {
  // A node with no `last` is empty or already pruned. Aliases lead to one node many times.
  if (node.kind === 'scalar' || !node.last) return;
  node.last = undefined;
  let kept: Map<Key, Entry> | undefined;
  for (const entry of node.entries.values()) {
    if (!read.has(entry)) continue;
    (kept ??= new Map()).set(entry.key, entry);
    prune(entry.value, read);
  }
  node.entries = kept ?? NO_ENTRIES;
}

const NO_ENTRIES: ReadonlyMap<Key, Entry> = new Map();
