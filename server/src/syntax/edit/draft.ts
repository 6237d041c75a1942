// A draft is YAML that has yet to be written. This file formats drafts in the style of an existing document.
import { detectLineBreak, getColumn, lineStart } from '../lines';
import { isTypedWhenPlain } from '../parse/scalars';
import { getEntry, listEntriesOnPath, type CollectionNode, type Key, type TreeNode } from '../tree';

/** An entry cut from elsewhere in the document: its lines, without their common indentation. */
export interface MovedEntry {
  readonly lines: readonly string[];
}

/** Text that is already YAML, such as a copied scalar. */
export interface Verbatim {
  readonly yaml: string;
}

/** A draft map whose keys are indexes is written as a list. */
export type DraftMap = Map<Key, Draft>;
export type Draft = string | number | Verbatim | MovedEntry | DraftMap;

export interface YamlStyle {
  readonly lineBreak: string;
  readonly indent: string;
  readonly json: boolean;
  /** The quote to put around a new string, or ''. */
  readonly quote: string;
}

const ONE_LINE: YamlStyle = { lineBreak: '', indent: '', json: false, quote: '' };
/** A new quantity is quoted like the document's first quantity that has a unit. */
const QUOTE_OF_QUANTITY = /\b(?:cpu|memory)["']?:[ \t]*(["']?)[\d.]+[a-zA-Z]/;

/** Returns the style around a field. JSON may be the whole document, or only a part, such as an inline patch. */
export function detectStyle(text: string, root?: TreeNode, path: readonly Key[] = []): YamlStyle {
  const lineBreak = detectLineBreak(text);
  if (!root) return { lineBreak, indent: '  ', json: false, quote: '' };
  const enclosingNodes = [root, ...listEntriesOnPath(root, path).map(({ value }) => value)];
  const outermostFlow = enclosingNodes.find((node) => node.kind !== 'scalar' && node.flow);
  // A flow collection with no quote in it, such as `{}`, is treated as YAML.
  if (outermostFlow && text.slice(outermostFlow.start, outermostFlow.end).includes('"') && isJson(text, outermostFlow))
    return { lineBreak, indent: detectJsonIndent(text, outermostFlow), json: true, quote: '"' };
  const quote = QUOTE_OF_QUANTITY.exec(text)?.[1] ?? '';
  return { lineBreak, indent: detectBlockIndent(text, root), json: false, quote };
}

function isJson(text: string, node: TreeNode): boolean {
  if (node.kind === 'scalar') return node.style === 'double' || node.placeholder || isTypedWhenPlain(node.text);
  return [...node.entries.values()].every(
    ({ start, value }) => (node.kind === 'list' || text[start] === '"') && isJson(text, value),
  );
}

function detectJsonIndent(text: string, root: TreeNode): string {
  // An item of a List is indented as a whole, by the indentation of its closing brace.
  const margin = /^[ \t]*(?=[\]}]$)/.exec(text.slice(lineStart(text, root.end - 1), root.end))?.[0] ?? '';
  return /\n([ \t]+)/.exec(text.slice(root.start))?.[1]?.slice(margin.length) || '  ';
}

function detectBlockIndent(text: string, root: TreeNode): string {
  const map = root.kind === 'list' ? getEntry(root, 0)?.value : root;
  const nested =
    map?.kind === 'map'
      ? [...map.entries.values()].find(({ value, alias }) => value.kind === 'map' && !value.flow && !alias)
      : undefined;
  return ' '.repeat(Math.max(1, nested ? getColumn(text, nested.value.start) - getColumn(text, nested.start) : 2));
}

export function formatScalar(value: string | number, quote: string): string {
  if (typeof value === 'number') return String(value);
  const isSimple = /^[\w./+-]+$/.test(value);
  if (!isSimple) return JSON.stringify(value);
  // A number may stay unquoted only if YAML reads it back unchanged.
  const roundTrips = !isTypedWhenPlain(value) || String(Number(value)) === value;
  const quoteMark = quote || (roundTrips ? '' : '"');
  return `${quoteMark}${value}${quoteMark}`;
}

function formatKey(key: Key, { json }: YamlStyle): string {
  return key === '<<' ? key : formatScalar(String(key), json ? '"' : '');
}

export function formatLeaf(value: string | number | Verbatim, quote: string): string {
  return typeof value === 'object' ? value.yaml : formatScalar(value, quote);
}

export function formatBlockLines(entries: DraftMap, style: YamlStyle): string[] {
  return [...entries].flatMap(([key, value]) => {
    if (isMoved(value)) return value.lines;
    if (typeof key === 'number' && value instanceof Map)
      return formatBlockLines(value, style).map((line, index) => `${index === 0 ? '- ' : '  '}${line}`);
    if (typeof key === 'number' && !(value instanceof Map)) return [`- ${formatLeaf(value, style.quote)}`];
    if (typeof value === 'string' && value.includes('\n'))
      return [`${formatKey(key, style)}: |-`, ...value.split('\n').map((line) => style.indent + line)];
    if (!(value instanceof Map)) return [`${formatKey(key, style)}: ${formatLeaf(value, style.quote)}`];
    if (value.size === 0) return [`${formatKey(key, style)}: {}`];
    return [`${formatKey(key, style)}:`, ...formatBlockLines(value, style).map((line) => line && style.indent + line)];
  });
}

/** Formats the entries of a flow collection. With `margin`, each gets a line of its own, as in pretty-printed JSON. */
export function formatFlowEntries(entries: DraftMap, style: YamlStyle, margin?: string): string {
  const items = [...entries].map(([key, value]) =>
    isMoved(value)
      ? value.lines.join(style.lineBreak + (margin ?? style.indent))
      : `${typeof key === 'number' ? '' : `${formatKey(key, style)}: `}${formatFlowValue(value, style, margin)}`,
  );
  return items.join(margin === undefined ? ', ' : `,${style.lineBreak}${margin}`);
}

export function formatFlowValue(value: Exclude<Draft, MovedEntry>, style: YamlStyle, margin?: string): string {
  if (!(value instanceof Map)) return formatLeaf(value, style.quote);
  const [open, close] = value.has(0) ? ['[', ']'] : ['{', '}'];
  if (margin === undefined) return `${open}${formatFlowEntries(value, style)}${close}`;
  const innerMargin = margin + style.indent;
  return `${open}${style.lineBreak}${innerMargin}${formatFlowEntries(value, style, innerMargin)}${style.lineBreak}${margin}${close}`;
}

export function isMoved(value: Draft): value is MovedEntry {
  return typeof value === 'object' && 'lines' in value;
}

/** Returns a copy of a value that has no alias or anchor in it, and can be written anywhere in the document. */
export function copyNode(text: string, node: TreeNode): Verbatim | DraftMap {
  if (node.kind === 'map') return copyMap(text, node);
  if (node.kind !== 'scalar') {
    const items = [...node.entries.values()].map(({ value }) => formatFlowValue(copyNode(text, value), ONE_LINE));
    return { yaml: `[${items.join(', ')}]` };
  }
  const written = text.slice(node.start, node.end);
  // In a flow collection, a comma or bracket would end a plain scalar.
  const isPortable = node.style === 'plain' ? node.placeholder || !/[,[\]{}]/.test(written) : node.style !== 'block';
  return { yaml: isPortable && !node.tag && !written.includes('\n') ? written || 'null' : JSON.stringify(node.text) };
}

export function copyMap(text: string, { entries }: CollectionNode): DraftMap {
  return new Map([...entries].map(([key, { value }]) => [key, copyNode(text, value)]));
}
