import type { Location } from '../../analysis/results';
import type { Inline } from '../markup';

/** How a change is shown: in the terminal, in a pull request or on the editor's page. */
export interface Presentation {
  readonly nameOfFile: (path: string) => string;
  readonly where: 'command' | 'editor';
  /** Such as "origin/main (1a2b3c4)". */
  readonly baseline: string;
  /** Of each list. */
  readonly mostItems?: number;
}

/** A place in the baseline may be gone, and is no link. */
export function linkTo({ file, range }: Location, { nameOfFile }: Presentation, exists: boolean): Inline {
  return {
    text: `${nameOfFile(file)}:${range.start.line + 1}`,
    style: 'code',
    to: exists ? { file, range } : undefined,
  };
}
