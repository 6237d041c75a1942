// Empties the fields of a document that the decoder did not read. All other text stays exactly as it is.
import type { FieldPath } from '../kubernetes/objects/origin';
import type { ParsedDocument } from '../syntax/parse/parse';
import { endOf, type Entry, type Span, type TreeNode } from '../syntax/tree';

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

/** Undefined for a document with aliases or merge keys, where removing one field could change another. */
export function removeUnreadFields(
  text: string,
  { root, comments }: ParsedDocument,
  { read, keepsField, keepsComment }: AllowList,
): ReducedDocument | undefined {
  if (!root || hasAliases(root)) return undefined;
  const removals: Removal[] = comments
    .filter(({ start, end }) => !keepsComment(text.slice(start, end)))
    .map(({ start, end }) => ({ start, end, replacement: '' }));
  const empty = (entry: Entry): void => {
    const end = endOf(entry);
    // The span of a list item's key is empty, and lies at the start of its value.
    const replacement = typeof entry.key === 'number' ? '""' : ': ""';
    if (end > entry.end) removals.push({ start: entry.end, end, replacement });
  };
  const visit = (node: TreeNode, path: FieldPath): void => {
    if (node.kind === 'scalar') return;
    for (const entry of node.entries.values()) {
      for (let lost = entry.overrides; lost; lost = lost.overrides) empty(lost);
      const own = [...path, entry.key];
      if (keepsField(own)) continue;
      if (read.has(entry)) visit(entry.value, own);
      else empty(entry);
    }
  };
  visit(root, []);

  const [kept, removed]: [string[], string[]] = [[], []];
  let copied = 0;
  for (const { start, end, replacement } of removals.sort((left, right) => left.start - right.start)) {
    // A comment may lie inside a field that is already removed.
    if (start < copied) continue;
    kept.push(text.slice(copied, start), replacement);
    removed.push(text.slice(start, end));
    copied = end;
  }
  return { text: kept.join('') + text.slice(copied), removed };
}

function hasAliases(node: TreeNode): boolean {
  if (node.kind === 'scalar') return false;
  return node.merges !== undefined || [...node.entries.values()].some(({ alias, value }) => alias ?? hasAliases(value));
}
