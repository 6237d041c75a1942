import { lineEnd, lineStart } from '../lines';
import type { Span, SyntaxFault, TreeNode } from '../tree';
import { buildTree } from './build-tree';
import { compose, type Budget } from './compose';
import { beforeEndMarker, joinContinuationLines, refusedByKubectl } from './dialect';
import { faultOf, wordAt } from './faults';
import { FILLER } from './filler';
import { parseJson } from './json';
import { LimitReached, MAX_DOCUMENT_SIZE, MAX_TOKENS, unlessBeyondLimits } from './limits';
import { maskPlaceholders } from './placeholders';

export interface ParsedDocument {
  /** A best effort when there is a fault. */
  readonly root: TreeNode | undefined;
  readonly fault: SyntaxFault | undefined;
  /** Template lines that may add, repeat or remove whole fields. */
  readonly directives: readonly Span[];
  /** In order, with those of embedded YAML that was parsed. */
  readonly comments: readonly Span[];
}

type Attempt = Omit<ParsedDocument, 'directives'>;

/** Parses one document as kubectl would. `opensEmbedded` also parses inline patches and values. */
export function parse(document: string, opensEmbedded = false): ParsedDocument {
  try {
    if (document.length > MAX_DOCUMENT_SIZE) throw new LimitReached('size');
    return parseWithinLimits(beforeEndMarker(document), opensEmbedded);
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
    const fault = { span: wordAt(document, error.offset), message: error.message, limit: true };
    return { root: undefined, fault, directives: [], comments: [] };
  }
}

function parseWithinLimits(source: string, opensEmbedded: boolean): ParsedDocument {
  const masked = maskPlaceholders(source);
  const json = masked.text === source ? parseJson(source) : undefined;
  if (json) return { root: json, fault: undefined, directives: [], comments: [] };
  const first = attempt(source, masked.text, 0, opensEmbedded);
  if (!first.fault) return { ...first, fault: refusedByKubectl(masked.text), directives: masked.directives };

  // Masking can break valid YAML, where braces only look like a placeholder.
  for (const { text, blanked } of [joinContinuationLines(masked.text), { text: source, blanked: [] }]) {
    const retry = text === masked.text ? undefined : unlessBeyondLimits(() => attempt(source, text, 0, opensEmbedded));
    if (retry && !retry.fault)
      return { ...retry, directives: masked.directives, comments: inOrder([retry.comments, blanked]) };
  }
  const { start } = first.fault.span;
  const line = masked.text.slice(lineStart(masked.text, start), lineEnd(masked.text, start));
  // What a placeholder expands to may well mend its line.
  const directives = line.includes(FILLER) && masked.directives.length === 0 ? [first.fault.span] : masked.directives;
  return { ...first, directives };
}

/** `readable` is `source` from `base` on, at equal length, made fit for the parser. */
function attempt(
  source: string,
  readable: string,
  base: number,
  opensEmbedded: boolean,
  budget: Budget = { tokens: MAX_TOKENS },
): Attempt {
  const { contents, error, comments } = compose(readable, budget);
  const embeddedComments: (readonly Span[])[] = [];
  const open = ({ start, end }: Span): TreeNode | undefined => {
    const inner = unlessBeyondLimits(() =>
      attempt(source, readable.slice(start - base, end - base), start, false, budget),
    );
    if (!inner || inner.fault || inner.root?.kind === 'scalar') return undefined;
    embeddedComments.push(inner.comments);
    return inner.root;
  };
  const { root, fault } = buildTree(contents, source, base, opensEmbedded ? open : undefined);
  const own = comments.map(({ start, end }) => ({ start: start + base, end: end + base }));
  return { root, fault: error ? faultOf(error, readable) : fault, comments: inOrder([own, ...embeddedComments]) };
}

function inOrder(lists: readonly (readonly Span[])[]): Span[] {
  return lists.flat().sort((left, right) => left.start - right.start);
}
