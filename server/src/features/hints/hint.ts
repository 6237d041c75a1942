import type { Position } from '../../syntax/lines';
import type { Block } from '../markup';
import type { HintPart } from './field-hint';

export interface Hint {
  readonly position: Position;
  readonly parts: readonly HintPart[];
  readonly tooltip?: string | undefined;
  readonly hover?: readonly Block[] | undefined;
}
