// Where kubectl's YAML reader and the YAML 1.2 parser that we use disagree.
import { lineEnd } from '../lines';
import { scanRegions } from '../scan/regions';
import type { Span, SyntaxFault } from '../tree';
import { FILLER, overwriteSpans } from './filler';
import { tokenize, type Token } from './tokens';

/** kubectl reads nothing between `...` and the next `---`. */
export function truncateAtEndMarker(text: string): string {
  const marker = text.includes('\n...') ? /\n\.\.\.(?=\s|$)/.exec(text) : null;
  return marker ? text.slice(0, marker.index + 1) : text;
}

/**
 * Rewrites each flow collection and quoted string onto one line, keeping every offset, because kubectl accepts any
 * indentation inside them and the `yaml` package does not. Comments inside them are blanked, and their spans returned.
 */
export function joinContinuationLines(text: string): { text: string; blanked: Span[] } {
  let result = '';
  const regions = scanRegions(text).filter(({ kind }) => kind === 'flow' || kind === 'quoted');
  for (const { start, end, comments } of regions) {
    const relative = comments.map((comment) => ({ start: comment.start - start, end: comment.end - start }));
    const joined = overwriteSpans(text.slice(start, end), relative).replace(/\\?\r?\n/g, (match) =>
      ' '.repeat(match.length),
    );
    // A lone dash, as in [cat, -], is text to kubectl and a list item to our parser.
    result += text.slice(result.length, start) + joined.replace(/(?<=[[,\s])-(?=[,\]}])/g, FILLER);
  }
  return { text: result + text.slice(result.length), blanked: regions.flatMap(({ comments }) => comments) };
}

/** Returns an error for valid YAML that kubectl rejects. */
export function findKubectlError(text: string): SyntaxFault | undefined {
  if (/^---[ \t]*[^\s#]/.test(text)) {
    const message = 'kubectl allows only a comment after --- on the same line.';
    return { span: { start: 0, end: lineEnd(text, 0) }, message };
  }
  const start = text.includes('\t') ? findIndentingTab(text) : undefined;
  return start === undefined
    ? undefined
    : { span: { start, end: start + 1 }, message: 'YAML is indented with spaces, and this is a tab.' };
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
