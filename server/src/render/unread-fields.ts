// Empties the fields of a document that the decoder did not read. All other text stays exactly as it is.
import { MAY_SIZE_HEAP } from '../kubernetes/heaps/runtimes';
import type { FieldPath } from '../kubernetes/objects/origin';
import { tryParseQuantity } from '../kubernetes/quantity';
import type { Manifest } from '../manifest/manifest';
import { findSizes, mayHoldSizes } from '../manifest/sizes/written-sizes';
import { parse, type ParsedDocument } from '../syntax/parse/parse';
import { getEntryEnd, type CollectionNode, type Entry, type Span, type TreeNode } from '../syntax/tree';

interface Removal extends Span {
  readonly replacement: string;
}

export interface AllowList {
  /** The entries that the decoder read. The entries nested in them are not implied. */
  readonly read: ReadonlySet<Entry>;
  /** Whether a field is kept with all its content, although the decoder did not read it. */
  readonly keepsField: (path: FieldPath) => boolean;
  readonly keepsComment: (comment: string) => boolean;
}

export interface ReducedDocument {
  readonly text: string;
  readonly removed: readonly string[];
}

/** Returns undefined if an alias would lose its anchor, which can happen if the anchor is on a key. */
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
      const end = getEntryEnd(entry);
      if (entry.alias ? needed.has(entry.value) : reduce(entry.value)) stays ||= !entry.alias;
      else if (end > entry.end) removals.push({ start: entry.end, end, replacement: getEmptyValue(entry) });
    }
    return stays;
  };
  reduce(root);

  const [kept, removed]: [string[], string[]] = [[], []];
  let copiedUpTo = 0;
  for (const { start, end, replacement } of removals.sort(
    (left, right) => left.start - right.start || right.end - left.end,
  )) {
    // A comment or a field may lie inside a field that is already removed.
    if (start < copiedUpTo) continue;
    kept.push(text.slice(copiedUpTo, start), replacement);
    removed.push(text.slice(start, end));
    copiedUpTo = end;
  }
  const reduced = kept.join('') + text.slice(copiedUpTo);
  return hasAliases && parse(reduced).syntaxError ? undefined : { text: reduced, removed };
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
      const entryPath = [...path, entry.key];
      const keepsAll = isKeptWhole || keepsField(entryPath);
      if (keepsAll || read.has(entry)) visit(entry.value, entryPath, keepsAll);
    }
  };
  visit(root, [], false);
  return needed;
}

/** Lists the entries in a node's own text, with merge keys and overridden duplicates, but without merged entries. */
function listWrittenEntries({ entries, merges = [] }: CollectionNode): Entry[] {
  const written = [...merges];
  for (const entry of entries.values()) {
    if (!entry.merged) written.push(entry);
    for (let overridden = entry.overrides; overridden; overridden = overridden.overrides) written.push(overridden);
  }
  return written;
}

/** A removal starts at the end of the key, so it includes the colon. A list item has neither key nor colon. */
function getEmptyValue({ key }: Entry): string {
  return typeof key === 'number' ? '""' : key === '<<' ? ': {}' : ': ""';
}

/** Returns a comment with the sizes in an object of unknown kind, which `diff` needs once the fields are removed. */
export function describeUnreadSizes({ objects, text }: Manifest): string {
  if (!objects.every(({ type, kind }) => type === 'other' && kind !== 'Secret') || !mayHoldSizes(text)) return '';
  const sizes = findSizes('', text).flatMap((document) => document.sizes);
  const isForPods = sizes.some(({ isKubernetesShaped }) => isKubernetesShaped);
  const amounts = sizes.flatMap(({ value, isScale }) =>
    isForPods || isScale ? (tryParseQuantity(value)?.nanos ?? []) : [],
  );
  return amounts.length > 0 ? `\n# Unread sizes: ${amounts.join(' ')}\n` : '';
}

/**
 * Returns a comment with the name, but not the value, of a heap setting in a ConfigMap. Right-sizing searches the
 * ConfigMap's text for such a name, and would otherwise lower memory below the heap once the data is removed.
 */
export function describeUnreadHeapSetting({ objects, text }: Manifest): string {
  const name = objects.some(({ kind }) => kind === 'ConfigMap') ? MAY_SIZE_HEAP.exec(text)?.[0] : undefined;
  return name === undefined ? '' : `\n# Unread heap setting: ${name}\n`;
}

/** Reads the amounts in the comments of `describeUnreadSizes`, in billionths of their unit. */
export function readUnreadSizes(output: string): string[] {
  return [...output.matchAll(/^# Unread sizes: (.+)/gm)].flatMap(([, amounts = '']) => amounts.split(' '));
}
