import { lineStart } from '../lines';
import type { Key, Span } from '../tree';
import type { DraftMap } from './draft';

/** What a fix wants, by field. No other field changes, whatever anchors they share. */
export type FieldChange = { readonly path: readonly Key[] } &
  /** With `isText`, the field stays a string, and only the words that differ are rewritten. */
  (
    | { readonly kind: 'set'; readonly value: string | number; readonly isText?: boolean }
    | { readonly kind: 'rename'; readonly to: string }
    /** `move` puts the entry into a map. `merge` puts there only what its own map has and that one lacks. */
    | ({ readonly kind: 'move' | 'merge'; readonly into: readonly Key[] } & Duplicate)
    | ({ readonly kind: 'remove' } & Duplicate)
    /** Adds an item to a list at the top of the document, which is made if need be. */
    | { readonly kind: 'append'; readonly item: DraftMap }
    /** Makes a map of what was meant to be one, such as `cpu:100m` or `- cpu: 100m`. */
    | { readonly kind: 'respell' }
    /** Adds the spaces after colons for want of which a document does not parse. Its path is empty. */
    | { readonly kind: 'space' }
  );

interface Duplicate {
  /** Picks the duplicate whose key starts here, instead of the entry in force. */
  readonly overriddenAt?: number;
}

export interface Splice extends Span {
  readonly text: string;
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = '';
  let copied = 0;
  for (const { start, end, text: replacement } of splices) {
    result += text.slice(copied, start) + replacement;
    copied = end;
  }
  return result + text.slice(copied);
}

/** One splice of whole lines that turns a text into another. */
export function spliceBetween(old: string, now: string): Splice {
  let head = 0;
  while (head < old.length && old[head] === now[head]) head++;
  head = lineStart(old, head);
  let tail = 0;
  while (tail < Math.min(old.length, now.length) - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  tail = tail === 0 ? 0 : old.length - (old.indexOf('\n', old.length - tail) + 1 || old.length);
  return { start: head, end: old.length - tail, text: now.slice(head, now.length - tail) };
}

/** The fields that a change names: where it takes from, and where it writes. */
export function pathsOf(change: FieldChange): (readonly Key[])[] {
  const { path } = change;
  if (change.kind === 'rename') return [path, path.with(-1, change.to)];
  if (change.kind === 'move') return [path, [...change.into, ...path.slice(-1)]];
  return change.kind === 'merge' ? [path, change.into] : [path];
}
