import { toPlainText, type Block } from '../markup';

/** A hover's content. */
export interface Described {
  readonly blocks: readonly Block[];
  /** What few people need, which is shown on request. */
  readonly details?: readonly Block[];
}

/** A hover is read in two seconds. One word is left for the link to its details. */
const MOST_WORDS = 59;
/** With a head, a total and two lines of text, this many fit VS Code's hover without scrolling. */
export const MOST_ROWS = 5;

export function isBrief(blocks: readonly Block[]): boolean {
  return toPlainText(blocks).split(/\s+/).filter(Boolean).length <= MOST_WORDS;
}

/** Of some wordings, the fullest first, the first that is brief enough. */
export function briefest(wordings: readonly (readonly Block[])[]): readonly Block[] {
  return wordings.find(isBrief) ?? wordings.at(-1) ?? [];
}
