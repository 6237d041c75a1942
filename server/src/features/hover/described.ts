import type { Span } from '../../syntax/tree';
import type { Block } from '../markup';

/** A hover's content, and the text that it is about. */
export interface Described {
  readonly span: Span;
  readonly blocks: readonly Block[];
}
