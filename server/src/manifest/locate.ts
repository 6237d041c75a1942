import type { FieldPath } from '../kubernetes/objects/origin';
import { lineEnd } from '../syntax/lines';
import { getEntry, listEntriesOnPath, type Entry, type Span, type TreeNode } from '../syntax/tree';
import type { Manifest } from './manifest';

export interface Underline {
  readonly onKey?: boolean | undefined;
  /** Underlines only this word of the value. */
  readonly word?: string | undefined;
}

/** Returns the span to underline for a field: its value or key, or the nearest key or name if the field is absent. */
export function locate(
  { root, text, values }: Pick<Manifest, 'root' | 'text'> & Partial<Pick<Manifest, 'values'>>,
  path: FieldPath,
  { onKey = false, word }: Underline = {},
): Span {
  const entries = listEntriesOnPath(root, path);
  const entry = entries.at(-1);
  const node = entry ? entry.value : root;
  const isScalar = entries.length === path.length && node?.kind === 'scalar' && node.end > node.start;
  let span: Span;
  if (isScalar && (!onKey || typeof entry?.key !== 'string'))
    span = entry?.alias && !isWrittenAsValue(node, root, values) ? entry.alias : node;
  else if (typeof entry?.key === 'string') span = entry;
  else
    // The root or a list item has no key, so its name or its first key is underlined.
    span = getValueOrKeySpan(getEntry(node, 'name') ?? getEntry(getEntry(node, 'metadata')?.value, 'name')) ??
      findFirstKey(node) ?? { start: 0, end: 0 };
  const wordOffset = word && span === node ? text.slice(span.start, span.end).lastIndexOf(word) : -1;
  if (word && wordOffset >= 0) return { start: span.start + wordOffset, end: span.start + wordOffset + word.length };
  return { start: span.start, end: Math.min(span.end, lineEnd(text, span.start)) };
}

/** Whether an anchor is on a quantity. If it is on something else, such as a variable, the user edits the alias. */
function isWrittenAsValue(node: TreeNode, root: Manifest['root'], values: Manifest['values'] = []): boolean {
  return values.some(({ amount }) => {
    const entry = listEntriesOnPath(root, amount.origin.path).at(-1);
    return entry?.value === node && !entry.alias;
  });
}

function getValueOrKeySpan(entry: Entry | undefined): Span | undefined {
  if (!entry || entry.merged) return undefined;
  return entry.alias ?? (entry.value.kind === 'scalar' && entry.value.end > entry.value.start ? entry.value : entry);
}

function findFirstKey(node: Manifest['root']): Span | undefined {
  if (!node || node.kind === 'scalar') return node;
  const firstWritten = [...node.entries.values()].find(({ merged, start, end }) => !merged && end > start);
  return firstWritten ?? { start: node.start, end: node.start + 1 };
}
