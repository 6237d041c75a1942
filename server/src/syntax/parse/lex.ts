// The library's lexer takes a sixth of a large run, and most documents have only the simplest kinds of line.
// For those, one pattern gives the very same lexemes. The library still parses them, and lexes every other document.
import { CST, Lexer } from 'yaml';

const WORD = String.raw`[/.-]{0,2}\w[\w/.=@+-]*`;
const PLAIN = `${WORD}(?:[: ]${WORD}){0,20}`;
const QUOTED = String.raw`"[^"\\\r\n]*"|'[^'\r\n]*'`;
const COMMENT = String.raw`#[^\r\n]*`;
/** Indentation, then a comment, or any of a dash, a key and a value. */
const SIMPLE_LINE = new RegExp(
  String.raw`( *)(?:(${COMMENT})|(- )?(?:(${WORD}):(?: (?!\n)|(?=\n)))?(?:(${PLAIN})|(${QUOTED}))?)\n`,
  'y',
);
const MARKER = '---\n';
/** Keeps the list of lexemes small, and the pattern's work on one line. */
const LONGEST_DOCUMENT = 2 ** 16;
const LONGEST_LINE = 200;

export function lexemesOf(text: string): Iterable<string> {
  return simpleLexemesOf(text) ?? new Lexer().lex(text);
}

/** Undefined unless every line is simple. */
export function simpleLexemesOf(text: string): string[] | undefined {
  if (text.length > LONGEST_DOCUMENT) return undefined;
  let hasStarted = text.startsWith(MARKER);
  const lexemes = hasStarted ? [CST.DOCUMENT, '---', '\n'] : [];
  // A line that is indented further than this would be more of the plain value above it.
  let deepest = Infinity;
  for (let at = hasStarted ? MARKER.length : 0; at < text.length; at = SIMPLE_LINE.lastIndex) {
    SIMPLE_LINE.lastIndex = at;
    const line = text.indexOf('\n', at) - at <= LONGEST_LINE ? SIMPLE_LINE.exec(text) : null;
    if (!line) return undefined;
    const [, indent = '', comment, dash, key, plain, quoted] = line;
    const isEntry = dash !== undefined || key !== undefined;
    if (isEntry ? indent.length > deepest : (plain ?? quoted) !== undefined) return undefined;
    if (isEntry && !hasStarted) lexemes.push(CST.DOCUMENT);
    hasStarted ||= isEntry;
    if (indent) lexemes.push(indent);
    if (comment) lexemes.push(comment);
    if (dash) lexemes.push('-', ' ');
    if (key) lexemes.push(CST.SCALAR, key, ':');
    if (key && (plain ?? quoted)) lexemes.push(' ');
    if (plain) lexemes.push(CST.SCALAR, plain);
    if (quoted) lexemes.push(quoted);
    lexemes.push('\n');
    if (isEntry) deepest = plain ? indent.length + (dash && key ? dash.length : 0) : Infinity;
  }
  return lexemes;
}
