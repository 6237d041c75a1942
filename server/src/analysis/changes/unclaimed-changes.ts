// The changed sizes that no compared workload explains, and that belong to no known target.
import { groupBy, isDeepEqual } from '../../base/collections';
import { findSizes, normalizeValue } from '../../manifest/sizes/written-sizes';
import type { Renderable } from '../../render/renderer';
import { listRendersThatMayRead } from '../accounting/claims';
import { searchedTextOf } from '../accounting/file-sizes';
import { describeUnclaimed, findDoubtfulSizes } from '../accounting/unclaimed';
import type { NotCompared, Versions } from '../change-model';
import type { AnalysisContext } from '../context';
import type { Location } from '../results';
import { manifestsOf } from '../workspace/workspace';
import type { Sides } from './moves';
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
  if (doubtful.before.size + doubtful.after.size === 0) return [];

  const isDoubtful = ({ before, after }: Versions<PlacedSize>): boolean =>
    doubtful[after ? 'after' : 'before'].has(
      `${(after ?? before)?.size.start ?? ''} ${(after ?? before)?.holder ?? ''}`,
    );
  const placeAll = (context: AnalysisContext): PlacedSize[] => paths.flatMap((path) => placeSizesOfFile(context, path));
  const keyOf = ({ file, range }: Location): string => JSON.stringify([file, range.start]);
  const known = new Set(reported.map(keyOf));
  const changes = describeSizeChanges(
    compareWrittenSizes(placeAll(sides.before), placeAll(sides.after)).filter(isDoubtful),
  ).filter(({ location }) => !known.has(keyOf(location)));
  return [...groupBy(changes, ({ location }) => location.file)]
    .filter(([path]) => !isExplainedByRender(sides, path))
    .map(([path, sizes]) => ({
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

/** Whether a render that may read the file now gives its workloads or its policy other sizes. */
function isExplainedByRender({ before, after }: Sides, path: string): boolean {
  return listRendersThatMayRead(after, path).some((renderable) => {
    const [earlier, later] = [listRenderedSizes(before, renderable), listRenderedSizes(after, renderable)];
    return earlier && later && !isDeepEqual(earlier, later);
  });
}

function listRenderedSizes({ workspace }: AnalysisContext, { id }: Renderable): string[] | undefined {
  const output = workspace.renders.get(id)?.output;
  const counted = manifestsOf(output).filter(({ objects }) => objects.some(({ type }) => type !== 'other'));
  return output && counted.flatMap(({ text }) => findSizes('', text)).flatMap(({ sizes }) => sizes.map(normalizeValue));
}
