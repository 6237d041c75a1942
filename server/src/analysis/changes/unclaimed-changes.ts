// The changed sizes that no compared workload explains, and that belong to no known target.
import { groupBy } from '../../base/collections';
import { searchedTextOf } from '../accounting/file-sizes';
import { describeUnclaimed, findDoubtfulSizes } from '../accounting/unclaimed';
import type { NotCompared, Versions } from '../change-model';
import type { AnalysisContext } from '../context';
import type { Location } from '../results';
import type { Sides } from './moves';
import { isExplainedByRender, isLostInRender, staysUnresolved } from './rendered-sizes';
import { compareWrittenSizes, describeSizeChanges, placeSizesOfFile, type PlacedSize } from './written-size-changes';

/** One entry for each file. `reported` are the sizes that another entry already names. */
export function findUnclaimedChanges(
  sides: Sides,
  changed: ReadonlySet<string>,
  reported: readonly Location[],
): NotCompared[] {
  const paths = [...changed].sort();
  const listDoubtful = (context: AnalysisContext): Set<string> =>
    new Set(paths.flatMap((path) => findDoubtfulSizes(context, path).map(({ start }) => `${start} ${path}`)));
  const doubtful = { before: listDoubtful(sides.before), after: listDoubtful(sides.after) };
  const isDoubtful = (change: Versions<PlacedSize>): boolean => {
    const { before, after } = change;
    const latest = after ?? before;
    if (!latest) return false;
    if (doubtful[after ? 'after' : 'before'].has(`${latest.size.start} ${latest.holder}`))
      return !isExplainedByRender(sides, latest.holder);
    // The workload is compared, but what it requests after the change is not known.
    const isUnknown = !!before && !!after && staysUnresolved(sides.after, after);
    return isUnknown || isLostInRender(sides, latest.holder, change);
  };
  const placeAll = (context: AnalysisContext): PlacedSize[] => paths.flatMap((path) => placeSizesOfFile(context, path));
  const keyOf = ({ file, range }: Location): string => JSON.stringify([file, range.start]);
  const known = new Set(reported.map(keyOf));
  const changes = describeSizeChanges(
    compareWrittenSizes(placeAll(sides.before), placeAll(sides.after)).filter(isDoubtful),
  ).filter(({ location }) => !known.has(keyOf(location)));
  return [...groupBy(changes, ({ location }) => location.file)].map(([path, sizes]) => ({
    ...describeUnclaimed(sides.after, sizes[0].location, sizes.length > 1 ? 'the changed sizes' : 'the changed size'),
    side: sideOf(sides, path),
    sizes,
    isBlocking: true,
  }));
}

function sideOf({ before, after }: Sides, path: string): NotCompared['side'] {
  if (searchedTextOf(after.workspace, path) === undefined) return 'before';
  return searchedTextOf(before.workspace, path) === undefined ? 'after' : 'both';
}
