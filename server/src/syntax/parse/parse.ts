import { lineEnd, lineStart } from '../lines';
import type { Entry, Key, Span, TreeNode, YamlError } from '../tree';
import { exposeBranches, isUntyped } from './branches';
import { TreeBuilder } from './build-tree';
import { compose, type TokenBudget } from './compose';
import { parseJson } from './json';
import { LimitReached, MAX_DOCUMENT_SIZE, MAX_TOKENS, tryWithinLimits } from './limits';
import { blankDirectives, FILLER, joinContinuationLines, maskPlaceholders } from './placeholders';
import { findKubectlError, getWordSpan, toYamlError } from './syntax-errors';

export interface ParsedDocument {
  /** If there is a syntax error, the tree holds as much as could be parsed. */
  readonly root: TreeNode | undefined;
  readonly syntaxError: YamlError | undefined;
  /** Template lines that may add, repeat or remove whole fields. */
  readonly directives: readonly Span[];
  /** The comments in document order, including those in embedded YAML that was parsed. */
  readonly comments: readonly Span[];
}

/** Parses one document as kubectl would. With `opensEmbedded`, inline patches and Helm values are parsed too. */
export function parse(document: string, opensEmbedded = false): ParsedDocument {
  try {
    if (document.length > MAX_DOCUMENT_SIZE) throw new LimitReached('size');
    const parsed = parseWithinLimits(truncateAtEndMarker(document), opensEmbedded);
    if (parsed.root && parsed.directives.length > 0 && isUntyped(parsed.root)) exposeBranches(parsed.root);
    return parsed;
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
    const syntaxError: YamlError = { span: getWordSpan(document, error.offset), message: error.message, limit: true };
    return { root: undefined, syntaxError, directives: [], comments: [] };
  }
}

function parseWithinLimits(source: string, opensEmbedded: boolean): ParsedDocument {
  const masked = maskPlaceholders(source);
  const json = masked.text === source ? parseJson(source) : undefined;
  if (json) return { root: json, syntaxError: undefined, directives: [], comments: [] };
  const firstAttempt = attemptParse(source, masked.text, 0, opensEmbedded);
  if (!firstAttempt.syntaxError)
    return { ...firstAttempt, syntaxError: findKubectlError(masked.text), directives: masked.directives };

  // Retry with kubectl's lenient indentation, then unmasked, since braces in valid YAML may not be placeholders.
  for (const { text, blanked } of [joinContinuationLines(masked.text), { text: source, blanked: [] }]) {
    if (text === masked.text) continue;
    const retry = tryWithinLimits(() => attemptParse(source, text, 0, opensEmbedded));
    if (retry && !retry.syntaxError)
      return { ...retry, directives: masked.directives, comments: mergeSpans([retry.comments, blanked]) };
  }
  const { start } = firstAttempt.syntaxError.span;
  const line = masked.text.slice(lineStart(masked.text, start), lineEnd(masked.text, start));
  // The line may become valid once its placeholder is expanded, so it is treated as a directive.
  const directives =
    line.includes(FILLER) && masked.directives.length === 0 ? [firstAttempt.syntaxError.span] : masked.directives;
  return { ...firstAttempt, directives };
}

/** Parses `masked`, which is `source` from offset `base` on, rewritten for the parser with every offset kept. */
function attemptParse(
  source: string,
  masked: string,
  base: number,
  opensEmbedded: boolean,
  budget: TokenBudget = { tokens: MAX_TOKENS },
): Omit<ParsedDocument, 'directives'> {
  const { contents, error, comments } = compose(masked, budget);
  const embeddedComments: (readonly Span[])[] = [];
  const parseInner = (text: string, start: number): TreeNode | undefined => {
    const inner = tryWithinLimits(() => attemptParse(source, text, start, false, budget));
    if (!inner || inner.syntaxError || inner.root?.kind === 'scalar') return undefined;
    embeddedComments.push(inner.comments);
    return inner.root;
  };
  const parseEmbedded = ({ start, end }: Span, isTemplate: boolean): TreeNode | undefined => {
    const text = masked.slice(start - base, end - base);
    if (isTemplate) return parseDocumentList(blankDirectives(text), start, parseInner);
    const plain = parseInner(text, start);
    // In an ApplicationSet with Go templates, embedded YAML may have lines such as `{{- if }}`.
    if (plain || !/\bgoTemplate["']?: *true\b/.test(source)) return plain;
    const withBranches = parseInner(blankDirectives(text), start);
    if (withBranches) exposeBranches(withBranches);
    return withBranches;
  };
  const builder = new TreeBuilder(source, base, opensEmbedded ? parseEmbedded : undefined);
  const root = contents ? builder.build(contents) : undefined;
  const syntaxError = error ? toYamlError(error, masked) : builder.syntaxError;
  const outerComments = comments.map(({ start, end }) => ({ start: start + base, end: end + base }));
  return { root, syntaxError, comments: mergeSpans([outerComments, ...embeddedComments]) };
}

/** Parses the indented documents of a block scalar as the items of a list. A document that does not parse is left out. */
function parseDocumentList(
  text: string,
  base: number,
  parseInner: (document: string, start: number) => TreeNode | undefined,
): TreeNode | undefined {
  const separator = new RegExp(`(^${/^ *(?=\S)/m.exec(text)?.[0] ?? ''}---.*)`, 'm');
  const entries = new Map<Key, Entry>();
  let start = base;
  for (const [index, part] of text.split(separator).entries()) {
    const value = index % 2 === 0 ? parseInner(part, start) : undefined;
    const item = { key: entries.size, alias: undefined, merged: false, overrides: undefined };
    if (value) entries.set(item.key, { ...item, value, start: value.start, end: value.start });
    start += part.length;
  }
  const last = entries.get(entries.size - 1);
  return last && { kind: 'list', flow: false, start: base, end: last.value.end, entries, last };
}

function mergeSpans(lists: readonly (readonly Span[])[]): Span[] {
  return lists.flat().sort((left, right) => left.start - right.start);
}

/** kubectl reads nothing between `...` and the next `---`. */
function truncateAtEndMarker(text: string): string {
  const marker = text.includes('\n...') ? /\n\.\.\.(?=\s|$)/.exec(text) : null;
  return marker ? text.slice(0, marker.index + 1) : text;
}
