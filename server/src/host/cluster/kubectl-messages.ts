// kubectl's standard error mixes its own log and verdict with all that a credential plugin prints.
import { stripVTControlCharacters } from 'node:util';

/** kubectl logs each failed attempt to find the API, at times on several lines, before it gives the same cause as its verdict. */
const RETRY = /^E\d{4} .* memcache\.go:\d+\] (?:.*<\n(?:\t.*\n)* >|.*)$/gm;
const PROGRESS_NOTE = /^I\d{4} \d\d:.*\.go:\d+\] .*$/gm;
/** Some plugins use the same logger, and give their cause only there. */
const LOG_PREFIX = /^[WEF]\d{4} \d\d:.*?\.go:\d+\] /gm;
const POINTER_TO_DOCS = /^To learn more about this feature.*\n.*/gm;

/** What is worth reading, on one line. A plugin that fails is run several times, and is quoted once. */
export function gistOf(errorText: string): string {
  const lines = stripVTControlCharacters(errorText)
    .replace(/\r\n?/g, '\n')
    .replace(RETRY, '')
    .replace(PROGRESS_NOTE, '')
    .replace(LOG_PREFIX, '')
    .replace(POINTER_TO_DOCS, '')
    .split('\n')
    .map((line) => line.trim().replace(/^error: /i, ''))
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  return [...new Set(lines)].reduce(joinLines, '');
}

/** A full stop would be taken for a part of an address or a code. */
function joinLines(text: string, line: string): string {
  return text === '' ? line : `${text}${/[.:,?!]$/.test(text) ? '' : ' |'} ${line}`;
}
