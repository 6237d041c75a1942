// Hovers and reports are built as data, so that no text of the user's can become a link or markup.
import type { Location } from '../analysis/results';

export type Inline =
  string | { readonly code: string } | { readonly strong: string } | { readonly link: string; readonly to: Location };
export type Line = readonly Inline[];
export type Block =
  | Line
  | { readonly heading: string }
  | { readonly list: readonly Line[] }
  | { readonly table: readonly (readonly Line[])[] };

const LONGEST_NAME = 260;

export function line(parts: TemplateStringsArray, ...values: (Inline | Line | number)[]): Line {
  return parts.flatMap((part, index) => {
    const value = values[index] ?? [];
    return [part, ...[typeof value === 'number' ? String(value) : value].flat()];
  });
}

export function code(text: string): Inline {
  return { code: text };
}

export function strong(text: string): Inline {
  return { strong: text };
}

export function link(text: string, to: Location | undefined): Inline {
  return to ? { link: text, to } : text;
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

function shortened(text: string): string {
  return printable(text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME)}…` : text);
}

function escaped(text: string): string {
  // A zero-width space is the only thing that stops every renderer from linking a bare address.
  return shortened(text)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/:(?=\/\/)|www(?=\.)|@/gi, '$&\u200B');
}

export function toMarkdown(blocks: readonly Block[], urlOf?: (location: Location) => string): string {
  const inline = (part: Inline, inTable: boolean): string => {
    if (typeof part === 'string') return escaped(part);
    if ('strong' in part) return `**${escaped(part.strong)}**`;
    if ('link' in part) return urlOf ? `[${escaped(part.link)}](${urlOf(part.to)})` : escaped(part.link);
    const isPlain = part.code.trim() !== '' && !part.code.includes('`') && !(inTable && /[|\\]/.test(part.code));
    return isPlain ? `\`${shortened(part.code)}\`` : escaped(part.code);
  };
  const text = (parts: Line, inTable = false): string => parts.map((part) => inline(part, inTable)).join('');
  const render = (block: Block): string => {
    if ('heading' in block) return `## ${escaped(block.heading)}`;
    if ('list' in block) return block.list.map((item) => `- ${text(item)}`).join('\n');
    if (!('table' in block)) return text(block);
    const [head = [], ...rows] = block.table.map((row) => row.map((cell) => text(cell, true)));
    return [head, head.map(() => ':--'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
  };
  return blocks.map(render).filter(Boolean).join('\n\n');
}

export function toPlainText(blocks: readonly Block[]): string {
  const inline = (part: Inline): string =>
    typeof part === 'string' ? part : 'code' in part ? part.code : 'strong' in part ? part.strong : part.link;
  const text = (parts: Line): string => parts.map((part) => shortened(inline(part))).join('');
  const render = (block: Block): string => {
    if ('heading' in block) return `== ${shortened(block.heading)} ==`;
    if ('list' in block) return block.list.map((item) => `- ${text(item)}`).join('\n');
    if (!('table' in block)) return text(block);
    const rows = block.table.map((row) => row.map(text));
    const widths = (rows[0] ?? []).map((_, column) =>
      rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
    );
    return rows
      .map((row) =>
        row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
      )
      .join('\n');
  };
  return blocks.map(render).filter(Boolean).join('\n\n');
}
