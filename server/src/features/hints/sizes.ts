// Marks each line with a size that is unused or not counted, and gives the cause and the remedy in the tooltip.
import type { Analysis } from '../../analysis/analysis';
import type { LocatedSizeState, UnusedCause } from '../../analysis/results';
import { groupBy } from '../../base/collections';
import type { Task } from '../../base/task';
import type { Position, Range } from '../../syntax/lines';
import { explainUncountedSize } from '../not-counted';
import { explainPinned } from '../pins';

interface StateHint {
  readonly position: Position;
  /** The state, such as `not counted`. */
  readonly word: string;
  readonly tooltip: string;
}

const UNUSED: Record<UnusedCause, [word: string, tooltip: string]> = {
  overridden: [
    'overridden',
    'Another file overrides this value wherever it is deployed. Change the value in that file instead.',
  ],
  unread: [
    'unused',
    'No workload, volume or policy uses this value: its component is disabled, or no template reads its key. Enable the component, correct the key, or remove the value.',
  ],
  'not-deployed': [
    'not deployed',
    'This value is checked, but is not included in totals because no known environment uses it. If it is deployed, list it under targets in .kube-headroom.yaml.',
  ],
};

/** Returns at most one hint for each line. A size whose render is still to come gets none. */
export function* hintSizeStates(analysis: Analysis, path: string, { start, end }: Range): Task<StateHint[]> {
  const getLine = ({ location }: LocatedSizeState): number => location.range.end.line;
  const sizes = (yield* analysis.listSizeStates(path)).filter(
    (size) => start.line <= getLine(size) && getLine(size) <= end.line,
  );
  const pinned = sizes.length > 0 ? analysis.listPinnedEnvironments(path) : [];
  const describeUnused = (cause: UnusedCause): [word: string, tooltip: string] =>
    cause === 'not-deployed' && pinned.length > 0
      ? ['pinned', `This value is checked, but is not included in totals. ${explainPinned(pinned)}`]
      : UNUSED[cause];
  return [...groupBy(sizes, getLine).values()].flatMap((onLine) => {
    // A flow map has several sizes on a line, and the hint follows the last one that it is about.
    const size =
      onLine.findLast(({ state }) => state === 'notCounted') ?? onLine.findLast(({ state }) => state === 'unused');
    if (!size || size.state === 'counted' || (size.state === 'notCounted' && size.gap.cause === 'pending')) return [];
    const [word, tooltip] =
      size.state === 'unused' ? describeUnused(size.cause) : ['not counted', explainUncountedSize(size.gap)];
    return { position: size.location.range.end, word, tooltip };
  });
}
