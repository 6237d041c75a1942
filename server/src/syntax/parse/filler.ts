import type { Span } from '../tree';

/** Overwrites placeholders. This private-use character is plain text to YAML, and occurs in no real manifest. */
export const FILLER = '\uE000';

/** Overwrites the spans, which must be sorted, with a character. The length of the text stays the same. */
export function overwriteSpans(text: string, spans: readonly Span[], character = ' '): string {
  let result = '';
  for (const { start, end } of spans) result += text.slice(result.length, start) + character.repeat(end - start);
  return result + text.slice(result.length);
}
