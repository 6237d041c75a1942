// Where kubectl's YAML reader and the YAML 1.2 parser that we use disagree.
import { lineEnd } from '../lines';
import { blank, FILLER } from './placeholders';
import { isInsideText, scanRegions } from '../scan/regions';
import type { SyntaxFault } from '../tree';

/** kubectl reads nothing between `...` and the next `---`. */
export function beforeEndMarker(text: string): string {
  const marker = text.includes('\n...') ? /\n\.\.\.(?=\s|$)/.exec(text) : null;
  return marker ? text.slice(0, marker.index + 1) : text;
}

/**
 * kubectl does not mind how the lines of a flow collection or quoted string are indented.
 * Joining them, at equal length, makes our parser agree.
 */
export function joinContinuationLines(text: string): string {
  let result = '';
  for (const { kind, start, end, comments } of scanRegions(text)) {
    if (kind === 'block') continue;
    const relative = comments.map((comment) => ({ start: comment.start - start, end: comment.end - start }));
    const joined = blank(text.slice(start, end), relative).replace(/\\?\r?\n/g, (match) => ' '.repeat(match.length));
    // A lone dash, as in [cat, -], is text to kubectl and a list item to our parser.
    result += text.slice(result.length, start) + joined.replace(/(?<=[[,\s])-(?=[,\]}])/g, FILLER);
  }
  return result + text.slice(result.length);
}

export function isToleratedByKubectl(code: string, message: string): boolean {
  if (code === 'BAD_DQ_ESCAPE') return message.endsWith("\\'");
  return code === 'TAG_RESOLVE_FAILED' || (code === 'MISSING_CHAR' && message.startsWith('Comments must be separated'));
}

/** Valid YAML that kubectl refuses. */
export function refusedByKubectl(text: string): SyntaxFault | undefined {
  if (/^---[ \t]*[^\s#]/.test(text)) {
    const message = 'kubectl allows only a comment after --- on the same line.';
    return { span: { start: 0, end: lineEnd(text, 0) }, message };
  }
  if (!text.includes('\t')) return undefined;
  const tabs = [...text.matchAll(/^(?: *-)?\t/gm)].map((match) => match.index + match[0].length - 1);
  const regions = tabs.length > 0 ? scanRegions(text) : [];
  const flows = regions.filter(({ kind }) => kind === 'flow');
  const start = tabs.find(
    (at) => !flows.some((flow) => flow.start < at && at < flow.end) && !isInsideText(regions, at),
  );
  return start === undefined
    ? undefined
    : { span: { start, end: start + 1 }, message: 'YAML is indented with spaces, and this is a tab.' };
}
