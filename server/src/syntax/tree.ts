/** Offsets count UTF-16 code units from the start of the document. */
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
  readonly placeholder: boolean;
}

export interface CollectionNode extends Span {
  readonly kind: 'map' | 'list';
  readonly flow: boolean;
  /** As Kubernetes sees them, after merge keys and duplicates. */
  entries: ReadonlyMap<Key, Entry>;
  /** The entry that is written last, which may be a merge key. */
  last: Entry | undefined;
  /** Its `<<` entries, where it has any. */
  merges?: readonly Entry[];
}

export type TreeNode = ScalarNode | CollectionNode;

/** Its span is that of the key; a list item's is empty. */
export interface Entry extends Span {
  readonly key: Key;
  readonly value: TreeNode;
  /** Where `*name` is written, when `value` stands elsewhere. */
  readonly alias: Span | undefined;
  /** Came in through `<<`. */
  readonly merged: boolean;
  /** The entry written earlier in the same map that this one silently replaces. */
  readonly overrides: Entry | undefined;
}

export interface SyntaxFault {
  readonly span: Span;
  readonly message: string;
  /** The text may be valid, but is beyond what we read. */
  readonly limit?: boolean;
  /** An alias names an anchor that the text does not have. */
  readonly missingAnchor?: boolean;
  /** A space at this offset, after a colon, would mend it. */
  readonly missingSpaceAt?: number;
}

export function entryOf(node: TreeNode | undefined, key: Key): Entry | undefined {
  return node && node.kind !== 'scalar' ? node.entries.get(key) : undefined;
}

/** The entries along a path, as far as it exists. */
export function entriesAlong(root: TreeNode | undefined, path: readonly Key[]): Entry[] {
  const entries: Entry[] = [];
  let node = root;
  for (const key of path) {
    const entry = entryOf(node, key);
    if (!entry) break;
    entries.push(entry);
    node = entry.value;
  }
  return entries;
}

/** Whether a field is written at its path, and does not come through an alias or a merge key. */
export function isOwnText(root: TreeNode | undefined, path: readonly Key[]): boolean {
  const entries = entriesAlong(root, path);
  return entries.length === path.length && entries.every(({ alias, merged }) => !alias && !merged);
}

export function nodeAt(root: TreeNode | undefined, path: readonly Key[]): TreeNode | undefined {
  return path.reduce((node, key) => entryOf(node, key)?.value, root);
}

export function endOf(entry: Entry): number {
  return Math.max(entry.end, (entry.alias ?? entry.value).end);
}

export function contains({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** Drops the entries that nobody read, which leaves a map of the fields that matter. */
export function prune(node: TreeNode, read: ReadonlySet<Entry>): void {
  // Aliases lead to one node many times.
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
