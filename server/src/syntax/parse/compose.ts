// Runs the `yaml` package's lexer, parser and composer separately, so that a limit stops them before memory runs out.
import { Composer, CST, Lexer, Parser, type ErrorCode, type ParsedNode } from 'yaml';
import type { Span } from '../tree';
import { LimitReached, MAX_DEPTH } from './limits';

export interface ParserError {
  readonly code: ErrorCode;
  readonly message: string;
  readonly offset: number;
}

export interface Composed {
  readonly contents: ParsedNode | null;
  /** The first error that kubectl would also report. */
  readonly error: ParserError | undefined;
  readonly comments: readonly Span[];
}

/** The number of tokens that may still be parsed. A document shares one budget with the YAML embedded in it. */
export interface TokenBudget {
  tokens: number;
}

type ErrorPlace = number | readonly [number, ...number[]] | { readonly offset: number };
type ErrorHandler = (place: ErrorPlace, code: ErrorCode, message: string, isWarning?: boolean) => void;

const OPTIONS = { schema: 'failsafe', uniqueKeys: false, merge: false, resolveKnownTags: false } as const;
/** The parser's stack holds the document and a scalar as well as the open collections. */
const MAX_STACK = MAX_DEPTH + 2;

export function compose(text: string, budget: TokenBudget): Composed {
  const comments: Span[] = [];
  let error: ParserError | undefined;
  const onError: ErrorHandler = (place, code, message, isWarning) => {
    if (!error && !isWarning && !isToleratedByKubectl(code, message))
      error = { code, message, offset: getStartOffset(place) };
  };
  // The composer's private handler keeps an Error with a stack trace for each error, and a document may have millions.
  const composer = new Composer(OPTIONS);
  Object.assign(composer, { onError });
  const tokens = parseTokens(text, budget, comments);
  const [first, second] = composer.compose(divertErrors(tokens, onError), true, text.length);
  if (second) onError(second.range, 'MULTIPLE_DOCS', 'Only one YAML document is allowed here');
  return { contents: first?.contents ?? null, error, comments };
}

function* divertErrors(tokens: readonly CST.Token[], onError: ErrorHandler): Generator<CST.Token> {
  for (const token of tokens) {
    if (token.type !== 'error') yield token;
    else onError(token, 'UNEXPECTED_TOKEN', token.message + (token.source && `: ${JSON.stringify(token.source)}`));
  }
}

/** Returns the concrete syntax tree, and adds the span of each comment to `comments`. */
function parseTokens(text: string, budget: TokenBudget, comments: Span[]): CST.Token[] {
  // Line breaks count inside a scalar too, since the composer takes it apart line by line.
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) spendToken(budget);
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let isAtScalar = false;
  for (const lexeme of new Lexer().lex(text)) {
    const start = parser.offset;
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_STACK) throw new LimitReached('depth', start);
    // The lexer also emits control lexemes that cover no text, such as the one before a plain or block scalar.
    if (parser.offset > start && lexeme !== '\n' && lexeme !== '\r\n') spendToken(budget);
    if (!isAtScalar && lexeme.startsWith('#')) comments.push({ start, end: parser.offset });
    isAtScalar = lexeme === CST.SCALAR;
  }
  return [...tokens, ...parser.end()];
}

function spendToken(budget: TokenBudget): void {
  if (--budget.tokens < 0) throw new LimitReached('tokens');
}

function isToleratedByKubectl(code: ErrorCode, message: string): boolean {
  if (code === 'BAD_DQ_ESCAPE') return message.endsWith("\\'");
  return code === 'TAG_RESOLVE_FAILED' || (code === 'MISSING_CHAR' && message.startsWith('Comments must be separated'));
}

function getStartOffset(place: ErrorPlace): number {
  if (typeof place === 'number') return place;
  return 'offset' in place ? place.offset : place[0];
}

export interface Token extends Span {
  /** `scalar` covers every style of scalar, and includes the quotes. */
  readonly kind: 'scalar' | 'comment' | 'other';
  readonly isInFlow: boolean;
}

/** Yields the tokens of a text. Lexing builds no tree, so it needs no limits. */
export function* tokenize(text: string): Generator<Token> {
  let [start, flowDepth, isAtScalar] = [0, 0, false];
  for (const lexeme of new Lexer().lex(text)) {
    // A control lexeme precedes a plain or block scalar, whose own text may look like any other token.
    const type: CST.TokenType | null = isAtScalar ? 'single-quoted-scalar' : CST.tokenType(lexeme);
    isAtScalar = type === 'scalar';
    if (type === 'flow-map-start' || type === 'flow-seq-start') flowDepth++;
    else if (type === 'flow-map-end' || type === 'flow-seq-end') flowDepth = Math.max(0, flowDepth - 1);
    else if (type === 'flow-error-end') flowDepth = 0;
    if (isAtScalar || type === 'doc-mode' || type === 'flow-error-end') continue;
    const kind = type === 'comment' ? type : type?.endsWith('-scalar') ? 'scalar' : 'other';
    yield { kind, start, end: (start += lexeme.length), isInFlow: flowDepth > 0 };
  }
}
