import { toPlainText, type Block } from '../markup';

export interface HoverContent {
  readonly blocks: readonly Block[];
  /** Further blocks that few users need, which are shown on request. */
  readonly details?: readonly Block[];
}

/** A hover should be read in two seconds, which allows 60 words. One of them is kept for the link to the details. */
const MAX_WORDS = 59;
/** This many rows, with a header, a total and two lines of text, fit VS Code's hover without scrolling. */
export const MAX_ROWS = 5;

export function isBrief(blocks: readonly Block[]): boolean {
  return toPlainText(blocks).split(/\s+/).filter(Boolean).length <= MAX_WORDS;
}

/** Returns the first wording that is brief enough, or else the last. The wordings go from longest to shortest. */
export function chooseWording(wordings: readonly (readonly Block[])[]): readonly Block[] {
  return wordings.find(isBrief) ?? wordings.at(-1) ?? [];
}
