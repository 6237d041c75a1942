import { lineEnd } from '../lines';
import type { Span } from '../tree';
import { maskPlaceholders } from './placeholders';
import { tokensOf } from './tokens';

export interface Comment extends Span {
  /** Without the `#` and the space around it. */
  readonly text: string;
}

/** The comments that start with a word, of those at the given spans. One may follow another on its line. */
export function commentsStartingWith(word: string, text: string, spans: Iterable<Span>): Comment[] {
  const comments: Comment[] = [];
  for (const { start, end } of spans) {
    const written = text.slice(start, end).trimEnd();
    const match = written.includes(word) ? new RegExp(`(?<=^|\\s)#[ \\t]*(?=${word})`).exec(written) : null;
    if (!match) continue;
    const { index, 0: mark } = match;
    comments.push({ start: start + index, end: start + written.length, text: written.slice(index + mark.length) });
  }
  return comments;
}

/** The same for text that is not worth parsing. It is read only as far as the word occurs. */
export function commentsInUnparsed(word: string, text: string): Comment[] {
  const last = text.lastIndexOf(word);
  return last < 0 ? [] : commentsStartingWith(word, text, commentSpans(text.slice(0, lineEnd(text, last))));
}

function* commentSpans(text: string): Generator<Span> {
  for (const token of tokensOf(maskPlaceholders(text).text)) if (token.kind === 'comment') yield token;
}
