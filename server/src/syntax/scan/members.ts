// Finds the members of one collection without looking inside them, in no more memory than the caller keeps.
import type { Span } from '../tree';
import { findQuotedEnd, nextLine, skip } from './steps';

/** Receives the span of each map entry or list item. */
export type MemberVisitor = (member: Span) => void;

const SPACES = / */y;
const NO_CONTENT = /[ \t]*(?:#|\r?\n|$)/y;
const DASH = /-(?=\s|$)/y;

/**
 * Visits the members of the flow collection that opens at `start`, without their commas. Returns the collection's end,
 * or undefined if it is never closed or if the parser might split it differently.
 */
export function scanFlow(text: string, start: number, visit: MemberVisitor): number | undefined {
  let [depth, isUnambiguous] = [1, true];
  let memberStart: number | undefined;
  let contentEnd = start + 1;
  for (let at = contentEnd; at < text.length; at++) {
    const character = text.charAt(at);
    if (character <= ' ') continue;
    if (character === '#' && at > contentEnd) {
      at = nextLine(text, at) - 1;
      continue;
    }
    if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
    if (depth === 0 || (depth === 1 && character === ',')) {
      if (memberStart !== undefined) visit({ start: memberStart, end: contentEnd });
      else if (depth > 0) isUnambiguous = false;
      if (depth === 0) return isUnambiguous ? at + 1 : undefined;
      memberStart = undefined;
    } else memberStart ??= at;
    if (character === '"' || character === "'") {
      if ('[{,:'.includes(text.charAt(contentEnd - 1))) at = findQuotedEnd(text, at) - 1;
      else isUnambiguous = false;
    } else if (character === '#') isUnambiguous = false;
    contentEnd = at + 1;
  }
  if (memberStart !== undefined) visit({ start: memberStart, end: contentEnd });
  return undefined;
}

/** Visits the items of a block list, as whole lines. Returns false if the lines hold anything else. */
export function scanBlockList(text: string, { start, end }: Span, visit: MemberVisitor): boolean {
  let itemStart: number | undefined;
  let margin = Infinity;
  for (let line = start; line < end; line = nextLine(text, line)) {
    const content = skip(SPACES, text, line);
    if (content - line > margin || hasNoContent(text, content)) continue;
    if (!isDash(text, content) || (itemStart !== undefined && content - line < margin)) return false;
    if (itemStart !== undefined) visit({ start: itemStart, end: line });
    [itemStart, margin] = [line, content - line];
  }
  if (itemStart !== undefined) visit({ start: itemStart, end });
  return true;
}

/** Whether the rest of the line is blank or a comment. */
export function hasNoContent(text: string, at: number): boolean {
  NO_CONTENT.lastIndex = at;
  return NO_CONTENT.test(text);
}

export function isDash(text: string, at: number): boolean {
  return skip(DASH, text, at) > at;
}
