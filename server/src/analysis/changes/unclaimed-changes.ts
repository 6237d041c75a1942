// Finds the changed sizes (requests, limits, replica counts) that no compared workload or known target explains.
import { groupBy, isDeepEqual } from '../../base/collections';
import type { Manifest } from '../../manifest/manifest';
import { findSizes, isPlaceholder, normalizeValue } from '../../manifest/sizes/written-sizes';
import { readUnreadSizes } from '../../render/unread-fields';
import { isRenderSource, listRendersThatMayRead, scalesNothing } from '../accounting/claims';
import { describeUnclaimed, findUncertainSizes, getSearchedText } from '../accounting/unclaimed';
import type { NotCompared, VersionPair, Versions } from '../change-model';
import type { AnalysisContext } from '../context';
import type { Location } from '../results';
import { listActiveRenders, listManifests } from '../workspace/workspace';
import type { Sides } from './moves';
import { compareWrittenSizes, describeSizeChanges, listSizesInFile, type PlacedSize } from './written-size-changes';

/** Returns one entry per file. `reported` lists the sizes that another entry already names. */
export function findUnclaimedChanges(sides: Sides, changed: ReadonlySet<string>, reported: Location[]): NotCompared[] {
  const paths = [...changed].sort();
  const listUncertainKeys = (context: AnalysisContext): Set<string> =>
    new Set(paths.flatMap((path) => findUncertainSizes(context, path).map(({ start }) => `${start} ${path}`)));
  const uncertainKeys = { before: listUncertainKeys(sides.before), after: listUncertainKeys(sides.after) };
  const isUnexplained = (change: VersionPair<PlacedSize>): boolean => {
    const { before, after, latest } = change;
    if (uncertainKeys[after ? 'after' : 'before'].has(`${latest.size.start} ${latest.holder}`))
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
    ...describeUnclaimed(
      sides.after,
      sizes[0].location,
      sizes.length > 1 ? 'the changed resource settings' : 'the changed resource setting',
    ),
    side: findSide(sides, path),
    sizes,
    isBlocking: true,
  }));
}

function findSide({ before, after }: Sides, path: string): NotCompared['side'] {
  if (getSearchedText(after.workspace, path) === undefined) return 'before';
  return getSearchedText(before.workspace, path) === undefined ? 'after' : 'both';
}

/** The size values in a render's output: `counted` ones belong to a workload or a policy, and `lost` ones do not. */
type RenderedSizes = Record<'counted' | 'lost', readonly string[]>;

/** Whether the sizes of workloads or policy have changed in a render that may read the file. */
function isExplainedByRender(sides: Sides, path: string): boolean {
  const ids = listRendersThatMayRead(sides.after, path).map(({ id }) => id);
  return pairRenders(sides, ids).some(([earlier, later]) => !isDeepEqual(earlier.counted, later.counted));
}

/** Whether a change shows only in rendered objects that are not counted, such as a ConfigMap with a pod template. */
function isLostInRender(sides: Sides, path: string, { before, after }: Versions<PlacedSize>): boolean {
  const ids = listActiveRenders(sides[after ? 'after' : 'before'].workspace, path).map(
    ({ renderable }) => renderable.id,
  );
  const renders = pairRenders(sides, ids);
  const values = [before, after].flatMap((version) => (version ? normalizeValue(version.size) : []));
  const hasChangedIn = (part: keyof RenderedSizes): boolean =>
    renders.some(([earlier, later]) =>
      values.some((value) => countOccurrences(value, earlier[part]) !== countOccurrences(value, later[part])),
    );
  return hasChangedIn('lost') && !hasChangedIn('counted');
}

/** Whether a size is a placeholder that no render fills in, so that its value is not known. */
function staysUnresolved(context: AnalysisContext, { holder, size }: PlacedSize): boolean {
  if (!isPlaceholder(size)) return false;
  const { workspace } = context;
  const value = normalizeValue(size);
  const renders = listActiveRenders(workspace, holder);
  if (renders.length > 0)
    return renders.some(({ renderable }) => context.once(listRenderedSizes, renderable.id)?.counted.includes(value));
  const manifest = workspace.files.get(holder)?.source.manifestAt(size.start)?.manifest;
  return !isRenderSource(context, holder) && !!manifest && isCounted(context, manifest);
}

function pairRenders({ before, after }: Sides, ids: readonly string[]): (readonly [RenderedSizes, RenderedSizes])[] {
  return ids.flatMap((id) => {
    const [earlier, later] = [before.once(listRenderedSizes, id), after.once(listRenderedSizes, id)];
    return earlier && later ? [[earlier, later] as const] : [];
  });
}

function listRenderedSizes(context: AnalysisContext, id: string): RenderedSizes | undefined {
  const output = context.workspace.renders.get(id)?.output;
  if (!output) return undefined;
  const listValues = (manifests: readonly Manifest[]): string[] =>
    manifests.flatMap(({ text }) => findSizes('', text)).flatMap(({ sizes }) => sizes.map(normalizeValue));
  const manifests = listManifests(output);
  const unusedAutoscalers = manifests.filter(({ objects }) => objects.some((object) => scalesNothing(context, object)));
  return {
    counted: listValues(manifests.filter((manifest) => isCounted(context, manifest))),
    lost: [...listValues(unusedAutoscalers), ...readUnreadSizes(output.source.text)],
  };
}

function isCounted(context: AnalysisContext, { objects }: Manifest): boolean {
  return objects.some((object) => object.type !== 'other' && !scalesNothing(context, object));
}

function countOccurrences(value: string, values: readonly string[]): number {
  return values.filter((candidate) => candidate === value).length;
}
