// Finds the top-level keys of a document. This is far faster than parsing, and also works on invalid YAML.
import type { Span } from '../tree';
import { findQuotedEnd, matchAt, nextLine, skip } from './offsets';

export interface TopLevel {
  /** The values of the keys that were asked for. */
  readonly values: ReadonlyMap<string, ScannedValue>;
  /** The scan is certain to have seen every key that the parser would find. */
  readonly isComplete: boolean;
  readonly isFlow: boolean;
}

export interface ScannedValue extends Span {
  /** The value's first word, unquoted. It is empty if there is no such word, or if the key is duplicated. */
  readonly word: string;
}

interface ScannedKey {
  readonly name: string;
  /** The offset at which the key's value starts. */
  readonly end: number;
  /** The text was meant as a key, but the parser does not read it as one: `kind:Pod` or `"kind: Pod`. */
  readonly isMistyped: boolean;
}

/** Receives the span of each map entry or list item. */
type MemberVisitor = (member: Span) => void;

const SPACES = / */y;
const NO_CONTENT = /[ \t]*(?:#|\r?\n|$)/y;
const DASH = /-(?=\s|$)/y;
const WHITESPACE = /\s*/y;
const UNINDENTED_LINE = /\n(?! )/g;
const MARKER = /---(?=\s|$)/y;
/** The key patterns omit `<<` and keys with escapes, anchors, tags or placeholders, which may be another key. */
const QUOTED_KEY = /(?:"([^"\\\n]*)"|'([^'\n]*)') *:[ \t]*/y;
const PLAIN_KEY = /(["']?)((?:[\w./\u00C0-\uDFFF]|\$\w)[^\s:]*(?: [^\s:#]+){0,20}) *:(?=(\S?))[ \t]*/y;
const WORD = /["']?([\w./-]*)/y;
const VALUE_BELOW = /(?:[&!]\S*[ \t]*){0,2}(?:[|>#\r\n]|$)/y;
const FLOW_START = /\[|\{(?![{%])/y;

export function scanTopLevel(document: string, keys: readonly string[]): TopLevel {
  const start = skipToContent(document, skip(MARKER, document, 0));
  if (matchAt(FLOW_START, document, start)) {
    const flow = scanFlowRoot(document, start, keys);
    if (flow.isComplete || document[start] === '{') return flow;
  }
  return scanBlockRoot(document, keys);
}

/** Visits the items of a value that is a list. Returns false for any other value, and if the scan is not certain. */
export function scanItems(document: string, value: Span, visit: MemberVisitor): boolean {
  const start = skipToContent(document, value.start);
  if (document[start] !== '[') {
    const lines = { start: nextLine(document, value.start), end: value.end };
    return hasNoContent(document, value.start) && scanBlockList(document, lines, visit);
  }
  const end = scanFlow(document, start, visit);
  return end !== undefined && skipToContent(document, end) >= value.end;
}

function scanFlowRoot(text: string, start: number, keys: readonly string[]): TopLevel {
  const values = new Map<string, ScannedValue>();
  let unreadableKeyCount = 0;
  const end = scanFlow(text, start, (member) => {
    if (text[start] === '[') return;
    const key = scanKey(text, member.start);
    if (!key || key.isMistyped) unreadableKeyCount++;
    if (key && keys.includes(key.name)) recordValue(values, key.name, text, { start: key.end, end: member.end });
  });
  const isComplete = unreadableKeyCount === 0 && end !== undefined && skipToContent(text, end) === text.length;
  return { values, isComplete, isFlow: true };
}

function scanBlockRoot(text: string, keys: readonly string[]): TopLevel {
  const values = new Map<string, ScannedValue>();
  // `margin` is the column of the top-level keys, and lines that are indented beyond `maxColumn` are nested.
  let [margin, maxColumn, isComplete] = [Infinity, Infinity, true];
  let currentKey: ScannedKey | undefined;
  const recordCurrentKey = (end: number): void => {
    if (currentKey && keys.includes(currentKey.name))
      recordValue(values, currentKey.name, text, { start: currentKey.end, end });
  };
  for (let line = 0; line < text.length; line = findNextCandidateLine(maxColumn, text, line)) {
    const content = skip(SPACES, text, line);
    const column = content - line;
    if (column > maxColumn || hasNoContent(text, line === 0 ? skip(MARKER, text, content) : content)) continue;
    const key = scanKey(text, content);
    const isKeyOrItem = key !== undefined || isDash(text, content);
    if (!isKeyOrItem || key?.isMistyped || (margin < Infinity && column !== margin)) isComplete = false;
    if (!isKeyOrItem) continue;
    margin = Math.min(margin, column);
    // After a key with a complete value, a key that is indented by one more column is still meant for the top level.
    maxColumn = key && !matchAt(VALUE_BELOW, text, key.end) ? margin + 1 : margin;
    if (!key) continue;
    recordCurrentKey(line);
    currentKey = key;
  }
  recordCurrentKey(text.length);
  return { values, isComplete, isFlow: false };
}

/** Returns the start of the next line that may be top-level. At column 0, one search skips all nested lines. */
function findNextCandidateLine(maxColumn: number, text: string, line: number): number {
  if (maxColumn > 0) return nextLine(text, line);
  const end = skip(UNINDENTED_LINE, text, line);
  return end > line ? end : text.length;
}

function scanKey(text: string, at: number): ScannedKey | undefined {
  const quoted = matchAt(QUOTED_KEY, text, at);
  if (quoted) return { name: quoted[1] ?? quoted[2] ?? '', end: at + quoted[0].length, isMistyped: false };
  const [whole, strayQuote, name = '', afterColon] = matchAt(PLAIN_KEY, text, at) ?? [];
  return whole ? { name, end: at + whole.length, isMistyped: strayQuote !== '' || afterColon !== '' } : undefined;
}

function recordValue(values: Map<string, ScannedValue>, key: string, text: string, value: Span): void {
  values.set(key, { ...value, word: values.has(key) ? '' : (matchAt(WORD, text, value.start)?.[1] ?? '') });
}

/** Returns the first offset past white space and comments. */
function skipToContent(text: string, from: number): number {
  let at = skip(WHITESPACE, text, from);
  while (text[at] === '#') at = skip(WHITESPACE, text, nextLine(text, at));
  return at;
}

/**
 * Visits the members of the flow collection that opens at `start`, without their commas. Returns the collection's end,
 * or undefined if it is never closed or if the parser might split it differently.
 */
function scanFlow(text: string, start: number, visit: MemberVisitor): number | undefined {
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
      // A quote opens a string only after a bracket, a comma or a colon. Anywhere else it makes the scan uncertain.
      if ('[{,:'.includes(text.charAt(contentEnd - 1))) at = findQuotedEnd(text, at) - 1;
      else isUnambiguous = false;
    } else if (character === '#') isUnambiguous = false;
    contentEnd = at + 1;
  }
  if (memberStart !== undefined) visit({ start: memberStart, end: contentEnd });
  return undefined;
}

/** Visits the items of a block list, as whole lines. Returns false if the lines hold anything else. */
function scanBlockList(text: string, { start, end }: Span, visit: MemberVisitor): boolean {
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
function hasNoContent(text: string, at: number): boolean {
  NO_CONTENT.lastIndex = at;
  return NO_CONTENT.test(text);
}

function isDash(text: string, at: number): boolean {
  return skip(DASH, text, at) > at;
}
