// Fits plain text and tables into a width.

const GAP = '  ';
const INDENT = '    ';
const MIN_WRAPPED_WIDTH = 30;

/** Breaks a text at spaces. A word that is longer than a line is broken too. */
export function wrapText(text: string, width: number): string[] {
  if (text.length <= width) return [text];
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, 'gu'))?.map((line) => line.trimEnd()) ?? [];
}

/**
 * Aligns the columns. If the table is too wide, its last column wraps. If that leaves too little room, the text columns
 * after the figures move below their rows, so that names and figures are never broken.
 */
export function layOutTable(rows: readonly string[][], isFigure: (column: number) => boolean, width: number): string {
  const [head = []] = rows;
  const widths = head.map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0));
  const getStart = (column: number): number =>
    widths.slice(0, column).reduce((sum, item) => sum + item + GAP.length, 0);
  const fits = (column: number): boolean =>
    getStart(column) + Math.min(widths[column] ?? 0, MIN_WRAPPED_WIDTH) <= width;
  let last = head.length - 1;
  while (last > 0 && !isFigure(last) && !fits(last)) last--;
  const pad = (cell: string, column: number): string =>
    cell[isFigure(column) ? 'padStart' : 'padEnd'](widths[column] ?? 0);
  const room = isFigure(last) || last === 0 ? Infinity : width - getStart(last);
  return rows
    .flatMap((row, index) => {
      const [first = '', ...continued] = wrapText(row[last] ?? '', room);
      const moved = row.flatMap((cell, column) =>
        column > last && cell && index > 0 ? `${head[column] ?? ''}: ${cell}.` : [],
      );
      return [
        [...row.slice(0, last), first].map(pad).join(GAP).trimEnd(),
        ...continued.map((line) => ' '.repeat(getStart(last)) + line),
        ...(moved.length > 0 ? wrapText(moved.join(' '), width - INDENT.length).map((line) => INDENT + line) : []),
      ];
    })
    .join('\n');
}
