// Adds and moves the items of a top-level list. All other text stays as it is.
import { columnOf, lineBreakOf, lineEnd, lineStart } from '../lines';
import { parse } from '../parse/parse';
import { endOf, entryOf, type CollectionNode, type Entry, type Span } from '../tree';
import { applySplices } from './changes';
import { blockLines, flowEntries, styleOf, type DraftMap, type Style } from './draft';

/** The text must be a map or have no content. The item is written like the list's first. */
export function withItemAt(text: string, key: string, index: number, item: DraftMap): string {
  return withItemsAt(text, key, index, [item]);
}

export function withItemsAt(text: string, key: string, index: number, items: readonly DraftMap[]): string {
  if (!items[0]) return text;
  const { root } = parse(text);
  const style = root ? styleOf(text, root) : { lineBreak: lineBreakOf(text), indent: '  ', json: false, quote: '' };
  const list = entryOf(root, key)?.value;
  if (list?.kind !== 'list' || !list.last) {
    const withFirst = withFirstItem(text, root?.kind === 'map' ? root : undefined, key, items[0], style);
    return withItemsAt(withFirst, key, Infinity, items.slice(1));
  }
  const first = entryOf(list, 0)?.value ?? list;
  const padding = text[first.start + 1] === ' ' ? ' ' : '';
  const written = items.map((item) => {
    const isBlock = !list.flow && (hasLongText(item) || (first.kind === 'map' && !first.flow));
    const lines = isBlock ? blockLines(item, style) : [`{${padding}${flowEntries(item, style)}${padding}}`];
    return list.flow ? lines.join('') : blockItem(lines, ' '.repeat(columnOf(text, list.start)), style);
  });
  return inserted(text, list, index, written);
}

/** Moves an item towards the start, with the comments above it and beside it. */
export function withItemMovedUp(text: string, key: string, from: number, to: number): string {
  const list = entryOf(parse(text).root, key)?.value;
  if (list?.kind !== 'list' || to >= from) return text;
  const spans = spansOf(text, list);
  const [previous, own] = [spans[from - 1], spans[from]];
  if (!previous || !own) return text;
  const between = text.slice(previous.end, own.start);
  const start = between.includes('#') ? own.start : previous.end;
  return inserted(text.slice(0, start) + text.slice(own.end), list, to, [text.slice(own.start, own.end)], spans);
}

/** Text of several lines is readable only in block style. */
function hasLongText(item: DraftMap): boolean {
  return [...item.values()].some((value) => typeof value === 'string' && value.includes('\n'));
}

function inserted(
  text: string,
  list: CollectionNode,
  index: number,
  items: readonly string[],
  spans = spansOf(text, list),
): string {
  const lineBreak = lineBreakOf(text);
  const start = spans[0]?.start ?? 0;
  const before = text.slice(lineStart(text, start), start);
  const gap = list.flow ? `,${before.trim() === '' ? lineBreak + before : ' '}` : lineBreak;
  const [item, next] = [items.join(gap), spans[index]];
  const at = next?.start ?? spans.at(-1)?.end ?? 0;
  return applySplices(text, [{ start: at, end: at, text: next ? item + gap : gap + item }]);
}

/** An item of a block list takes whole lines, with the comments directly above it. */
function spansOf(text: string, list: CollectionNode): Span[] {
  let searched = lineStart(text, list.start);
  return [...list.entries.values()].map((entry) => {
    const { start } = entry.alias ?? entry.value;
    if (list.flow) return { start, end: endOf(entry) };
    const dash = searched + text.slice(searched).search(/^[ \t]*-/m);
    searched = lineEnd(text, lastWritten(entry));
    return { start: aboveComments(text, dash), end: searched };
  });
}

/** The span of a block map may take in the line break and the comments after it. */
function lastWritten(entry: Entry): number {
  const { alias, value } = entry;
  return !alias && value.kind !== 'scalar' && !value.flow && value.last ? lastWritten(value.last) : endOf(entry);
}

function aboveComments(text: string, start: number): number {
  const above = lineStart(text, Math.max(0, start - 1));
  return text.slice(above, start).trimStart().startsWith('#') ? aboveComments(text, above) : start;
}

function withFirstItem(
  text: string,
  root: CollectionNode | undefined,
  key: string,
  item: DraftMap,
  style: Style,
): string {
  const entry = entryOf(root, key);
  const put = (start: number, end: number, added: string): string => applySplices(text, [{ start, end, text: added }]);
  const inFlow = `{ ${flowEntries(item, style)} }`;
  if (entry?.value.kind === 'list' && (root?.flow || !hasLongText(item)))
    return put(entry.value.start + 1, entry.value.start + 1, inFlow);
  if (root?.flow) {
    if (entry) return put(entry.end, endOf(entry), `: [${inFlow}]`);
    return put(root.start + 1, root.start + 1, `${style.json ? `"${key}"` : key}: [${inFlow}]${root.last ? ',' : ''}`);
  }
  const margin = /^[ \t]*(?=- )/m.exec(text)?.[0] ?? style.indent;
  const lines = style.lineBreak + blockItem(blockLines(item, style), margin, style);
  if (entry) {
    // What stands for no list, such as ~, goes.
    const { start, end } = entry.value;
    const colon = text.indexOf(':', entry.end) + 1;
    const rest = end > start ? end : colon;
    return put(colon, lineEnd(text, rest), text.slice(rest, lineEnd(text, rest)) + lines);
  }
  const end = /^\.\.\.\s*$/m.exec(text)?.index ?? text.length;
  const startsLine = /^\uFEFF?$|\n$/.test(text.slice(0, end));
  return put(end, end, `${startsLine ? '' : style.lineBreak}${key}:${lines}${style.lineBreak}`);
}

function blockItem(lines: readonly string[], margin: string, { lineBreak }: Style): string {
  return `${margin}- ${lines.join(`${lineBreak}${margin}  `)}`;
}
