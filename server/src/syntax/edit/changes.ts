import { lineStart } from '../lines';
import { isNull } from '../parse/scalars';
import { getEntry, type Key, type Span, type TreeNode } from '../tree';
import type { DraftMap } from './draft';

/** A change that a fix makes to one field. No other field changes, even if it shares an anchor with this one. */
export type FieldChange = { readonly path: readonly Key[] } &
  /** With `isText`, the field stays a string, and only the words that differ are rewritten. */
  (
    | { readonly kind: 'set'; readonly value: string | number; readonly isText?: boolean }
    | { readonly kind: 'rename'; readonly to: string }
    /** `move` moves the entry into another map. `merge` moves only the keys of its value that the other map lacks. */
    | ({ readonly kind: 'move' | 'merge'; readonly into: readonly Key[] } & DuplicateSelector)
    | ({ readonly kind: 'remove' } & DuplicateSelector)
    /** Appends an item to a top-level list, and creates the list if needed. */
    | { readonly kind: 'append'; readonly item: DraftMap }
    /** Converts a value that was meant to be a map, such as `cpu:100m` or `- cpu: 100m`, into one. */
    | { readonly kind: 'respell' }
    /** Adds the missing spaces after colons that keep a document from parsing. The path is empty. */
    | { readonly kind: 'space' }
  );

interface DuplicateSelector {
  /** Selects the overridden duplicate whose key starts at this offset, instead of the entry that takes effect. */
  readonly overriddenAt?: number;
}

/** A text edit, which replaces the span with `text`. */
export interface Splice extends Span {
  readonly text: string;
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = '';
  let copiedUpTo = 0;
  for (const { start, end, text: replacement } of splices) {
    result += text.slice(copiedUpTo, start) + replacement;
    copiedUpTo = end;
  }
  return result + text.slice(copiedUpTo);
}

/** Returns a single edit of whole lines that turns one text into the other. */
export function diffAsSplice(before: string, after: string): Splice {
  let head = 0;
  while (head < before.length && before[head] === after[head]) head++;
  head = lineStart(before, head);
  let tail = 0;
  while (tail < Math.min(before.length, after.length) - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  // The common suffix is shortened so that it starts at the beginning of a line.
  tail = tail === 0 ? 0 : before.length - (before.indexOf('\n', before.length - tail) + 1 || before.length);
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}

/** Returns the paths that a change touches: its source, and its destination if it has one. */
export function listTouchedPaths(change: FieldChange): (readonly Key[])[] {
  const { path } = change;
  if (change.kind === 'rename') return [path, path.with(-1, change.to)];
  if (change.kind === 'move') return [path, [...change.into, ...path.slice(-1)]];
  return change.kind === 'merge' ? [path, change.into] : [path];
}

/** Whether two values set the same field, so that merging `source` into `destination` would lose a value. */
export function haveOverlap(source: TreeNode | undefined, destination: TreeNode): boolean {
  if (source?.kind !== 'map' || destination.kind !== 'map') return source?.kind !== 'map' || !isNull(destination);
  return [...destination.entries].some(
    ([key, { value }]) => source.entries.has(key) && haveOverlap(getEntry(source, key)?.value, value),
  );
}
