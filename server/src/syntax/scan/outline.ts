import { lineStart } from '../lines';

const BLOCK_KEY = /^( *(?:- +)*)["']?([\w./-]+)["']?:(?:\s|$)/;
const FLOW_TOKEN = /([\w./-]+)["']?:\s*[[{]|[[{]|[\]}]/g;
const MAX_LINE_LENGTH = 2000;

/** Returns the keys around an offset, outermost first, from indentation and brackets, so that half-typed text works. */
export function listEnclosingKeys(text: string, offset: number): string[] {
  let start = lineStart(text, offset);
  const linePrefix = text.slice(Math.max(start, offset - MAX_LINE_LENGTH), offset);
  const flowKeys: (string | undefined)[] = [];
  for (const [token, key] of linePrefix.matchAll(FLOW_TOKEN)) {
    if (token === '}' || token === ']') flowKeys.pop();
    else flowKeys.push(key);
  }
  const keys = flowKeys.filter((key) => key !== undefined);
  let column = /^ *(?:- +)*/.exec(linePrefix)?.[0].length ?? 0;
  while (start > 0 && column > 0) {
    const end = start - 1;
    start = lineStart(text, end);
    const [, indentation, key] = BLOCK_KEY.exec(text.slice(start, Math.min(end, start + MAX_LINE_LENGTH))) ?? [];
    if (indentation === undefined || key === undefined || indentation.length >= column) continue;
    keys.unshift(key);
    column = indentation.length;
  }
  return keys;
}

/** Returns the other keys of the block map in which a key starts at `offset`. */
export function listSiblingKeys(text: string, offset: number): string[] {
  const start = lineStart(text, offset);
  const column = offset - start;
  const keys: string[] = [];
  const visit = (lines: readonly string[], isUpwards: boolean): void => {
    for (const line of lines.filter((candidate) => /^\s*[^\s#]/.test(candidate))) {
      const [, indentation, key] = BLOCK_KEY.exec(line) ?? [];
      const isOutside = line.search(/\S/) < column;
      // A line with a dash starts a list item: the current item if the line is above, and the next item if it is below.
      if (key && indentation?.length === column && (isUpwards || !isOutside)) keys.push(key);
      if (isOutside) return;
    }
  };
  if (text.slice(start, offset).trim() === '') visit(text.slice(0, start).split('\n').reverse(), true);
  visit(text.slice(start).split('\n').slice(1), false);
  return keys;
}

/** Returns the number of spaces by which the nearest nested map above `offset` is indented under its key, or else 2. */
export function detectIndentWidth(text: string, offset: number): number {
  const lines = text
    .slice(0, lineStart(text, offset))
    .split('\n')
    .filter((line) => /^\s*[^\s#{]/.test(line));
  for (let index = lines.length - 1; index > 0; index--) {
    const [outer, inner] = [lines[index - 1], lines[index]].map((line) => BLOCK_KEY.exec(line ?? '')?.[1]);
    if (outer !== undefined && inner && !inner.includes('-') && inner.length > outer.length)
      return inner.length - outer.length;
  }
  return 2;
}
