// Finds the changed sizes that no compared workload explains, and that belong to no known target.
import { groupBy } from '../../base/collections';
import { searchedTextOf } from '../accounting/file-sizes';
import { describeUnclaimed, findDoubtfulSizes } from '../accounting/unclaimed';
import type { NotCompared, Versions } from '../change-model';
import type { AnalysisContext } from '../context';
import type { Location } from '../results';
import type { Sides } from './moves';
import { isExplainedByRender, isLostInRender, staysUnresolved } from './rendered-sizes';
import { compareWrittenSizes, describeSizeChanges, listSizesInFile, type PlacedSize } from './written-size-changes';

/** Returns one entry per file. `reported` lists the sizes that another entry already names. */
export function findUnclaimedChanges(
  sides: Sides,
  changed: ReadonlySet<string>,
  reported: readonly Location[],
): NotCompared[] {
  const paths = [...changed].sort();
  const listUncertain = (context: AnalysisContext): Set<string> =>
    new Set(paths.flatMap((path) => findDoubtfulSizes(context, path).map(({ start }) => `${start} ${path}`)));
  const uncertain = { before: listUncertain(sides.before), after: listUncertain(sides.after) };
  const isUnexplained = (change: Versions<PlacedSize>): boolean => {
    const { before, after } = change;
    const latest = after ?? before;
    if (!latest) return false;
    if (uncertain[after ? 'after' : 'before'].has(`${latest.size.start} ${latest.holder}`))
      return !isExplainedByRender(sides, latest.holder);
    // The workload is compared, but what it requests after the change is not known.
    const isUnknown = !!before && !!after && staysUnresolved(sides.after, after);
    return isUnknown || isLostInRender(sides, latest.holder, change);
  };
  const collectSizes = (context: AnalysisContext): PlacedSize[] =>
    paths.flatMap((path) => listSizesInFile(context, path));
  const toKey = ({ file, range }: Location): string => JSON.stringify([file, range.start]);
  const reportedKeys = new Set(reported.map(toKey));
  const changes = describeSizeChanges(
    compareWrittenSizes(collectSizes(sides.before), collectSizes(sides.after)).filter(isUnexplained),
  ).filter(({ location }) => !reportedKeys.has(toKey(location)));
  return [...groupBy(changes, ({ location }) => location.file)].map(([path, sizes]) => ({
    ...describeUnclaimed(sides.after, sizes[0].location, sizes.length > 1 ? 'the changed sizes' : 'the changed size'),
    side: findSide(sides, path),
    sizes,
    isBlocking: true,
  }));
}

/** Returns the side or sides on which a file exists. */
function findSide({ before, after }: Sides, path: string): NotCompared['side'] {
  if (searchedTextOf(after.workspace, path) === undefined) return 'before';
  return searchedTextOf(before.workspace, path) === undefined ? 'after' : 'both';
}
