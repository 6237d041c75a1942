// The source map of a template's output. The template prints a mark before each piece of text and each action.
import { hashString } from '../../base/persistent-map';

/** A piece of the output that starts at `at`, and comes from the span `from` to `to` of the template. */
export interface Segment {
  readonly at: number;
  readonly from: number;
  readonly to: number;
  /** Literal text is copied as it stands. Each iteration of a `range` starts with an empty segment of that action. */
  readonly isAction: boolean;
}

export interface EvaluatedText {
  readonly text: string;
  /** Empty if the text is not from a template. */
  readonly segments: readonly Segment[];
  /** The template has been edited since it was evaluated, so the segments refer to an earlier version. */
  readonly isStale: boolean;
}

const MARK = /⟦(?:(\d+)([:~])(\d+)|#\d+)⟧/g;

export function writeMark(from: number, to: number, isAction: boolean): string {
  return `⟦${from}${isAction ? '~' : ':'}${to}⟧`;
}

/** Returns the mark that starts the output, and says which version of the template the output is from. */
export function writeVersionMark(source: string): string {
  return `⟦#${hashString(source)}⟧`;
}

export function readMarks(output: string, source: string): EvaluatedText {
  const segments: Segment[] = [];
  let removed = 0;
  const text = output.replace(MARK, (mark, from: string | undefined, sign: string, to: string, offset: number) => {
    if (from) segments.push({ at: offset - removed, from: Number(from), to: Number(to), isAction: sign === '~' });
    removed += mark.length;
    return '';
  });
  return { text, segments, isStale: !output.startsWith(writeVersionMark(source)) };
}
