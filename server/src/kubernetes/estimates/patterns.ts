/** `a|b` matches either text, and a final `*` any suffix. A leading `!` negates, so `!*` matches an absent field. */
export type Pattern = string;

/** Whether any of a field's values matches the pattern. An absent field has no values. */
export function matchesValues(pattern: Pattern, values: readonly string[]): boolean {
  if (pattern.startsWith('!')) return !matchesValues(pattern.slice(1), values);
  if (values.length === 0) return false;
  return pattern
    .split('|')
    .some((text) =>
      values.some((value) => (text.endsWith('*') ? value.startsWith(text.slice(0, -1)) : value === text)),
    );
}

/** The spellings that Go's `strconv.ParseBool` accepts. */
export const TRUE_PATTERN: Pattern = 'true|True|TRUE|t|T|1';
export const FALSE_PATTERN: Pattern = 'false|False|FALSE|f|F|0';
