// Splits a Go template into its text and its actions, and rewrites the operands of an action.

/** Text that is copied to the output, or the content of an action with its trim markers. */
export type TemplatePart = { readonly text: string } | { readonly action: string };

export const LITERAL = String.raw`/\*[^]*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|${'`[^`]*`'}`;
export const NAME = String.raw`[\p{L}_][\p{L}\d_]*`;
/** Matches a literal, a number, an operand with the fields that follow it, or a character that delimits commands. */
const TOKEN = new RegExp(
  String.raw`${LITERAL}|\d[\w.]*|(?<base>\$(?:[\p{L}\d_]+)?|${NAME}|\)|(?=\.[\p{L}_]))(?<fields>(?:\.${NAME})*)|[(|]`,
  'gu',
);

/** An action that is never closed gets a part that Go rejects. */
export function splitTemplate(
  template: string,
  [open, close]: readonly [string, string] = ['{{', '}}'],
): TemplatePart[] {
  if (!template.includes(open)) return [{ text: template }];
  const parts: TemplatePart[] = [];
  const literalOrEnd = new RegExp(`${LITERAL}|(${close.replace(/./g, '[$&]')})`, 'g');
  let position = 0;
  for (let start = template.indexOf(open); start >= 0; start = template.indexOf(open, position)) {
    parts.push({ text: template.slice(position, start) });
    literalOrEnd.lastIndex = start + open.length;
    let end = literalOrEnd.exec(template);
    while (end && end[1] === undefined) end = literalOrEnd.exec(template);
    if (!end) return [...parts, { action: '(' }];
    parts.push({ action: template.slice(start + open.length, end.index) });
    position = literalOrEnd.lastIndex;
  }
  return [...parts, { text: template.slice(position) }];
}

/**
 * Returns the replacement of a function, a variable or the dot (an empty `base`), with the fields that follow it. `end`
 * is added at the end of the operand's command. `rest` is the text of the action after the operand.
 */
export type OperandRewriter = (base: string, fields: string[], rest: string) => string | { start: string; end: string };

export function rewriteOperands(action: string, rewrite: OperandRewriter): string {
  const trimMarker = /\s-$/.exec(action)?.[0] ?? '';
  /** For each open parenthesis, the text that must follow the current command. */
  const endings = [''];
  const endCommand = (): string => endings.splice(-1, 1, '').join('');
  const rewriteToken = (token: string, base: string | undefined, fields: string, offset: number): string => {
    if (token === '(') endings.push('');
    if (token === '|') return endCommand() + token;
    if (base === undefined) return token;
    if (base === ')') return (endings.length > 1 ? (endings.pop() ?? '') : '') + token;
    const replacement = rewrite(base, fields.split('.').slice(1), action.slice(offset + token.length));
    if (typeof replacement === 'string') return replacement;
    endings.splice(-1, 1, replacement.end);
    return replacement.start;
  };
  const body = action.slice(0, action.length - trimMarker.length).replace(TOKEN, rewriteToken);
  return body + endCommand() + trimMarker;
}
