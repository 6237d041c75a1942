// Hovers and reports are built as data and escaped here, so that text from the user's files never becomes markup.
import type { Location } from '../analysis/results';
import { redact } from '../base/redact';
import { layOutTable, wrapText } from './text-layout';

interface Styled {
  readonly text: string;
  readonly style?: 'code' | 'strong' | 'emphasis';
  readonly to?: Location | undefined;
}

export type Inline = string | Styled;
export type Line = readonly Inline[];
export type Block =
  Line | { readonly heading: string } | { readonly list: readonly Line[] } | Table | { readonly chart: Chart };

/** The first row is the header. Columns from `figuresFrom` to just before `figuresTo` are aligned to the right. */
export interface Table {
  readonly table: readonly (readonly Line[])[];
  readonly figuresFrom?: number;
  readonly figuresTo?: number;
  /** In plain text of a limited width, the last columns wrap or move below their row. Otherwise a row is one line. */
  readonly wraps?: boolean;
}
/** A small bar chart with reference lines. It contains no text from the user's files, so it is drawn unescaped. */
export interface Chart {
  /** A bar is undefined if there is no value for it. */
  readonly bars: readonly (number | undefined)[];
  readonly levels: readonly { readonly value: number; readonly label: string; readonly isCeiling: boolean }[];
  readonly caption: string;
}

const MAX_PART_LENGTH = 260;

/** A template tag that builds a line from text, styled parts and other lines. */
export function line(parts: TemplateStringsArray, ...values: (Inline | Line | number)[]): Line {
  return parts.flatMap((part, index) => {
    const value = values[index] ?? [];
    return [part, ...[typeof value === 'number' ? String(value) : value].flat()];
  });
}

/** Splits a sentence into words, because each part of a line is cut off at `MAX_PART_LENGTH`. */
export function words(text: string): Line {
  return text.split(/(?<= )/);
}

export function code(text: string): Inline {
  return { text, style: 'code' };
}

export function strong(text: string): Inline {
  return { text, style: 'strong' };
}

export function emphasis(text: string, to?: Location): Inline {
  return { text, style: 'emphasis', to };
}

export function link(text: string, to: Location | undefined): Inline {
  return { text, to };
}

export function buildTextTable(rows: readonly (readonly string[])[]): Table {
  return { table: rows.map((row) => row.map((cell) => [cell])) };
}

/** Builds a list of at most `maxItems` items, followed by the number of the rest. Returns no block for no items. */
export function buildList(items: readonly Line[], maxItems = Infinity): Block[] {
  const omittedNote = items.length > maxItems ? [[`${items.length - maxItems} more.`]] : [];
  return items.length > 0 ? [{ list: [...items.slice(0, maxItems), ...omittedNote] }] : [];
}

export function joinLines(lines: readonly (Line | Inline)[], separator: string): Line {
  return lines.flatMap((part, index) => [...(index > 0 ? [separator] : []), ...[part].flat()]);
}

/** Replaces control characters, which can move a terminal's cursor, and direction marks, which can reorder a line. */
export function toPrintable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu, (character) =>
    /\s/.test(character) ? ' ' : '\uFFFD',
  );
}

function isFigure({ figuresFrom = Infinity, figuresTo = Infinity }: Table, column: number): boolean {
  return figuresFrom <= column && column < figuresTo;
}

function sanitize(text: string): string {
  // Redaction comes first, because a credential may not be recognizable once the text is cut off or escaped.
  const redacted = redact(text);
  return toPrintable(redacted.length > MAX_PART_LENGTH ? `${redacted.slice(0, MAX_PART_LENGTH)}…` : redacted);
}

function escapeMarkdown(text: string): string {
  // Only a zero-width space stops Markdown renderers from linking a bare URL, and GitHub from expanding #1 or :tada:.
  return sanitize(text)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/:(?=\/\/|[\w+-]+:)|www(?=\.)|@|#(?=\d)/gi, '$&\u200B');
}

export interface MarkdownOptions {
  readonly urlOf?: (location: Location) => string;
  /** Pads the cells, for a viewer that leaves no space between columns, as in VS Code's hovers. */
  readonly padsColumns?: boolean;
  /** Draws charts as images, for a viewer that shows `data:` URLs. */
  readonly drawsCharts?: boolean;
  readonly headingLevel?: number;
}

const MARKS = { strong: '**', emphasis: '*', code: '', none: '' };

export function toMarkdown(
  blocks: readonly Block[],
  { urlOf, padsColumns, drawsCharts, headingLevel = 2 }: MarkdownOptions = {},
): string {
  const printInline = (part: Inline, inTable: boolean): string => {
    if (typeof part === 'string') return escapeMarkdown(part);
    const { text, style = 'none', to } = part;
    const isCode = style === 'code' && text.trim() !== '' && !text.includes('`') && !(inTable && /[|\\]/.test(text));
    const styled = isCode ? `\`${sanitize(text)}\`` : text && MARKS[style] + escapeMarkdown(text) + MARKS[style];
    return to && urlOf ? `[${styled}](${urlOf(to)})` : styled;
  };
  const printLine = (parts: Line, inTable = false): string => parts.map((part) => printInline(part, inTable)).join('');
  // A name at the start of a line could turn it into a heading, a list or a code block.
  const printParagraph = (parts: Line): string =>
    printLine(parts)
      .trimStart()
      .replace(/^(\d*)([#+.)=-])(?=[ #=-]|$)/, '$1\\$2');
  const printBlock = (block: Block): string => {
    if ('heading' in block) return `${'#'.repeat(headingLevel)} ${escapeMarkdown(block.heading)}`;
    if ('list' in block) return block.list.map((item) => `- ${printParagraph(item)}`).join('\n');
    if ('chart' in block) {
      const sparkline = escapeMarkdown(toSparkline(block.chart));
      return drawsCharts ? `![${sparkline}](data:image/svg+xml;base64,${btoa(toSvg(block.chart))})` : sparkline;
    }
    if (!('table' in block)) return printParagraph(block);
    const pad = (cell: string, column: number): string => (padsColumns && column > 0 && cell ? `&emsp;${cell}` : cell);
    const [head = [], ...rows] = block.table.map((row) => row.map((cell) => printLine(cell, true)).map(pad));
    const alignments = head.map((_, column) => (isFigure(block, column) ? '--:' : ':--'));
    return [head, alignments, ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  };
  return blocks.map(printBlock).filter(Boolean).join('\n\n');
}

export function toPlainText(blocks: readonly Block[], width = Infinity): string {
  const printInline = (part: Inline): string => (typeof part === 'string' ? part : part.text);
  const printLine = (parts: Line): string => parts.map((part) => sanitize(printInline(part))).join('');
  const printBlock = (block: Block): string => {
    if ('heading' in block) return `== ${sanitize(block.heading)} ==`;
    if ('list' in block)
      return block.list.map((item) => `- ${wrapText(printLine(item), width - 2).join('\n  ')}`).join('\n');
    if ('chart' in block) return toSparkline(block.chart);
    if (!('table' in block)) return wrapText(printLine(block), width).join('\n');
    const rows = block.table.map((row) => row.map(printLine));
    return layOutTable(rows, (column) => isFigure(block, column), block.wraps ? width : Infinity);
  };
  return blocks.map(printBlock).filter(Boolean).join('\n\n');
}

const [WIDTH, HEIGHT, PLOT_WIDTH, TOP, BASE] = [380, 64, 210, 6, 60];
const LINE_HEIGHT = 12;
/** An image cannot follow the editor's theme, so these colours suit both light and dark backgrounds. */
const COLOURS = { bar: '#3794ff', level: '#8b8b8b', ceiling: '#e5534b' };
const BLOCKS = '▁▂▃▄▅▆▇█';

function findMaximum({ bars, levels }: Chart): number {
  return Math.max(Number.MIN_VALUE, ...bars.map((bar) => bar ?? 0), ...levels.map(({ value }) => value));
}

export function toSvg(chart: Chart): string {
  const maximum = findMaximum(chart);
  const toY = (value: number): number => Math.round(BASE - (value / maximum) * (BASE - TOP));
  const barSpacing = PLOT_WIDTH / chart.bars.length;
  const bars = chart.bars.flatMap((bar, index) => {
    const y = Math.min(toY(bar ?? 0), BASE - 1);
    const box = `x="${(index * barSpacing).toFixed(1)}" y="${y}" width="${(barSpacing * 0.8).toFixed(1)}" height="${BASE - y}"`;
    return bar === undefined ? [] : [`<rect ${box} fill="${COLOURS.bar}"/>`];
  });
  const levels = chart.levels.map(({ value, label, isCeiling }) => ({
    y: toY(value),
    label,
    colour: isCeiling ? COLOURS.ceiling : COLOURS.level,
  }));
  const lines = levels.map(
    ({ y, colour }) => `<path d="M0 ${y + 0.5}H${PLOT_WIDTH}" stroke="${colour}" stroke-dasharray="4 2"/>`,
  );
  // Labels keep their vertical order without overlapping, and each leaves room for those below it.
  const labels = [...levels, { y: BASE, label: chart.caption, colour: COLOURS.bar }];
  labels.sort((left, right) => left.y - right.y);
  let textY = -Infinity;
  const texts = labels.map(({ y, label, colour }, index) => {
    textY = Math.min(Math.max(y + 4, textY + LINE_HEIGHT), BASE - (labels.length - 1 - index) * LINE_HEIGHT);
    return `<text x="${PLOT_WIDTH + 6}" y="${textY}" fill="${colour}">${label}</text>`;
  });
  const frame = `xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="11"`;
  return `<svg ${frame}>${[...bars, ...lines, ...texts].join('')}</svg>`;
}

/** Returns a line such as "▂▂▃▂▂▂▂ each day's peak, against ▄ request 512Mi and █ limit 1Gi". */
function toSparkline(chart: Chart): string {
  const maximum = findMaximum(chart);
  const toBlock = (value: number | undefined): string =>
    value === undefined ? '·' : (BLOCKS[Math.round((value / maximum) * (BLOCKS.length - 1))] ?? '');
  const levels = chart.levels.map(({ value, label }) => `${toBlock(value)} ${label}`).join(' and ');
  return `${chart.bars.map(toBlock).join('')} ${chart.caption}${levels && `, against ${levels}`}`;
}

/** Escapes text for an editor's message, in which `[text](target)` would become a link. */
export function toMessageText(text: string): string {
  return toPrintable(text).replaceAll('](', '] (');
}
