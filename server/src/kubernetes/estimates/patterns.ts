/** `a|b` matches either text, and `*` at the end any rest. A leading `!` matches all else, and so also where there is none. */
export type Pattern = string;

/** Whether some of a field's values match. A field that is absent has none. */
export function matches(pattern: Pattern, values: readonly string[]): boolean {
  if (pattern.startsWith('!')) return !matches(pattern.slice(1), values);
  if (values.length === 0) return false;
  return pattern
    .split('|')
    .some((text) =>
      values.some((value) => (text.endsWith('*') ? value.startsWith(text.slice(0, -1)) : value === text)),
    );
}

/** As Go reads a boolean from text. */
export const TRUE: Pattern = 'true|True|TRUE|t|T|1';
export const FALSE: Pattern = 'false|False|FALSE|f|F|0';
