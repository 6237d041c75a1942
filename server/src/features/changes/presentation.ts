import type { Location } from '../../analysis/results';
import type { Inline } from '../markup';

/** The options that differ between the terminal, a pull request comment and the editor's page. */
export interface Presentation {
  readonly nameOfFile: (path: string) => string;
  readonly where: 'command' | 'editor';
  /** The name of the baseline, such as "origin/main (1a2b3c4)". */
  readonly baseline: string;
  /** The maximum length of each list. */
  readonly maxItems?: number;
}

/**
 * Formats a location as "file:line". The text is a link only if `exists`, since a location in the baseline may be gone.
 */
export function formatLocation({ file, range }: Location, { nameOfFile }: Presentation, exists: boolean): Inline {
  return {
    text: `${nameOfFile(file)}:${range.start.line + 1}`,
    style: 'code',
    to: exists ? { file, range } : undefined,
  };
}
