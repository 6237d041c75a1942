import { lineEnd } from '../lines';
import type { Span } from '../tree';
import { tokenize } from './compose';
import { maskPlaceholders } from './placeholders';

export interface Comment extends Span {
  /** The comment without its `#` and the space around that. */
  readonly text: string;
}

/** Returns the comments among `spans` that start with `word`. Such a comment may follow another comment on its line. */
export function findCommentsStartingWith(word: string, text: string, spans: Iterable<Span>): Comment[] {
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

/** Returns the comments that start with `word` without parsing the text, which is lexed only up to the last `word`. */
export function scanForComments(word: string, text: string): Comment[] {
  const last = text.lastIndexOf(word);
  return last < 0 ? [] : findCommentsStartingWith(word, text, scanCommentSpans(text.slice(0, lineEnd(text, last))));
}

function* scanCommentSpans(text: string): Generator<Span> {
  for (const token of tokenize(maskPlaceholders(text).text)) if (token.kind === 'comment') yield token;
}
