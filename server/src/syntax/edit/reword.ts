import { isTypedWhenPlain } from '../parse/scalars';
import type { ScalarNode } from '../tree';
import type { Splice } from './changes';

/** Matches a word that needs no escape in any style of scalar. */
const PLAIN_WORD = /([\w.=+%-]+)/;

/**
 * Returns the edits that turn a scalar into `text` by replacing single words, which keeps its quotes, line breaks and
 * comments. Returns undefined if more than words differ.
 */
export function replaceWords(document: string, scalar: ScalarNode, text: string): Splice[] | undefined {
  const [before, after] = [scalar.text.split(PLAIN_WORD), text.split(PLAIN_WORD)];
  if (before.length !== after.length) return undefined;
  if (scalar.style === 'plain' && isTypedWhenPlain(text)) return undefined;
  const written = document.slice(scalar.start, scalar.end);
  const splices: Splice[] = [];
  let offset = 0;
  for (const [index, word] of before.entries()) {
    const replacement = after[index] ?? '';
    if (replacement !== word) {
      const [inValue, inText] = [findOccurrences(word, scalar.text), findOccurrences(word, written)];
      const start = inText[inValue.indexOf(offset)];
      if (index % 2 === 0 || inValue.length !== inText.length || start === undefined) return undefined;
      splices.push({ start: scalar.start + start, end: scalar.start + start + word.length, text: replacement });
    }
    offset += word.length;
  }
  return splices;
}

function findOccurrences(word: string, text: string): number[] {
  const offsets: number[] = [];
  for (let at = word === '' ? -1 : text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) offsets.push(at);
  return offsets;
}
