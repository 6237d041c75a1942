// Runs the three stages of the `yaml` package one by one, so that a limit can stop them before the memory is spent.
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
  /** The first that kubectl would mind too. */
  readonly error: ParserError | undefined;
  readonly comments: readonly Span[];
}

/** The tokens that are left. A document shares them with the YAML that is embedded in it. */
export interface Budget {
  tokens: number;
}

type ErrorPlace = number | readonly [number, ...number[]] | { readonly offset: number };
type ErrorHandler = (place: ErrorPlace, code: ErrorCode, message: string, isWarning?: boolean) => void;

const OPTIONS = { schema: 'failsafe', uniqueKeys: false, merge: false, resolveKnownTags: false } as const;
/** Beside the open collections, the parser's stack holds the document and a scalar. */
const MAX_STACK = MAX_DEPTH + 2;

export function compose(text: string, budget: Budget): Composed {
  const comments: Span[] = [];
  let error: ParserError | undefined;
  const onError: ErrorHandler = (place, code, message, isWarning) => {
    if (!error && !isWarning && !isToleratedByKubectl(code, message)) error = { code, message, offset: startOf(place) };
  };
  // The composer's own handler keeps an Error with a stack trace for each fault, and a document may have millions.
  const composer = new Composer(OPTIONS);
  Object.assign(composer, { onError });
  const tokens = syntaxOf(text, budget, comments);
  const [first, second] = composer.compose(withoutErrors(tokens, onError), true, text.length);
  if (second) onError(second.range, 'MULTIPLE_DOCS', 'Only one YAML document is allowed here');
  return { contents: first?.contents ?? null, error, comments };
}

function* withoutErrors(tokens: readonly CST.Token[], onError: ErrorHandler): Generator<CST.Token> {
  for (const token of tokens) {
    if (token.type !== 'error') yield token;
    else onError(token, 'UNEXPECTED_TOKEN', token.message + (token.source && `: ${JSON.stringify(token.source)}`));
  }
}

function syntaxOf(text: string, budget: Budget, comments: Span[]): CST.Token[] {
  // Line breaks count inside a scalar too, since the composer takes it apart line by line.
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) spendToken(budget);
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let isAtScalar = false;
  for (const lexeme of new Lexer().lex(text)) {
    const start = parser.offset;
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_STACK) throw new LimitReached('depth', start);
    // The lexer also sends signals that stand for no text, such as the one before a plain or block scalar.
    if (parser.offset > start && lexeme !== '\n' && lexeme !== '\r\n') spendToken(budget);
    if (!isAtScalar && lexeme.startsWith('#')) comments.push({ start, end: parser.offset });
    isAtScalar = lexeme === CST.SCALAR;
  }
  return [...tokens, ...parser.end()];
}

function spendToken(budget: Budget): void {
  if (--budget.tokens < 0) throw new LimitReached('tokens');
}

function isToleratedByKubectl(code: ErrorCode, message: string): boolean {
  if (code === 'BAD_DQ_ESCAPE') return message.endsWith("\\'");
  return code === 'TAG_RESOLVE_FAILED' || (code === 'MISSING_CHAR' && message.startsWith('Comments must be separated'));
}

function startOf(place: ErrorPlace): number {
  if (typeof place === 'number') return place;
  return 'offset' in place ? place.offset : place[0];
}
