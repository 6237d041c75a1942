// Adds and moves the items of a top-level list. All other text stays as it is.
import { detectLineBreak, getColumn, lineEnd, lineStart } from '../lines';
import { parse } from '../parse/parse';
import { getEntry, getEntryEnd, type CollectionNode, type Entry, type Span } from '../tree';
import { detectStyle, formatBlockLines, formatFlowEntries, formatScalar, type DraftMap, type YamlStyle } from './draft';

type ListItem = DraftMap | string;

/** Inserts an item into the list under `key`, styled like its first item. The document must be a map or be empty. */
export function insertListItem(text: string, key: string, index: number, item: DraftMap): string {
  return insertListItems(text, key, index, [item]);
}

export function insertListItems(text: string, key: string, index: number, items: readonly ListItem[]): string {
  if (items[0] === undefined) return text;
  const { root } = parse(text);
  const style = detectStyle(text, root);
  const list = getEntry(root, key)?.value;
  if (list?.kind !== 'list' || !list.last) {
    const withFirst = insertFirstItem(text, root?.kind === 'map' ? root : undefined, key, items[0], style);
    return insertListItems(withFirst, key, Infinity, items.slice(1));
  }
  const first = getEntry(list, 0)?.value ?? list;
  const padding = text[first.start + 1] === ' ' ? ' ' : '';
  const formattedItems = items.map((item) => {
    const isBlock = !list.flow && (hasMultilineString(item) || (first.kind === 'map' && !first.flow));
    const lines = isBlock ? formatAsBlock(item, style) : [formatAsFlow(item, style, padding)];
    return list.flow ? lines.join('') : formatBlockItem(lines, ' '.repeat(getColumn(text, list.start)), style);
  });
  return insertAmong(text, listItemSpans(text, list), list.flow, index, formattedItems);
}

/** Returns the text with an item moved to an earlier index, along with the comments above and beside it. */
export function moveListItemUp(text: string, key: string, from: number, to: number): string {
  const list = getEntry(parse(text).root, key)?.value;
  if (list?.kind !== 'list' || to >= from) return text;
  const spans = listItemSpans(text, list);
  const [previous, moved] = [spans[from - 1], spans[from]];
  if (!previous || !moved) return text;
  const between = text.slice(previous.end, moved.start);
  const start = between.includes('#') ? moved.start : previous.end;
  const textWithoutItem = text.slice(0, start) + text.slice(moved.end);
  return insertAmong(textWithoutItem, spans, list.flow, to, [text.slice(moved.start, moved.end)]);
}

/** A multi-line string is readable only in block style. */
function hasMultilineString(item: ListItem): boolean {
  return (
    typeof item !== 'string' && [...item.values()].some((value) => typeof value === 'string' && value.includes('\n'))
  );
}

/** Inserts formatted items at an index among the spans of a list's existing items. */
function insertAmong(text: string, spans: Span[], isFlow: boolean, index: number, items: string[]): string {
  const lineBreak = detectLineBreak(text);
  const start = spans[0]?.start ?? 0;
  const linePrefix = text.slice(lineStart(text, start), start);
  const separator = isFlow ? `,${linePrefix.trim() === '' ? lineBreak + linePrefix : ' '}` : lineBreak;
  const [item, next] = [items.join(separator), spans[index]];
  const at = next?.start ?? spans.at(-1)?.end ?? 0;
  return text.slice(0, at) + (next ? item + separator : separator + item) + text.slice(at);
}

/** Returns the span of each item. In a block list, a span covers whole lines and the comments directly above them. */
function listItemSpans(text: string, list: CollectionNode): Span[] {
  let searchFrom = lineStart(text, list.start);
  return [...list.entries.values()].map((entry) => {
    const { start } = entry.alias ?? entry.value;
    if (list.flow) return { start, end: getEntryEnd(entry) };
    const dash = searchFrom + text.slice(searchFrom).search(/^[ \t]*-/m);
    searchFrom = lineEnd(text, findContentEnd(entry));
    return { start: extendOverComments(text, dash), end: searchFrom };
  });
}

/** Returns the end of an entry's content. A block map's span may also include the line break and comments after it. */
function findContentEnd(entry: Entry): number {
  const { alias, value } = entry;
  return !alias && value.kind !== 'scalar' && !value.flow && value.last
    ? findContentEnd(value.last)
    : getEntryEnd(entry);
}

function extendOverComments(text: string, start: number): number {
  const above = lineStart(text, Math.max(0, start - 1));
  return text.slice(above, start).trimStart().startsWith('#') ? extendOverComments(text, above) : start;
}

/** Inserts an item into a list that is empty, null or absent. */
function insertFirstItem(
  text: string,
  root: CollectionNode | undefined,
  key: string,
  item: ListItem,
  style: YamlStyle,
): string {
  const entry = getEntry(root, key);
  const replace = (start: number, end: number, added: string): string => text.slice(0, start) + added + text.slice(end);
  const inFlow = formatAsFlow(item, style, ' ');
  if (entry?.value.kind === 'list' && (root?.flow || !hasMultilineString(item)))
    return replace(entry.value.start + 1, entry.value.start + 1, inFlow);
  if (root?.flow) {
    if (entry) return replace(entry.end, getEntryEnd(entry), `: [${inFlow}]`);
    const added = `${style.json ? `"${key}"` : key}: [${inFlow}]${root.last ? ',' : ''}`;
    return replace(root.start + 1, root.start + 1, added);
  }
  const margin = /^[ \t]*(?=- )/m.exec(text)?.[0] ?? style.indent;
  const lines = style.lineBreak + formatBlockItem(formatAsBlock(item, style), margin, style);
  if (entry) {
    // A value that is not a list, such as ~, is removed.
    const { start, end } = entry.value;
    const colon = text.indexOf(':', entry.end) + 1;
    const keptFrom = end > start ? end : colon;
    return replace(colon, lineEnd(text, keptFrom), text.slice(keptFrom, lineEnd(text, keptFrom)) + lines);
  }
  const end = /^\.\.\.\s*$/m.exec(text)?.index ?? text.length;
  const startsLine = /^\uFEFF?$|\n$/.test(text.slice(0, end));
  return replace(end, end, `${startsLine ? '' : style.lineBreak}${key}:${lines}${style.lineBreak}`);
}

function formatAsBlock(item: ListItem, style: YamlStyle): string[] {
  return typeof item === 'string' ? [formatScalar(item, style.quote)] : formatBlockLines(item, style);
}

function formatAsFlow(item: ListItem, style: YamlStyle, padding: string): string {
  return typeof item === 'string'
    ? formatScalar(item, style.quote)
    : `{${padding}${formatFlowEntries(item, style)}${padding}}`;
}

function formatBlockItem(lines: readonly string[], margin: string, { lineBreak }: YamlStyle): string {
  return `${margin}- ${lines.join(`${lineBreak}${margin}  `)}`;
}
