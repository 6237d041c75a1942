import { lineStart } from '../lines';

const BLOCK_KEY = /^( *(?:- +)*)["']?([\w./-]+)["']?:(?:\s|$)/;
const FLOW_TOKEN = /([\w./-]+)["']?:\s*[[{]|[[{]|[\]}]/g;
const LONGEST_LINE = 2000;

/** The keys that enclose an offset, outermost first, by indentation alone. It works while the text is half-typed. */
export function keysAbove(text: string, offset: number): string[] {
  let start = lineStart(text, offset);
  const own = text.slice(Math.max(start, offset - LONGEST_LINE), offset);
  const inFlow: (string | undefined)[] = [];
  for (const [token, key] of own.matchAll(FLOW_TOKEN)) {
    if (token === '}' || token === ']') inFlow.pop();
    else inFlow.push(key);
  }
  const keys = inFlow.filter((key) => key !== undefined);
  let column = /^ *(?:- +)*/.exec(own)?.[0].length ?? 0;
  while (start > 0 && column > 0) {
    const end = start - 1;
    start = lineStart(text, end);
    const [, lead, key] = BLOCK_KEY.exec(text.slice(start, Math.min(end, start + LONGEST_LINE))) ?? [];
    if (lead === undefined || key === undefined || lead.length >= column) continue;
    keys.unshift(key);
    column = lead.length;
  }
  return keys;
}

/** The other keys of the block map in which a key starts at this offset. */
export function keysBeside(text: string, offset: number): string[] {
  const start = lineStart(text, offset);
  const column = offset - start;
  const keys: string[] = [];
  const visit = (lines: readonly string[], isUpwards: boolean): void => {
    for (const line of lines.filter((one) => /^\s*[^\s#]/.test(one))) {
      const [, lead, key] = BLOCK_KEY.exec(line) ?? [];
      const isOutside = line.search(/\S/) < column;
      // Above, the dash's line is the first of this list item; below, it is the first of the next.
      if (key && lead?.length === column && (isUpwards || !isOutside)) keys.push(key);
      if (isOutside) return;
    }
  };
  if (text.slice(start, offset).trim() === '') visit(text.slice(0, start).split('\n').reverse(), true);
  visit(text.slice(start).split('\n').slice(1), false);
  return keys;
}

/** By how many spaces a map is indented under its key: the nearest above an offset, or else 2. */
export function indentStepAt(text: string, offset: number): number {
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
