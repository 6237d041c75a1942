import { CST, Lexer } from 'yaml';
import type { Span } from '../tree';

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
