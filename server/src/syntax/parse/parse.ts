import { parseDocument, type Document, type YAMLError } from 'yaml';
import { buildTree, MAX_DEPTH } from './build-tree';
import { beforeEndMarker, isToleratedByKubectl, joinContinuationLines, refusedByKubectl } from './dialect';
import { lineEnd, lineStart } from '../lines';
import { FILLER, maskPlaceholders } from './placeholders';
import type { Span, SyntaxFault, TreeNode } from '../tree';

export interface ParsedDocument {
  /** A best effort when there is a fault. */
  readonly root: TreeNode | undefined;
  readonly fault: SyntaxFault | undefined;
  /** Template lines that may add, repeat or remove whole fields. */
  readonly directives: readonly Span[];
}

/** The parser's tree for one document takes up to a hundred times its size. */
export const MAX_DOCUMENT_MEGABYTES = 8;

const OPTIONS = {
  schema: 'failsafe',
  uniqueKeys: false,
  prettyErrors: false,
  merge: false,
  resolveKnownTags: false,
} as const;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;
const DEEP_NESTING = new RegExp(`(?:[[{][ \\t]*){${MAX_DEPTH}}|(?:- ){${MAX_DEPTH}}`);
/** Only these kinds hold YAML inside a string that is worth reading. */
const EMBEDS_YAML = /^[ \t-]*(?:patch|patchesStrategicMerge|values)["']?:/m;

/** Parses one document as kubectl would. `embedded` also opens inline patches and values. */
export function parse(document: string, embedded = false): ParsedDocument {
  if (document.length > MAX_DOCUMENT_MEGABYTES * 2 ** 20) {
    const fault = { span: wordAt(document, 0), limit: true, message: `is larger than ${MAX_DOCUMENT_MEGABYTES} MB` };
    return { root: undefined, fault, directives: [] };
  }
  const source = beforeEndMarker(document);
  const masked = maskPlaceholders(source);
  const opens = embedded && EMBEDS_YAML.test(source);
  const first = attempt(source, masked.text, 0, opens);
  if (!first.fault) return { root: first.root, fault: refusedByKubectl(masked.text), directives: masked.directives };

  if (!first.fault.limit) {
    // Masking can break valid YAML, where braces only look like a placeholder.
    const joined = joinContinuationLines(masked.text);
    for (const text of new Set([joined, source])) {
      const retry = text === masked.text ? first : attempt(source, text, 0, opens);
      if (!retry.fault) return { ...retry, directives: masked.directives };
    }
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
): Omit<ParsedDocument, 'directives'> {
  const parsed = parseWithinStack(readable);
  if (!parsed) return { root: undefined, fault: { span: wordAt(readable, 0), limit: true, message: TOO_DEEP } };
  const { contents, errors } = parsed;
  const open = ({ start, end }: Span): TreeNode | undefined => {
    const inner = attempt(source, readable.slice(start - base, end - base), start, false);
    return inner.fault || inner.root?.kind === 'scalar' ? undefined : inner.root;
  };
  const tree = buildTree(contents, source, base, opensEmbedded ? open : undefined);
  const error = errors.find(({ code, message }) => !isToleratedByKubectl(code, message));
  const tooDeep = errors.some(({ code }) => code === 'RESOURCE_EXHAUSTION') || (error && DEEP_NESTING.test(readable));
  if (tree.fault?.limit || !error) return tree;
  const fault = faultOf(error, readable);
  if (!tooDeep) return { root: tree.root, fault };
  return {
    root: undefined,
    fault: { span: fault.span, limit: true, message: TOO_DEEP },
  };
}

function parseWithinStack(text: string): Document.Parsed | undefined {
  try {
    return parseDocument(text, OPTIONS);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function faultOf({ code, message, pos }: YAMLError, text: string): SyntaxFault {
  const lastCharacter = Math.max(0, text.trimEnd().length - 1);
  let at = Math.min(pos[0], lastCharacter);
  // A line that is indented too far is read as more of the value above, and the parser blames that value.
  const swallowedLine = code === 'BLOCK_AS_IMPLICIT_KEY' || code === 'MULTILINE_IMPLICIT_KEY';
  const continuesValue = swallowedLine && /\S/.test(text.slice(lineStart(text, at), at).replace(/^[ -]+/, ''));
  if (continuesValue && !/:(?:\s|$)/.test(text.slice(at, lineEnd(text, at)))) {
    at = Math.min(lineEnd(text, at) + text.slice(lineEnd(text, at)).search(/\S|$/), lastCharacter);
    return {
      span: wordAt(text, at),
      message: 'This line is indented deeper than the one above, which already has a value.',
    };
  }
  if (code !== 'TAB_AS_INDENT') at = Math.min(at + Math.max(0, text.slice(at).search(/\S/)), lastCharacter);
  return { span: wordAt(text, at), message: PLAIN_MESSAGES[code] ?? `${message.replace(/\.$/, '')}.` };
}

const PLAIN_MESSAGES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML is indented with spaces, and this is a tab.',
  BLOCK_AS_IMPLICIT_KEY: 'A value cannot hold ": " unless it is quoted. Start a new line, or add quotes.',
  MULTILINE_IMPLICIT_KEY: 'This line needs a key, a colon and a space.',
};

function wordAt(text: string, start: number): Span {
  const length = /^[^\s:]{1,80}/u.exec(text.slice(start, start + 160))?.[0].length ?? 1;
  return { start, end: Math.min(start + length, text.length) };
}
