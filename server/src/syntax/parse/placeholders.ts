import { lineEnd, lineStart } from '../lines';
import { isInsideText, scanRegions } from '../scan/regions';
import type { Span } from '../tree';

/** A private-use character: plain text to YAML, and in no real manifest. */
export const FILLER = '\uE000';

// Braces that open in a comment must close on their line. Bounded, so that a megabyte of unclosed braces costs no more than its length.
const MASKED =
  /\$?\{\{(?:(?:(?!\{\{).){0,4000}?\}\}|(?<!#.{0,300})(?:(?!\{\{)[^]){0,4000}?\}\})|\$\{\w+:?[=-][^{}\n]{0,200}\}|\{%(?:(?!\{%).){0,500}?%\}|<%(?:(?!<%).){0,500}?%>|\$\{[^\s{}"',]{1,200}\}/g;
const SHELL_VARIABLE = /\$\([\w.-]+\)|^\$[A-Za-z_]\w*$/;

export interface MaskedText {
  /** As long as the original, with placeholders turned into text that YAML can read. */
  readonly text: string;
  /** Placeholders that stand alone on their lines, and so may add, repeat or remove whole fields. */
  readonly directives: readonly Span[];
}

export function maskPlaceholders(source: string): MaskedText {
  if (!/\{\{|\{%|<%|\$\{/.test(source)) return { text: source, directives: [] };
  const filled = source.replace(MASKED, (match) => FILLER.repeat(match.length));
  const alone = new RegExp(`^[ \\t]*${FILLER}[ \\t${FILLER}]*(?:#.*)?$`, 'gm');
  const candidates = [...filled.matchAll(alone)].map(({ index }) => filled.indexOf(FILLER, index));
  if (candidates.length === 0) return { text: filled, directives: [] };

  const regions = scanRegions(filled).filter(({ kind }) => kind !== 'flow');
  const directives = candidates
    .filter((start) => !isInsideText(regions, start))
    .map((start) => ({ start: lineStart(filled, start), end: lineEnd(filled, start) }));
  // A comment may follow on the line, and stays.
  const placeholders = directives.map(({ start, end }) => ({
    start,
    end: start + filled.slice(start, end).search(/#|$/),
  }));
  return { text: blank(filled, placeholders), directives };
}

export function holdsPlaceholder(maskedScalar: string): boolean {
  return maskedScalar.includes(FILLER) || (maskedScalar.includes('$') && SHELL_VARIABLE.test(maskedScalar));
}

/** Replaces sorted spans by spaces. */
export function blank(text: string, spans: readonly Span[]): string {
  let result = '';
  for (const { start, end } of spans) result += text.slice(result.length, start) + ' '.repeat(end - start);
  return result + text.slice(result.length);
}

export function isPlaceholderKey(key: string): boolean {
  return /\{\{|\$[{(]|\{%|<%/.test(key);
}
