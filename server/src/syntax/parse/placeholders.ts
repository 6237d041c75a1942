// Rewrites text that the parser cannot read, such as template placeholders, into YAML with the same offsets.
import { lineEnd, lineStart } from '../lines';
import { scanRegions, selectOffsetsOutside } from '../scan/regions';
import type { Span } from '../tree';
import { compose, tokenize } from './compose';
import { MAX_TOKENS, tryWithinLimits } from './limits';

/** Overwrites placeholders. This private-use character is plain text to YAML, and occurs in no real manifest. */
export const FILLER = '\uE000';

// Matches the placeholders of Go templates, Jinja, ERB and envsubst. Braces that open in a comment must close on the
// same line. Every repetition is bounded, so that a megabyte of unclosed braces takes linear time.
const PLACEHOLDER =
  /\$?\{\{(?:(?:(?!\{\{).){0,4000}?\}\}|(?<!#.{0,300})(?:(?!\{\{)[^]){0,4000}?\}\})|\$\{\w+:?[=-][^{}\n]{0,200}\}|\{%(?:(?!\{%).){0,500}?%\}|<%(?:(?!<%).){0,500}?%>|\$\{[^\s{}"',]{1,200}\}/g;
/** Matches an action of a ResourceSet's template, but neither a merge key nor a shell's here document and redirection. */
const ANGLED_ACTION =
  /<<-?(?: +(?:[$.("]|\/\*|(?:if|else|end|range|with)\b)|(?=[^<>\n]{0,300}\binputs\b))[^<>\n]{0,1000}>>/g;
/** Matches a placeholder around a line break, brace or quote, whose ends may be unrelated text in different strings. */
const AMBIGUOUS = /^\$?\{\{[^]*[\n{]|^[{<]%.*["']/;
const SHELL_VARIABLE = /\$\([\w.-]+\)|^\$[A-Za-z_]\w*$/;
const ALONE_ON_LINE = new RegExp(`^[ \\t]*${FILLER}[ \\t${FILLER}]*(?:#.*)?$`, 'gm');

export interface MaskedText {
  /** The source with its placeholders overwritten by text that YAML can read. Offsets are unchanged. */
  readonly text: string;
  /** The lines that hold only placeholders, such as `{{- if }}`. These may add, repeat or remove whole fields. */
  readonly directives: readonly Span[];
}

export function maskPlaceholders(source: string): MaskedText {
  if (!/\{\{|\{%|<%|\$\{|>>/.test(source)) return { text: source, directives: [] };
  const filled = fillPlaceholders(source);
  const candidates = [...filled.matchAll(ALONE_ON_LINE)].map(({ index }) => filled.indexOf(FILLER, index));
  if (candidates.length === 0) return { text: filled, directives: [] };

  const regions = scanRegions(filled).filter(
    (region) => region.kind !== 'flow' && (region.kind !== 'plain' || isFoldedScalar(region, source, filled)),
  );
  const directives = selectOffsetsOutside(regions, candidates).map((start) => ({
    start: lineStart(filled, start),
    end: lineEnd(filled, start),
  }));
  // A comment after the directive is kept.
  const placeholders = directives.map(({ start, end }) => ({
    start,
    end: start + filled.slice(start, end).search(/#|$/),
  }));
  return { text: overwriteSpans(filled, placeholders), directives };
}

/**
 * Whether a plain scalar really continues on the next lines, as when kustomize folds a long command. A template's `{{-`
 * line below a value is not a continuation.
 */
function isFoldedScalar({ start, end }: Span, source: string, filled: string): boolean {
  const [first, rest] = [filled.slice(start, lineEnd(filled, start)), source.slice(lineEnd(source, start), end)];
  return /\w +\S/.test(first) && !first.includes(' #') && !/^\s*(?:\{\{-|[\w-]+:(?:\s|$)|- )/m.test(rest);
}

function fillPlaceholders(source: string): string {
  const ambiguousSpans: Span[] = [];
  const fill = (match: string): string => FILLER.repeat(match.length);
  const text = source.replace(ANGLED_ACTION, fill).replace(PLACEHOLDER, (match: string, start: number) => {
    if (!AMBIGUOUS.test(match)) return fill(match);
    ambiguousSpans.push({ start, end: start + match.length });
    // An ambiguous match is left for later, but the placeholders inside it are filled now.
    return match.slice(0, 2) + match.slice(2).replace(PLACEHOLDER, fill);
  });
  return ambiguousSpans.length === 0 ? text : overwriteSpans(text, dropStrayBraces(text, ambiguousSpans), FILLER);
}

/** Drops the matches that open inside a scalar and close outside it. In valid YAML, such braces are only text. */
function dropStrayBraces(text: string, ambiguousSpans: readonly Span[]): readonly Span[] {
  const strays = new Set<Span>();
  let next = 0;
  for (const { kind, end } of tokenize(text)) {
    for (let span = ambiguousSpans[next]; span && span.start < end; span = ambiguousSpans[++next])
      if (kind === 'scalar' && span.end > end) strays.add(span);
    if (next === ambiguousSpans.length) break;
  }
  const parses = (version: string): boolean | undefined =>
    tryWithinLimits(() => !compose(version, { tokens: MAX_TOKENS }).error);
  const isValid = strays.size > 0 && (parses(text) || parses(joinContinuationLines(text).text));
  return isValid ? ambiguousSpans.filter((span) => !strays.has(span)) : ambiguousSpans;
}

/** Lists the actions of a Go template, and any other placeholders, in order. */
export function listActions(text: string): string[] {
  return text.match(PLACEHOLDER) ?? [];
}

/** Blanks the lines of a masked text that hold nothing but placeholders. */
export function blankDirectives(masked: string): string {
  return masked.replace(ALONE_ON_LINE, (line) => ' '.repeat(line.length));
}

export function hasPlaceholder(maskedScalar: string): boolean {
  return maskedScalar.includes(FILLER) || (maskedScalar.includes('$') && SHELL_VARIABLE.test(maskedScalar));
}

export function isPlaceholderKey(key: string): boolean {
  return /\{\{|\$[{(]|\{%|<%|<<.+>>/.test(key);
}

/**
 * Rewrites each flow collection and quoted string onto one line, keeping every offset, because kubectl accepts any
 * indentation inside them and the `yaml` package does not. Comments inside them are blanked, and their spans returned.
 */
export function joinContinuationLines(text: string): { text: string; blanked: Span[] } {
  let result = '';
  const regions = scanRegions(text).filter(({ kind }) => kind === 'flow' || kind === 'quoted');
  for (const { start, end, comments } of regions) {
    const relativeComments = comments.map((comment) => ({ start: comment.start - start, end: comment.end - start }));
    const joined = overwriteSpans(text.slice(start, end), relativeComments).replace(/\\?\r?\n/g, (match) =>
      ' '.repeat(match.length),
    );
    // A lone dash, as in [cat, -], is text to kubectl and a list item to our parser.
    result += text.slice(result.length, start) + joined.replace(/(?<=[[,\s])-(?=[,\]}])/g, FILLER);
  }
  return { text: result + text.slice(result.length), blanked: regions.flatMap(({ comments }) => comments) };
}

/** Overwrites the spans, which must be sorted, with a character. The length of the text stays the same. */
function overwriteSpans(text: string, spans: readonly Span[], character = ' '): string {
  let result = '';
  for (const { start, end } of spans) result += text.slice(result.length, start) + character.repeat(end - start);
  return result + text.slice(result.length);
}
