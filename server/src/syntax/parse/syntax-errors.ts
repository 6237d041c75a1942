// Syntax errors in plain words and at the place to edit: those of the `yaml` package, and those that only kubectl has.
import { lineEnd, lineStart } from '../lines';
import type { Span, YamlError } from '../tree';
import { tokenize, type ParserError, type Token } from './compose';

const LACKS_COLON = /^Implicit (?:map )?keys need/;
const KEY_WITHOUT_SPACE = /^[\w./-]+:(?=[^\s:/])/;

/** Pairs of a pattern for the parser's message and our wording. `$1` is the pattern's first group. */
const MESSAGES: readonly (readonly [RegExp, string])[] = [
  [/^Tabs are not/, 'This line is indented with a tab. YAML allows only spaces.'],
  [/^Nested mappings/, 'A value cannot contain ": " unless it is quoted. Start a new line, or add quotes.'],
  [
    /^A block sequence may not/,
    'This line starts a list item, but the lines around it are keys of a map. Remove the dash, or indent the line.',
  ],
  [/^All mapping items/, 'This line is not indented like the other keys of its block.'],
  [
    /^All sequence items|^Sequence item without/,
    'This line is in a list, so it needs a dash that is aligned with the other items.',
  ],
  [/^Missing closing/, 'A quote is opened and never closed.'],
  [/^Flow (?:map|sequence).* end with a (.)/, 'A bracket is opened and never closed. Add the missing $1.'],
  [/^Missing ,|^Implicit keys of flow/, 'A comma is missing between two entries.'],
  [/^Missing space after :/, 'Put a space after the colon.'],
  [/^Unexpected (?:,|empty item)/, 'Remove this extra comma.'],
  [/^Block collections are not allowed/, 'Inside brackets, separate entries with commas, not with dashes or lines.'],
  [/^Plain value cannot start with .*(.)/, 'A value that starts with $1 needs quotes.'],
  [
    /^Invalid escape sequence (.*)/,
    '$1 is not a valid escape sequence inside double quotes. Use single quotes, or double the backslash.',
  ],
  [
    /^Block scalar header|^Not a YAML token|^Unexpected token in block/,
    'The text after | or > must start on the next line.',
  ],
  [
    /^Block scalar/,
    'Every line of a block scalar must be indented deeper than its key, and at least as deep as its first line.',
  ],
  [/^(?:Alias|Anchor) cannot be/, 'A name must follow * and &. If this is text, add quotes.'],
  [/^An alias node|^A node can|^Tags and anchors|^Anchors and tags/, 'Text that starts with &, * or ! needs quotes.'],
  [/^Unexpected (?:flow-\w+-end)/, 'This closing bracket has no opening bracket.'],
  [/^Unexpected block-seq-ind/, 'A list must start on the line below its key.'],
  [/^Unexpected/, 'This text is not valid YAML here. Check its indentation, and the quotes and brackets before it.'],
];

export function toYamlError({ code, message, offset }: ParserError, text: string): YamlError {
  const lastCharacter = Math.max(0, text.trimEnd().length - 1);
  let at = Math.min(offset, lastCharacter);
  // A line that is indented too far is read as more of the value above, and the parser blames that value.
  const swallowedLine = code === 'BLOCK_AS_IMPLICIT_KEY' || code === 'MULTILINE_IMPLICIT_KEY';
  const continuesValue = swallowedLine && /\S/.test(text.slice(lineStart(text, at), at).replace(/^[ -]+/, ''));
  if (continuesValue && !/:(?:\s|$)/.test(text.slice(at, lineEnd(text, at)))) {
    at = Math.min(lineEnd(text, at) + text.slice(lineEnd(text, at)).search(/\S|$/), lastCharacter);
    return {
      span: getWordSpan(text, at),
      message: 'This line is indented deeper than the one above, which already has a value.',
    };
  }
  if (code !== 'TAB_AS_INDENT') at = Math.min(at + Math.max(0, text.slice(at).search(/\S/)), lastCharacter);
  const span = getWordSpan(text, at);
  return LACKS_COLON.test(message) ? describeMissingColon(text, span) : { span, message: translateMessage(message) };
}

/** Describes a line in a map that the parser cannot read as a key. */
function describeMissingColon(text: string, span: Span): YamlError {
  const word = text.slice(span.start, span.end);
  const key = KEY_WITHOUT_SPACE.exec(text.slice(span.start, lineEnd(text, span.start)))?.[0];
  if (key) return { span, message: `Put a space after the colon of ${word}.`, missingSpaceAt: span.start + key.length };
  return { span, message: `${word} needs a colon after it, or a # before it if it is a comment.` };
}

function translateMessage(message: string): string {
  for (const [pattern, words] of MESSAGES) {
    const match = pattern.exec(message);
    if (match) return words.replace('$1', () => match[1] ?? '');
  }
  return `This is not valid YAML: ${message.replace(/\.$/, '')}.`;
}

export function getWordSpan(text: string, start: number): Span {
  const length = /^[^\s:]{1,80}/u.exec(text.slice(start, start + 160))?.[0].length ?? 1;
  return { start, end: Math.min(start + length, text.length) };
}

/** Returns an error for valid YAML that kubectl rejects. */
export function findKubectlError(text: string): YamlError | undefined {
  if (/^---[ \t]*[^\s#]/.test(text)) {
    const message = 'kubectl allows only a comment after --- on the same line.';
    return { span: { start: 0, end: lineEnd(text, 0) }, message };
  }
  const start = text.includes('\t') ? findIndentingTab(text) : undefined;
  return start === undefined
    ? undefined
    : { span: { start, end: start + 1 }, message: 'This line is indented with a tab. YAML allows only spaces.' };
}

function findIndentingTab(text: string): number | undefined {
  const tokens = tokenize(text);
  let token: Token | undefined;
  for (const { index, 0: lead } of text.matchAll(/^(?: *-)?\t/gm)) {
    const tab = index + lead.length - 1;
    while (!token || token.end <= tab) {
      const next = tokens.next();
      if (next.done) return undefined;
      token = next.value;
    }
    if (token.kind !== 'scalar' && !token.isInFlow) return tab;
  }
  return undefined;
}
