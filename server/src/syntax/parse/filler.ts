import type { Span } from '../tree';

/** A private-use character: plain text to YAML, and in no real manifest. */
export const FILLER = '\uE000';

/** Overwrites sorted spans. */
export function blank(text: string, spans: readonly Span[], character = ' '): string {
  let result = '';
  for (const { start, end } of spans) result += text.slice(result.length, start) + character.repeat(end - start);
  return result + text.slice(result.length);
}
