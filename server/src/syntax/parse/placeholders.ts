import { lineEnd, lineStart } from '../lines';
import { outsideOf, scanRegions } from '../scan/regions';
import type { Span } from '../tree';
import { compose } from './compose';
import { joinContinuationLines } from './dialect';
import { blank, FILLER } from './filler';
import { MAX_TOKENS, unlessBeyondLimits } from './limits';
import { tokensOf } from './tokens';

// Braces that open in a comment must close on their line. Bounded, so that a megabyte of unclosed braces costs no more than its length.
const MASKED =
  /\$?\{\{(?:(?:(?!\{\{).){0,4000}?\}\}|(?<!#.{0,300})(?:(?!\{\{)[^]){0,4000}?\}\})|\$\{\w+:?[=-][^{}\n]{0,200}\}|\{%(?:(?!\{%).){0,500}?%\}|<%(?:(?!<%).){0,500}?%>|\$\{[^\s{}"',]{1,200}\}/g;
/** With a line break, a brace or a quote between them, the two ends may be strays in different strings. */
const DOUBTFUL = /^\$?\{\{[^]*[\n{]|^[{<]%.*["']/;
const SHELL_VARIABLE = /\$\([\w.-]+\)|^\$[A-Za-z_]\w*$/;

export interface MaskedText {
  /** As long as the original, with placeholders turned into text that YAML can read. */
  readonly text: string;
  /** Placeholders that stand alone on their lines, and so may add, repeat or remove whole fields. */
  readonly directives: readonly Span[];
}

export function maskPlaceholders(source: string): MaskedText {
  if (!/\{\{|\{%|<%|\$\{/.test(source)) return { text: source, directives: [] };
  const filled = fillPlaceholders(source);
  const alone = new RegExp(`^[ \\t]*${FILLER}[ \\t${FILLER}]*(?:#.*)?$`, 'gm');
  const candidates = [...filled.matchAll(alone)].map(({ index }) => filled.indexOf(FILLER, index));
  if (candidates.length === 0) return { text: filled, directives: [] };

  const regions = scanRegions(filled).filter(
    (region) => region.kind !== 'flow' && (region.kind !== 'plain' || isFolded(region, source, filled)),
  );
  const directives = outsideOf(regions, candidates).map((start) => ({
    start: lineStart(filled, start),
    end: lineEnd(filled, start),
  }));
  // A comment may follow on the line, and stays.
  const placeholders = directives.map(({ start, end }) => ({
    start,
    end: start + filled.slice(start, end).search(/#|$/),
  }));
  return { text: blank(filled, placeholders), directives };
}

/** Whether a plain value goes on below, as when kustomize folds a long command. A template's `{{-` line only stands there. */
function isFolded({ start, end }: Span, source: string, filled: string): boolean {
  const [first, rest] = [filled.slice(start, lineEnd(filled, start)), source.slice(lineEnd(source, start), end)];
  return /\w +\S/.test(first) && !first.includes(' #') && !/^\s*(?:\{\{-|[\w-]+:(?:\s|$)|- )/m.test(rest);
}

function fillPlaceholders(source: string): string {
  const doubtful: Span[] = [];
  const fill = (match: string): string => FILLER.repeat(match.length);
  const text = source.replace(MASKED, (match: string, start: number) => {
    if (!DOUBTFUL.test(match)) return fill(match);
    doubtful.push({ start, end: start + match.length });
    return match.slice(0, 2) + match.slice(2).replace(MASKED, fill);
  });
  return doubtful.length === 0 ? text : blank(text, withoutStrayBraces(text, doubtful), FILLER);
}

/** In valid YAML, braces that open inside a scalar and close outside it are only text. */
function withoutStrayBraces(text: string, doubtful: readonly Span[]): readonly Span[] {
  const strays = new Set<Span>();
  let next = 0;
  for (const { kind, end } of tokensOf(text)) {
    for (let span = doubtful[next]; span && span.start < end; span = doubtful[++next])
      if (kind === 'scalar' && span.end > end) strays.add(span);
    if (next === doubtful.length) break;
  }
  const parses = (version: string): boolean | undefined =>
    unlessBeyondLimits(() => !compose(version, { tokens: MAX_TOKENS }).error);
  const isValid = strays.size > 0 && (parses(text) || parses(joinContinuationLines(text).text));
  return isValid ? doubtful.filter((span) => !strays.has(span)) : doubtful;
}

export function holdsPlaceholder(maskedScalar: string): boolean {
  return maskedScalar.includes(FILLER) || (maskedScalar.includes('$') && SHELL_VARIABLE.test(maskedScalar));
}

export function isPlaceholderKey(key: string): boolean {
  return /\{\{|\$[{(]|\{%|<%/.test(key);
}
