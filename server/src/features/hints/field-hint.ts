import type { Location } from '../../analysis/results';
import type { Subject } from '../../capacity/predictions';
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Block } from '../markup';

export interface HintPart {
  readonly text: string;
  readonly location?: Location | undefined;
}

export interface FieldHint {
  readonly after: FieldPath;
  /** The fullest first. The first that its line has room for is shown. */
  readonly wordings: readonly (string | readonly HintPart[])[];
  readonly tooltip?: string;
  /** In place of a tooltip. */
  readonly hover?: readonly Block[];
  /** The workloads that it sums up, and the wordings for them that name no environment. */
  readonly subjects?: readonly Subject[];
  readonly briefWordings?: readonly string[];
}
