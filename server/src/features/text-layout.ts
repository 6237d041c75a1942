// Fits plain text and tables into a width.

const GAP = '  ';
const MIN_WRAPPED_WIDTH = 12;

/** Breaks a text at spaces. A word that is longer than a line is broken too. */
export function wrapText(text: string, width: number): string[] {
  if (text.length <= width) return [text];
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, 'gu'))?.map((line) => line.trimEnd()) ?? [];
}

/** Aligns the columns. If the table is too wide, its widest text columns wrap. */
export function layOutTable(rows: readonly string[][], isFigure: (column: number) => boolean, width: number): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  for (let excess = widths.reduce((sum, item) => sum + item + GAP.length, -GAP.length) - width; excess > 0; excess--) {
    const textWidths = widths.map((item, column) => (isFigure(column) ? 0 : item));
    const widest = Math.max(...textWidths);
    if (widest <= MIN_WRAPPED_WIDTH) break;
    widths[textWidths.lastIndexOf(widest)] = widest - 1;
  }
  const pad = (cell: string, column: number): string =>
    cell[isFigure(column) ? 'padStart' : 'padEnd'](widths[column] ?? 0);
  return rows
    .flatMap((row) => {
      const cells = row.map((cell, column) => wrapText(cell, widths[column] ?? Infinity));
      const height = Math.max(1, ...cells.map(({ length }) => length));
      return Array.from({ length: height }, (_, index) => cells.map((lines) => lines[index] ?? ''));
    })
    .map((row) => row.map(pad).join(GAP).trimEnd())
    .join('\n');
}
