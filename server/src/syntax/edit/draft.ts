// YAML that is yet to be written, and how to write it in a document's own style.
import { columnOf, lineBreakOf, lineStart } from '../lines';
import { isTypedWhenPlain } from '../parse/scalars';
import { entryOf, type Key, type TreeNode } from '../tree';

/** An entry cut from elsewhere in the document: its lines, without their common indentation. */
export interface MovedEntry {
  readonly lines: readonly string[];
}

/** Text that is already YAML, such as a copied scalar. */
export interface Verbatim {
  readonly yaml: string;
}

export type DraftMap = Map<Key, Draft>;
export type Draft = string | number | Verbatim | MovedEntry | DraftMap;

export interface Style {
  readonly lineBreak: string;
  readonly indent: string;
  readonly json: boolean;
  /** The quote to put around a new string, or ''. */
  readonly quote: string;
}

const STARTS_AS_JSON = /^[[{\s]*"[^"]*"\s*:\s*(?:["[{]|(?:null|true|false|-?\d[\d.]*)\s*[,}])/;

export function styleOf(text: string, root: TreeNode, quote = ''): Style {
  const json = root.kind !== 'scalar' && root.flow && STARTS_AS_JSON.test(text.slice(root.start, root.start + 200));
  const indent = json ? jsonIndent(text, root) : blockIndent(text, root);
  return { lineBreak: lineBreakOf(text), indent, json, quote: json ? '"' : quote };
}

function jsonIndent(text: string, root: TreeNode): string {
  // An item of a List is indented as a whole, as far as its closing brace shows.
  const margin = /^[ \t]*(?=[\]}]$)/.exec(text.slice(lineStart(text, root.end - 1), root.end))?.[0] ?? '';
  return /\n([ \t]+)/.exec(text)?.[1]?.slice(margin.length) || '  ';
}

function blockIndent(text: string, root: TreeNode): string {
  const map = root.kind === 'list' ? entryOf(root, 0)?.value : root;
  const nested =
    map?.kind === 'map'
      ? [...map.entries.values()].find(({ value, alias }) => value.kind === 'map' && !value.flow && !alias)
      : undefined;
  return ' '.repeat(Math.max(1, nested ? columnOf(text, nested.value.start) - columnOf(text, nested.start) : 2));
}

export function scalarText(value: string | number, quote: string): string {
  if (typeof value === 'number') return String(value);
  const isSimple = /^[\w./+-]+$/.test(value);
  if (!isSimple) return JSON.stringify(value);
  // A plain number is fine for a quantity only while YAML reads it back unchanged.
  const isRereadable = !isTypedWhenPlain(value) || String(Number(value)) === value;
  const mark = quote || (isRereadable ? '' : '"');
  return `${mark}${value}${mark}`;
}

function keyText(key: Key, { json }: Style): string {
  return key === '<<' ? key : scalarText(String(key), json ? '"' : '');
}

function leafText(value: string | number | Verbatim, { quote }: Style): string {
  return typeof value === 'object' ? value.yaml : scalarText(value, quote);
}

export function blockLines(entries: DraftMap, style: Style): string[] {
  return [...entries].flatMap(([key, value]) => {
    if (isMoved(value)) return value.lines;
    if (!(value instanceof Map)) return [`${keyText(key, style)}: ${leafText(value, style)}`];
    if (value.size === 0) return [`${keyText(key, style)}: {}`];
    return [`${keyText(key, style)}:`, ...blockLines(value, style).map((line) => line && style.indent + line)];
  });
}

/** With `margin`, each entry gets a line of its own, as in pretty-printed JSON. */
export function flowEntries(entries: DraftMap, style: Style, margin?: string): string {
  const items = [...entries].map(([key, value]) =>
    isMoved(value)
      ? value.lines.join(style.lineBreak + (margin ?? style.indent))
      : `${keyText(key, style)}: ${flowValue(value, style, margin)}`,
  );
  return items.join(margin === undefined ? ', ' : `,${style.lineBreak}${margin}`);
}

export function flowValue(value: Exclude<Draft, MovedEntry>, style: Style, margin?: string): string {
  if (!(value instanceof Map)) return leafText(value, style);
  if (margin === undefined) return `{${flowEntries(value, style)}}`;
  const inner = margin + style.indent;
  return `{${style.lineBreak}${inner}${flowEntries(value, style, inner)}${style.lineBreak}${margin}}`;
}

export function isMoved(value: Draft): value is MovedEntry {
  return typeof value === 'object' && 'lines' in value;
}
