// What a document has at its top level, found far faster than by parsing it, and in broken text too.
import type { Span } from '../tree';
import { hasNoContent, isDash, scanBlockList, scanFlow, type Visitor } from './members';
import { matchAt, nextLine, skip } from './steps';

export interface TopLevel {
  /** The values of the keys that were asked for. */
  readonly values: ReadonlyMap<string, ScannedValue>;
  /** The parser will find no key that the scan has missed. */
  readonly isComplete: boolean;
  readonly isFlow: boolean;
}

export interface ScannedValue extends Span {
  /** How the value starts, without its quote. Empty if that is no word, or if the key is there twice. */
  readonly word: string;
}

interface ScannedKey {
  readonly name: string;
  /** Where its value starts. */
  readonly end: number;
  /** Meant as a key, but none to the parser: `kind:Pod` or `"kind: Pod`. */
  readonly isMistyped: boolean;
}

const SPACES = / */y;
const WHITESPACE = /\s*/y;
const UNINDENTED_LINE = /\n(?! )/g;
const MARKER = /---(?=\s|$)/y;
/** Leaves out keys with escapes, anchors, tags or placeholders, and `<<`: any of them may stand for another key. */
const QUOTED_KEY = /(?:"([^"\\\n]*)"|'([^'\n]*)') *:[ \t]*/y;
const PLAIN_KEY = /(["']?)((?:[\w./\u00C0-\uDFFF]|\$\w)[^\s:]*(?: [^\s:#]+){0,20}) *:(?=(\S?))[ \t]*/y;
const WORD = /["']?([\w./-]*)/y;
const VALUE_BELOW = /(?:[&!]\S*[ \t]*){0,2}(?:[|>#\r\n]|$)/y;
const FLOW_START = /\[|\{(?![{%])/y;

export function scanTopLevel(document: string, keys: readonly string[]): TopLevel {
  const start = contentStart(document, skip(MARKER, document, 0));
  if (matchAt(FLOW_START, document, start)) {
    const flow = scanFlowRoot(document, start, keys);
    if (flow.isComplete || document[start] === '{') return flow;
  }
  return scanBlockRoot(document, keys);
}

/** The items of a value that is a list. Returns false for any other value, and where the scan cannot be sure. */
export function scanItems(document: string, value: Span, visit: Visitor): boolean {
  const start = contentStart(document, value.start);
  if (document[start] !== '[') {
    const lines = { start: nextLine(document, value.start), end: value.end };
    return hasNoContent(document, value.start) && scanBlockList(document, lines, visit);
  }
  const end = scanFlow(document, start, visit);
  return end !== undefined && contentStart(document, end) >= value.end;
}

function scanFlowRoot(text: string, start: number, keys: readonly string[]): TopLevel {
  const values = new Map<string, ScannedValue>();
  let unknownKeys = 0;
  const end = scanFlow(text, start, (member) => {
    if (text[start] === '[') return;
    const key = keyAt(text, member.start);
    if (!key || key.isMistyped) unknownKeys++;
    if (key && keys.includes(key.name)) note(values, key.name, text, { start: key.end, end: member.end });
  });
  const isComplete = unknownKeys === 0 && end !== undefined && contentStart(text, end) === text.length;
  return { values, isComplete, isFlow: true };
}

function scanBlockRoot(text: string, keys: readonly string[]): TopLevel {
  const values = new Map<string, ScannedValue>();
  let [margin, deepest, isComplete] = [Infinity, Infinity, true];
  let open: ScannedKey | undefined;
  const close = (end: number): void => {
    if (open && keys.includes(open.name)) note(values, open.name, text, { start: open.end, end });
  };
  for (let line = 0; line < text.length; line = nextLineWithin(deepest, text, line)) {
    const content = skip(SPACES, text, line);
    const column = content - line;
    if (column > deepest || hasNoContent(text, line === 0 ? skip(MARKER, text, content) : content)) continue;
    const key = keyAt(text, content);
    const isKnown = key !== undefined || isDash(text, content);
    if (!isKnown || key?.isMistyped || (margin < Infinity && column !== margin)) isComplete = false;
    if (!isKnown) continue;
    margin = Math.min(margin, column);
    // Below a finished value, a key that has slipped by one column is still meant for the top level.
    deepest = key && !matchAt(VALUE_BELOW, text, key.end) ? margin + 1 : margin;
    if (!key) continue;
    close(line);
    open = key;
  }
  close(text.length);
  return { values, isComplete, isFlow: false };
}

/** Most documents start at the margin, and one search then passes over all their nested lines. */
function nextLineWithin(deepest: number, text: string, line: number): number {
  if (deepest > 0) return nextLine(text, line);
  const end = skip(UNINDENTED_LINE, text, line);
  return end > line ? end : text.length;
}

function keyAt(text: string, at: number): ScannedKey | undefined {
  const quoted = matchAt(QUOTED_KEY, text, at);
  if (quoted) return { name: quoted[1] ?? quoted[2] ?? '', end: at + quoted[0].length, isMistyped: false };
  const [whole, strayQuote, name = '', afterColon] = matchAt(PLAIN_KEY, text, at) ?? [];
  return whole ? { name, end: at + whole.length, isMistyped: strayQuote !== '' || afterColon !== '' } : undefined;
}

function note(values: Map<string, ScannedValue>, key: string, text: string, value: Span): void {
  values.set(key, { ...value, word: values.has(key) ? '' : (matchAt(WORD, text, value.start)?.[1] ?? '') });
}

/** Past blank lines and comments. */
function contentStart(text: string, from: number): number {
  let at = skip(WHITESPACE, text, from);
  while (text[at] === '#') at = skip(WHITESPACE, text, nextLine(text, at));
  return at;
}
