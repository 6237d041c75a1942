import { maskPlaceholders } from './placeholders';
import { isInsideText, scanRegions } from '../scan/regions';
import type { Span } from '../tree';

export interface Comment extends Span {
  /** Without the `#` and the space after it. */
  readonly text: string;
}

/** The comments that start with a word, leaving out look-alikes inside strings. */
export function commentsStartingWith(document: string, word: string): Comment[] {
  if (!document.includes(word)) return [];
  const regions = scanRegions(maskPlaceholders(document).text);
  // Inline patches and values are block scalars whose comments are real.
  const strings = regions.filter(
    ({ kind, start }) =>
      kind !== 'block' || !/(?:patch:|values:|-) \|-?$/.test(document.slice(Math.max(0, start - 12), start)),
  );
  return [...document.matchAll(new RegExp(`(?<=^|\\s)#[ \\t]*(${word}.*)`, 'g'))]
    .filter(({ index }) => !isInsideText(strings, index))
    .map((match) => ({
      start: match.index,
      end: match.index + match[0].trimEnd().length,
      text: (match[1] ?? '').trimEnd(),
    }));
}
