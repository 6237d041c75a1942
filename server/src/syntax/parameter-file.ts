// Reads and edits a file of KEY=value lines, by the rules of `oc process --param-file`.
import type { FieldChange, Splice } from './edit/changes';
import { detectLineBreak } from './lines';
import type { ParsedDocument } from './parse/parse';
import { hasPlaceholder } from './parse/placeholders';
import { getEntry, type Entry, type Key, type ScalarNode, type Span } from './tree';

const LINE = /[^\r\n]+/g;
/** As in YAML, a colon may take the place of the equals sign. `\s` matches a byte order mark too. */
const ASSIGNMENT = /^(\s*(?:export\s+)?)([\w.-]+)(\s*[=:]\s*)(.*)/;
const COMMENTED_OUT = /^\s*#+[ \t]*(\w+)=/;
const QUOTED = /^(["'])(.*)\1$/;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r' };

/** Returns the assignments as a flat map. A later line overrides an earlier one, and any other line is skipped. */
export function parseParameterFile(text: string): ParsedDocument {
  const entries = new Map<Key, Entry>();
  const comments: Span[] = [];
  let last: Entry | undefined;
  for (const { 0: line, index: offset } of text.matchAll(LINE)) {
    const codeLength = findComment(line);
    if (codeLength < line.length) comments.push({ start: offset + codeLength, end: offset + line.length });
    const [, prefix = '', key, separator = '', value = ''] = ASSIGNMENT.exec(line.slice(0, codeLength).trimEnd()) ?? [];
    if (key === undefined) continue;
    const [start, end] = [offset + prefix.length, offset + prefix.length + key.length];
    const node = readValue(value, end + separator.length);
    last = { key, start, end, value: node, alias: undefined, merged: false, overrides: entries.get(key) };
    entries.set(key, last);
  }
  const root = { kind: 'map', flow: false, start: 0, end: text.length, entries, last } as const;
  return { root, syntaxError: undefined, directives: [], comments };
}

/** Returns the end of each line that is a commented-out assignment, by its key. */
export function findCommentedOutKeys(text: string): Map<string, number> {
  return new Map(
    [...text.matchAll(LINE)].flatMap(({ 0: line, index }) => {
      const key = COMMENTED_OUT.exec(line)?.[1];
      return key === undefined ? [] : [[key, index + line.length] as const];
    }),
  );
}

/** Returns the text edits that set or rename parameters, or undefined for any other change. */
export function spliceParameterFile(text: string, changes: readonly FieldChange[]): Splice[] | undefined {
  const { root } = parseParameterFile(text);
  const splices = new Map<string, Splice>();
  for (const change of changes) {
    const key = String(change.path[0]);
    const entry = getEntry(root, key);
    let splice: Splice | undefined;
    if (change.kind === 'rename' && entry) splice = { start: entry.start, end: entry.end, text: change.to };
    else if (change.kind === 'set') splice = setValue(text, key, String(change.value), entry);
    // Several fields may take one parameter, and must then agree on its new value.
    if (!splice || change.path.length > 1 || (splices.get(key) ?? splice).text !== splice.text) return undefined;
    splices.set(key, splice);
  }
  return [...splices.values()].sort((left, right) => left.start - right.start);
}

/** A new line goes below its commented-out version if there is one, or else at the end. */
function setValue(text: string, key: string, value: string, entry: Entry | undefined): Splice | undefined {
  if (/[#"'\\\r\n]/.test(value)) return undefined;
  if (entry) {
    const { start, end } = entry.value;
    const quote = QUOTED.exec(text.slice(start, end))?.[1] ?? '';
    return { start, end, text: quote + value + quote };
  }
  const line = `${/^\s*export\s/m.test(text) ? 'export ' : ''}${key}=${value}`;
  const offset = findCommentedOutKeys(text).get(key) ?? text.trimEnd().length;
  const lineBreak = detectLineBreak(text);
  return offset === 0
    ? { start: text.length, end: text.length, text: line + lineBreak }
    : { start: offset, end: offset, text: lineBreak + line };
}

/** Returns the offset of the first `#` outside quotes, or else the length of the line. */
function findComment(line: string): number {
  const code = /^(?:"[^"]*"|'[^']*'|[^#])*/.exec(line.slice(0, line.lastIndexOf('#') + 1))?.[0].length ?? 0;
  return line[code] === '#' ? code : line.length;
}

function readValue(written: string, start: number): ScalarNode {
  const [, quote, inner = ''] = QUOTED.exec(written) ?? [];
  const text = quote ? inner.replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter) : written;
  const style = quote === undefined ? 'plain' : quote === '"' ? 'double' : 'single';
  const placeholder = hasPlaceholder(text) || /\$\{|\{\{/.test(text);
  return { kind: 'scalar', start, end: start + written.length, text, style, tag: undefined, placeholder };
}
