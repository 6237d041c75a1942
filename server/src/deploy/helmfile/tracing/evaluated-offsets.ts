// Leads from an offset in the evaluated text of a template to the text or the action that produced it.
import { countLeading, groupBy } from '../../../base/collections';
import type { Span } from '../../../syntax/tree';
import type { StateDocument } from '../documents';
import type { Segment } from '../segments';
import { readActions, type Action } from './scopes';

/** One execution of an action, with the span of its output. */
export interface Output extends Span {
  readonly action: Action;
  readonly text: string;
  /** Returns how many iterations of a `range` around the action have ended before this execution. */
  readonly countIterations: (loop: Action) => number;
}

export class EvaluatedOffsets {
  private readonly actions: ReadonlyMap<number, Action>;
  /** The positions in `segments` of each action's executions. A `range` has one more for each iteration. */
  private readonly executions: ReadonlyMap<number, readonly number[]>;
  private readonly segments: readonly Segment[];

  constructor(private readonly document: StateDocument) {
    const segments = (this.segments = document.segments);
    this.actions = segments.length > 0 ? readActions(document.source) : new Map();
    this.executions = groupBy(segments.keys(), (index) => (segments[index]?.isAction ? segments[index].from : -1));
  }

  /** Returns the offset in the file. All the output of an action has the offset of that action. */
  toFileOffset(offset: number): number {
    const segment = this.segments[this.findSegment(offset)];
    if (!segment) return this.document.start + offset;
    return this.document.start + segment.from + (segment.isAction ? 0 : offset - segment.at);
  }

  /** Returns the output that holds all of a span. */
  findOutputAround({ start, end }: Span): Output | undefined {
    const output = this.getOutput(this.findSegment(start));
    return output && end <= output.end ? output : undefined;
  }

  /** Lists the outputs that make up a part of a span. */
  listOutputsIn({ start, end }: Span): Output[] {
    const outputs: Output[] = [];
    for (let index = Math.max(0, this.findSegment(start)); (this.segments[index]?.at ?? end) < end; index++) {
      const output = this.getOutput(index);
      if (output && output.end > output.start) outputs.push(output);
    }
    return outputs;
  }

  private getOutput(index: number): Output | undefined {
    const segment = this.segments[index];
    const action = segment?.isAction ? this.actions.get(segment.from) : undefined;
    if (!segment || !action) return undefined;
    const countIterations = (loop: Action): number => {
      const [own = [], outer = []] = [loop, loop.loop].map((range) => this.executions.get(range?.start ?? NaN));
      const outerStart = outer[countLeading(outer, (position) => position < index) - 1] ?? -1;
      const countBefore = (end: number): number => countLeading(own, (position) => position < end);
      return countBefore(index) - countBefore(outerStart) - 2;
    };
    const end = this.segments[index + 1]?.at ?? this.document.text.length;
    return { start: segment.at, end, text: this.document.text.slice(segment.at, end), action, countIterations };
  }

  /** Returns the position of the last segment that starts at or before an offset, or -1. */
  private findSegment(offset: number): number {
    return countLeading(this.segments, ({ at }) => at <= offset) - 1;
  }
}
