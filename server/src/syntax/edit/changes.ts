import type { Key, Span } from '../tree';

/** What a fix wants, by field. */
export type FieldChange = { readonly path: readonly Key[] } &
  /** Gives this field a value. What it shares through an alias is copied first, so other users keep theirs. */
  (
    | { readonly kind: 'set'; readonly value: string | number }
    /** Rewrites the value where it is written, for all its users. */
    | { readonly kind: 'correct'; readonly value: string | number }
    | { readonly kind: 'rename'; readonly to: string }
    | { readonly kind: 'move'; readonly into: readonly Key[] }
    /** `overriddenAt` picks the duplicate whose key starts there, instead of the entry in force. */
    | { readonly kind: 'remove'; readonly overriddenAt?: number }
  );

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
