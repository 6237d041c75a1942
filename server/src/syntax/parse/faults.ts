// The parser's errors, in plain words and at the place to edit.
import { lineEnd, lineStart } from '../lines';
import type { Span, SyntaxFault } from '../tree';
import type { ParserError } from './compose';

export function faultOf({ code, message, offset }: ParserError, text: string): SyntaxFault {
  const lastCharacter = Math.max(0, text.trimEnd().length - 1);
  let at = Math.min(offset, lastCharacter);
  // A line that is indented too far is read as more of the value above, and the parser blames that value.
  const swallowedLine = code === 'BLOCK_AS_IMPLICIT_KEY' || code === 'MULTILINE_IMPLICIT_KEY';
  const continuesValue = swallowedLine && /\S/.test(text.slice(lineStart(text, at), at).replace(/^[ -]+/, ''));
  if (continuesValue && !/:(?:\s|$)/.test(text.slice(at, lineEnd(text, at)))) {
    at = Math.min(lineEnd(text, at) + text.slice(lineEnd(text, at)).search(/\S|$/), lastCharacter);
    return {
      span: wordAt(text, at),
      message: 'This line is indented deeper than the one above, which already has a value.',
    };
  }
  if (code !== 'TAB_AS_INDENT') at = Math.min(at + Math.max(0, text.slice(at).search(/\S/)), lastCharacter);
  return { span: wordAt(text, at), message: PLAIN_MESSAGES[code] ?? `${message.replace(/\.$/, '')}.` };
}

const PLAIN_MESSAGES: Partial<Record<ParserError['code'], string>> = {
  TAB_AS_INDENT: 'YAML is indented with spaces, and this is a tab.',
  BLOCK_AS_IMPLICIT_KEY: 'A value cannot hold ": " unless it is quoted. Start a new line, or add quotes.',
  MULTILINE_IMPLICIT_KEY: 'This line needs a key, a colon and a space.',
};

export function wordAt(text: string, start: number): Span {
  const length = /^[^\s:]{1,80}/u.exec(text.slice(start, start + 160))?.[0].length ?? 1;
  return { start, end: Math.min(start + length, text.length) };
}
