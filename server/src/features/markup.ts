// Hovers and reports are built as data, so that no text of the user's can become a link or markup.
import type { Location } from '../analysis/results';
import { redact } from '../base/redact';
import { toSparkline, toSvg, type Chart } from './chart';

interface Styled {
  readonly text: string;
  readonly style?: 'code' | 'strong' | 'emphasis';
  readonly to?: Location | undefined;
}

export type Inline = string | Styled;
export type Line = readonly Inline[];
export type Block =
  Line | { readonly heading: string } | { readonly list: readonly Line[] } | Table | { readonly chart: Chart };

/** The first row is the head. Figures, from the column `figuresFrom` up to `figuresTo`, are aligned to the right. */
interface Table {
  readonly table: readonly (readonly Line[])[];
  readonly figuresFrom?: number;
  readonly figuresTo?: number;
}

const LONGEST_NAME = 260;

export function line(parts: TemplateStringsArray, ...values: (Inline | Line | number)[]): Line {
  return parts.flatMap((part, index) => {
    const value = values[index] ?? [];
    return [part, ...[typeof value === 'number' ? String(value) : value].flat()];
  });
}

/** For a sentence that may be longer than any name, and must not be cut off like one. */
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

export function joined(lines: readonly (Line | Inline)[], separator: string): Line {
  return lines.flatMap((one, index) => [...(index > 0 ? [separator] : []), ...[one].flat()]);
}

/** Control characters could move a terminal's cursor, and direction marks could reorder a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu, (character) =>
    /\s/.test(character) ? ' ' : '\uFFFD',
  );
}

function isFigure({ figuresFrom = Infinity, figuresTo = Infinity }: Table, column: number): boolean {
  return figuresFrom <= column && column < figuresTo;
}

function shortened(text: string): string {
  // A credential may no longer be recognizable once the text is cut off or escaped.
  const whole = redact(text);
  return printable(whole.length > LONGEST_NAME ? `${whole.slice(0, LONGEST_NAME)}…` : whole);
}

function escaped(text: string): string {
  // A zero-width space is the only thing that stops every renderer from linking a bare address, or GitHub a #1 or an :emoji:.
  return shortened(text)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/:(?=\/\/|[\w+-]+:)|www(?=\.)|@|#(?=\d)/gi, '$&\u200B');
}

export interface MarkdownOptions {
  readonly urlOf?: (location: Location) => string;
  /** For a renderer that leaves no room between columns, as VS Code's hovers do. */
  readonly padsColumns?: boolean;
  /** For a renderer that shows `data:` images. */
  readonly drawsCharts?: boolean;
  readonly headingLevel?: number;
}

const MARKS = { strong: '**', emphasis: '*', code: '', none: '' };

export function toMarkdown(
  blocks: readonly Block[],
  { urlOf, padsColumns, drawsCharts, headingLevel = 2 }: MarkdownOptions = {},
): string {
  const inline = (part: Inline, inTable: boolean): string => {
    if (typeof part === 'string') return escaped(part);
    const { text, style = 'none', to } = part;
    const isCode = style === 'code' && text.trim() !== '' && !text.includes('`') && !(inTable && /[|\\]/.test(text));
    const styled = isCode ? `\`${shortened(text)}\`` : text && MARKS[style] + escaped(text) + MARKS[style];
    return to && urlOf ? `[${styled}](${urlOf(to)})` : styled;
  };
  const text = (parts: Line, inTable = false): string => parts.map((part) => inline(part, inTable)).join('');
  // A name at the start of a line could make it a heading, a list or a block of code.
  const paragraph = (parts: Line): string =>
    text(parts)
      .trimStart()
      .replace(/^(\d*)([#+.)=-])(?=[ #=-]|$)/, '$1\\$2');
  const render = (block: Block): string => {
    if ('heading' in block) return `${'#'.repeat(headingLevel)} ${escaped(block.heading)}`;
    if ('list' in block) return block.list.map((item) => `- ${paragraph(item)}`).join('\n');
    if ('chart' in block) {
      const sparkline = escaped(toSparkline(block.chart));
      return drawsCharts ? `![${sparkline}](data:image/svg+xml;base64,${btoa(toSvg(block.chart))})` : sparkline;
    }
    if (!('table' in block)) return paragraph(block);
    const padded = (cell: string, column: number): string =>
      padsColumns && column > 0 && cell ? `&emsp;${cell}` : cell;
    const [head = [], ...rows] = block.table.map((row) => row.map((cell) => text(cell, true)).map(padded));
    const rule = head.map((_, column) => (isFigure(block, column) ? '--:' : ':--'));
    return [head, rule, ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  };
  return blocks.map(render).filter(Boolean).join('\n\n');
}

export function toPlainText(blocks: readonly Block[]): string {
  const inline = (part: Inline): string => (typeof part === 'string' ? part : part.text);
  const text = (parts: Line): string => parts.map((part) => shortened(inline(part))).join('');
  const render = (block: Block): string => {
    if ('heading' in block) return `== ${shortened(block.heading)} ==`;
    if ('list' in block) return block.list.map((item) => `- ${text(item)}`).join('\n');
    if ('chart' in block) return toSparkline(block.chart);
    if (!('table' in block)) return text(block);
    const rows = block.table.map((row) => row.map(text));
    const widths = (rows[0] ?? []).map((_, column) =>
      rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
    );
    return rows
      .map((row) =>
        row
          .map((cell, column) => cell[isFigure(block, column) ? 'padStart' : 'padEnd'](widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
      )
      .join('\n');
  };
  return blocks.map(render).filter(Boolean).join('\n\n');
}
