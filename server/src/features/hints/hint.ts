import type { Location } from '../../analysis/results';
import type { Subject } from '../../capacity/predictions';
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Position } from '../../syntax/lines';
import type { Block } from '../markup';

export interface Hint {
  readonly position: Position;
  readonly parts: readonly HintPart[];
  readonly tooltip?: string | undefined;
  readonly hover?: readonly Block[] | undefined;
}

export interface HintPart {
  readonly text: string;
  readonly location?: Location | undefined;
}

/** An inlay hint before it has a position and a final wording. */
export interface FieldHint {
  /** The field after which the hint is shown. */
  readonly after: FieldPath;
  /** Alternatives from the longest to the shortest. The first that fits on the line is shown. */
  readonly wordings: readonly (string | readonly HintPart[])[];
  readonly tooltip?: string;
  /** Formatted content that is shown in place of a tooltip. */
  readonly hover?: readonly Block[];
  /** The workloads that the hint summarises, each in one target. Their change since the last commit is added later. */
  readonly subjects?: readonly Subject[];
  /** The containers that the hint's field sizes. If there are none, the change is that of the whole workloads. */
  readonly containers?: readonly string[];
}
