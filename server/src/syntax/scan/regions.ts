import { lineEnd } from '../lines';
import type { Span } from '../tree';
import { findQuotedEnd, nextLine, skip } from './offsets';

/** A flow collection or a scalar, inside which line breaks, `#` and indentation lose their usual meaning. */
export interface Region extends Span {
  readonly kind: 'flow' | 'quoted' | 'block' | 'plain';
  /** Comments inside a flow collection. */
  readonly comments: readonly Span[];
}

const LEAD = / *(?:[-?][ \t]+)*/y;
const KEY = /(?:"[^"\n]*"|'[^'\n]*'|[^\s"'[{#|>][^\n]*?)(?::(?:[ \t]+|(?=\r?\n|$))|(?=[ \t]#))/y;
const PROPERTIES = /(?:[&!]\S*[ \t]*)*/y;
const FLOW_TOKEN = /[[\]{}]|(?<=[[{,:\s])["']|(?<=[\s"'[\]{},])#[^\r\n]*/g;

/** Finds the regions without the parser, so that text which the parser would reject can be rewritten for it. */
export function scanRegions(text: string): Region[] {
  const regions: Region[] = [];
  let parentIndent = -1;
  for (let at = 0; at < text.length;) {
    const leadEnd = skip(LEAD, text, at);
    const keyEnd = skip(KEY, text, leadEnd);
    const isKey = keyEnd > leadEnd && /:[ \t]*$/.test(text.slice(Math.max(leadEnd, keyEnd - 200), keyEnd));
    const start = skip(PROPERTIES, text, isKey ? keyEnd : leadEnd);
    const lastDash = text.slice(at, leadEnd).lastIndexOf('-');
    if (isKey) parentIndent = leadEnd - at;
    else if (lastDash >= 0) parentIndent = lastDash;

    const firstCharacter = text[start] ?? '\n';
    let end = start;
    if (firstCharacter === '"' || firstCharacter === "'") {
      end = findQuotedEnd(text, start);
      regions.push({ kind: 'quoted', start, end, comments: [] });
    } else if (firstCharacter === '[' || firstCharacter === '{') {
      const flow = scanFlowRegion(text, start);
      regions.push(flow);
      end = flow.end;
    } else if (firstCharacter === '|' || firstCharacter === '>') {
      end = findIndentedEnd(text, start, parentIndent);
      regions.push({ kind: 'block', start: lineEnd(text, start), end, comments: [] });
    } else if (!/[#\s]/.test(firstCharacter) && parentIndent >= 0) {
      end = findIndentedEnd(text, start, parentIndent);
      if (end > lineEnd(text, start)) regions.push({ kind: 'plain', start, end, comments: [] });
    }
    at = nextLine(text, end);
  }
  return regions;
}

/** Returns the offsets that lie outside every region. Both lists must be sorted. */
export function selectOffsetsOutside(regions: readonly Span[], offsets: readonly number[]): number[] {
  let next = 0;
  return offsets.filter((offset) => {
    while ((regions[next]?.end ?? Infinity) <= offset) next++;
    return offset <= (regions[next]?.start ?? Infinity);
  });
}

function scanFlowRegion(text: string, start: number): Region {
  const comments: Span[] = [];
  let depth = 0;
  FLOW_TOKEN.lastIndex = start;
  for (let match = FLOW_TOKEN.exec(text); match; match = FLOW_TOKEN.exec(text)) {
    const [token] = match;
    if (token === '"' || token === "'") FLOW_TOKEN.lastIndex = findQuotedEnd(text, match.index);
    else if (token.startsWith('#')) comments.push({ start: match.index, end: FLOW_TOKEN.lastIndex });
    else if ((depth += token === '[' || token === '{' ? 1 : -1) === 0) {
      return { kind: 'flow', start, end: FLOW_TOKEN.lastIndex, comments };
    }
  }
  // The collection is never closed, so the rest of the text is treated as opaque.
  return { kind: 'block', start, end: text.length, comments };
}

/** Returns the end of the last line that is indented deeper than the parent. */
function findIndentedEnd(text: string, start: number, parentIndent: number): number {
  let end = lineEnd(text, start);
  for (let at = text.indexOf('\n', end) + 1; at > 0 && at < text.length; at = text.indexOf('\n', at) + 1) {
    const content = skip(/ */y, text, at);
    if (content === lineEnd(text, at)) continue;
    if (content - at <= parentIndent) break;
    end = lineEnd(text, at);
  }
  return end;
}
