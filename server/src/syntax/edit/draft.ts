// YAML that is yet to be written, and how to write it in a document's own style.
import { columnOf, lineBreakOf, lineStart } from '../lines';
import { isTypedWhenPlain } from '../parse/scalars';
import { entriesAlong, entryOf, type CollectionNode, type Key, type TreeNode } from '../tree';

/** An entry cut from elsewhere in the document: its lines, without their common indentation. */
export interface MovedEntry {
  readonly lines: readonly string[];
}

/** Text that is already YAML, such as a copied scalar. */
export interface Verbatim {
  readonly yaml: string;
}

/** One whose keys are indexes is a list. */
export type DraftMap = Map<Key, Draft>;
export type Draft = string | number | Verbatim | MovedEntry | DraftMap;

export interface Style {
  readonly lineBreak: string;
  readonly indent: string;
  readonly json: boolean;
  /** The quote to put around a new string, or ''. */
  readonly quote: string;
}

const ONE_LINE: Style = { lineBreak: '', indent: '', json: false, quote: '' };
/** A new quantity is quoted like the first that has a unit. */
const QUOTE_OF_QUANTITY = /\b(?:cpu|memory)["']?:[ \t]*(["']?)[\d.]+[a-zA-Z]/;

/** The style around a field. JSON may be the whole document, or only a part, such as an inline patch. */
export function styleOf(text: string, root: TreeNode, path: readonly Key[] = []): Style {
  const around = [root, ...entriesAlong(root, path).map(({ value }) => value)];
  const flow = around.find((node) => node.kind !== 'scalar' && node.flow);
  // An empty map is as much YAML as JSON.
  return flow && text.slice(flow.start, flow.end).includes('"') && isJson(text, flow)
    ? { lineBreak: lineBreakOf(text), indent: jsonIndent(text, flow), json: true, quote: '"' }
    : {
        lineBreak: lineBreakOf(text),
        indent: blockIndent(text, root),
        json: false,
        quote: QUOTE_OF_QUANTITY.exec(text)?.[1] ?? '',
      };
}

function isJson(text: string, node: TreeNode): boolean {
  if (node.kind === 'scalar') return node.style === 'double' || node.placeholder || isTypedWhenPlain(node.text);
  return [...node.entries.values()].every(
    ({ start, value }) => (node.kind === 'list' || text[start] === '"') && isJson(text, value),
  );
}

function jsonIndent(text: string, root: TreeNode): string {
  // An item of a List is indented as a whole, as far as its closing brace shows.
  const margin = /^[ \t]*(?=[\]}]$)/.exec(text.slice(lineStart(text, root.end - 1), root.end))?.[0] ?? '';
  return /\n([ \t]+)/.exec(text.slice(root.start))?.[1]?.slice(margin.length) || '  ';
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

export function leafText(value: string | number | Verbatim, quote: string): string {
  return typeof value === 'object' ? value.yaml : scalarText(value, quote);
}

export function blockLines(entries: DraftMap, style: Style): string[] {
  return [...entries].flatMap(([key, value]) => {
    if (isMoved(value)) return value.lines;
    if (typeof key === 'number' && value instanceof Map)
      return blockLines(value, style).map((line, index) => `${index === 0 ? '- ' : '  '}${line}`);
    if (typeof value === 'string' && value.includes('\n'))
      return [`${keyText(key, style)}: |-`, ...value.split('\n').map((line) => style.indent + line)];
    if (!(value instanceof Map)) return [`${keyText(key, style)}: ${leafText(value, style.quote)}`];
    if (value.size === 0) return [`${keyText(key, style)}: {}`];
    return [`${keyText(key, style)}:`, ...blockLines(value, style).map((line) => line && style.indent + line)];
  });
}

/** With `margin`, each entry gets a line of its own, as in pretty-printed JSON. */
export function flowEntries(entries: DraftMap, style: Style, margin?: string): string {
  const items = [...entries].map(([key, value]) =>
    isMoved(value)
      ? value.lines.join(style.lineBreak + (margin ?? style.indent))
      : `${typeof key === 'number' ? '' : `${keyText(key, style)}: `}${flowValue(value, style, margin)}`,
  );
  return items.join(margin === undefined ? ', ' : `,${style.lineBreak}${margin}`);
}

export function flowValue(value: Exclude<Draft, MovedEntry>, style: Style, margin?: string): string {
  if (!(value instanceof Map)) return leafText(value, style.quote);
  const [open, close] = value.has(0) ? ['[', ']'] : ['{', '}'];
  if (margin === undefined) return `${open}${flowEntries(value, style)}${close}`;
  const inner = margin + style.indent;
  return `${open}${style.lineBreak}${inner}${flowEntries(value, style, inner)}${style.lineBreak}${margin}${close}`;
}

export function isMoved(value: Draft): value is MovedEntry {
  return typeof value === 'object' && 'lines' in value;
}

/** A value as it can be written anywhere else in the document, with no alias or anchor in it. */
export function copyOf(text: string, node: TreeNode): Verbatim | DraftMap {
  if (node.kind === 'map') return copyOfMap(text, node);
  if (node.kind !== 'scalar') {
    const items = [...node.entries.values()].map(({ value }) => flowValue(copyOf(text, value), ONE_LINE));
    return { yaml: `[${items.join(', ')}]` };
  }
  const written = text.slice(node.start, node.end);
  // In a flow collection, these would end a plain value.
  const isPortable = node.style === 'plain' ? node.placeholder || !/[,[\]{}]/.test(written) : node.style !== 'block';
  return { yaml: isPortable && !node.tag && !written.includes('\n') ? written || 'null' : JSON.stringify(node.text) };
}

export function copyOfMap(text: string, { entries }: CollectionNode): DraftMap {
  return new Map([...entries].map(([key, { value }]) => [key, copyOf(text, value)]));
}
