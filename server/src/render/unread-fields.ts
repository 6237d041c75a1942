// Empties the fields of a document that the decoder did not read. All other text stays exactly as it is.
import type { FieldPath } from '../kubernetes/objects/origin';
import { parse, type ParsedDocument } from '../syntax/parse/parse';
import { endOf, type CollectionNode, type Entry, type Span, type TreeNode } from '../syntax/tree';

/** Replaces a span of a document. */
interface Removal extends Span {
  readonly replacement: string;
}

export interface AllowList {
  /** The entries that the decoder read. What is inside an entry is judged by itself. */
  readonly read: ReadonlySet<Entry>;
  /** Whether a field is kept with all that is inside it, though the decoder did not read it. */
  readonly keepsField: (path: FieldPath) => boolean;
  readonly keepsComment: (comment: string) => boolean;
}

export interface ReducedDocument {
  readonly text: string;
  /** The pieces of text that were left out. */
  readonly removed: readonly string[];
}

/** Undefined if an alias would lose its anchor, as it may where a key has one. */
export function removeUnreadFields(
  text: string,
  { root, comments }: ParsedDocument,
  allowList: AllowList,
): ReducedDocument | undefined {
  if (!root) return undefined;
  const needed = findNeededNodes(root, allowList);
  const removals: Removal[] = comments
    .filter(({ start, end }) => !allowList.keepsComment(text.slice(start, end)))
    .map(({ start, end }) => ({ start, end, replacement: '' }));
  let hasAliases = false as boolean;
  /** Returns whether the node stays. A node that nothing reads stays if it holds the anchor of a needed one. */
  const reduce = (node: TreeNode): boolean => {
    if (node.kind === 'scalar') return needed.has(node);
    let stays = needed.has(node);
    for (const entry of listWrittenEntries(node)) {
      hasAliases ||= entry.alias !== undefined;
      const end = endOf(entry);
      if (entry.alias ? needed.has(entry.value) : reduce(entry.value)) stays ||= !entry.alias;
      else if (end > entry.end) removals.push({ start: entry.end, end, replacement: getEmptyValue(entry) });
    }
    return stays;
  };
  reduce(root);

  const [kept, removed]: [string[], string[]] = [[], []];
  let copied = 0;
  for (const { start, end, replacement } of removals.sort(
    (left, right) => left.start - right.start || right.end - left.end,
  )) {
    // A comment or a field may lie inside a field that is already removed.
    if (start < copied) continue;
    kept.push(text.slice(copied, start), replacement);
    removed.push(text.slice(start, end));
    copied = end;
  }
  const reduced = kept.join('') + text.slice(copied);
  return hasAliases && parse(reduced).fault ? undefined : { text: reduced, removed };
}

/** Follows aliases and merge keys, so a node is needed if any of the places that share it is read. */
function findNeededNodes(root: TreeNode, { read, keepsField }: AllowList): Set<TreeNode> {
  const needed = new Set<TreeNode>();
  const add = (node: TreeNode): void => {
    if (needed.has(node)) return;
    needed.add(node);
    for (const { value } of node.kind === 'map' ? (node.merges ?? []) : []) {
      add(value);
      if (value.kind === 'list') for (const item of value.entries.values()) add(item.value);
    }
  };
  const visit = (node: TreeNode, path: FieldPath, isKeptWhole: boolean): void => {
    add(node);
    if (node.kind === 'scalar') return;
    for (const entry of node.entries.values()) {
      const own = [...path, entry.key];
      const keepsAll = isKeptWhole || keepsField(own);
      if (keepsAll || read.has(entry)) visit(entry.value, own, keepsAll);
    }
  };
  visit(root, [], false);
  return needed;
}

/** The entries in the node's own text: with its merge keys and overridden duplicates, and without what it merges. */
function listWrittenEntries({ entries, merges = [] }: CollectionNode): Entry[] {
  const written = [...merges];
  for (const entry of entries.values()) {
    if (!entry.merged) written.push(entry);
    for (let lost = entry.overrides; lost; lost = lost.overrides) written.push(lost);
  }
  return written;
}

/** The span of a list item's key is empty, and lies at the start of its value. */
function getEmptyValue({ key }: Entry): string {
  return typeof key === 'number' ? '""' : key === '<<' ? ': {}' : ': ""';
}
