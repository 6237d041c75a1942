// Finds the gaps (targets that are not counted) that a change touches, and decides whether the change can pass although
// they were not compared.
import { groupBy, isDeepEqual, pairUp, uniqueBy } from '../../base/collections';
import { getBaseName } from '../../base/paths';
import { finish } from '../../base/task';
import { lacksProgram } from '../../render/gap';
import { isAccountedFor } from '../accounting/claims';
import { pairVersions, type NotCompared, type Versions, type WrittenSizeChange } from '../change-model';
import type { GapSubject } from '../rendering/gap-notices';
import { listValueFlows } from '../rendering/value-flows';
import type { NotCounted, ValueFlow } from '../results';
import { listUserPaths } from '../workspace/workspace';
import { compareEffectiveSizes } from './effective-sizes';
import { describeSource, listDefinitions, listDocumentSizes, readsFile, type GapVersion } from './gap-inputs';
import { findLostGuesses } from './lost-guesses';
import { mayBeSameEnvironment, type Sides } from './moves';
import { findUnclaimedChanges } from './unclaimed-changes';
import { compareWrittenSizes, describeSizeChanges, listSizesInFile, type PlacedSize } from './written-size-changes';

export interface GapComparison<T> {
  readonly notCompared: (NotCompared & Partial<T>)[];
  readonly untouched: T[];
  /** The gaps that exist only after the change. */
  readonly added: GapVersion[];
}

export function compareGaps<T extends NotCounted>(
  sides: Sides,
  gaps: Record<keyof Sides, ReadonlyMap<T, GapSubject>>,
  changed: ReadonlySet<string>,
): GapComparison<T> {
  const listVersions = (side: keyof Sides): (GapVersion & { gap: T })[] =>
    [...gaps[side]].map(([gap, subject]) => ({ ...subject, gap, context: sides[side] }));
  const [before, after] = [listVersions('before'), listVersions('after')];
  const pairs = pairVersions(before, after, matchGaps(sides, before, after));
  const pairsByIsTouched = groupBy(pairs, (pair) => isTouched(pair, changed) || compareEffectiveSizes(pair).length > 0);
  const touchedGaps = (pairsByIsTouched.get(true) ?? []).map((pair): T & NotCompared => {
    // The sizes of unclaimed files are compared across all files below, so that moving a file is not a change.
    const sizes = pair.latest.gap.cause === 'unclaimed' ? [] : listChangedSizes(sides, pair, changed);
    const side = pair.after ? (pair.before ? 'both' : 'after') : 'before';
    return { ...pair.latest.gap, side, sizes, isBlocking: isBlocking(pair, sizes) };
  });
  const reportedLocations = touchedGaps.flatMap(({ sizes }) => sizes.map(({ location }) => location));
  const changes = [...findUnclaimedChanges(sides, changed, reportedLocations), ...findLostGuesses(sides)];
  const unclaimedChanges = uniqueBy(changes, ({ location }) => location.file) as (NotCompared & Partial<T>)[];
  const filesWithChangedSizes = new Set(unclaimedChanges.map(({ location }) => location.file));
  const distinctGaps = touchedGaps.filter(
    ({ cause, location }) => cause !== 'unclaimed' || !filesWithChangedSizes.has(location.file),
  );
  return {
    notCompared: [...distinctGaps, ...unclaimedChanges],
    untouched: (pairsByIsTouched.get(false) ?? []).map(({ latest }) => latest.gap),
    added: pairs.flatMap((pair) => (pair.before ? [] : pair.latest)),
  };
}

export function describeUnreadableSubmodule(folder: string): NotCompared {
  const start = { line: 0, character: 0 };
  return {
    side: 'both',
    cause: 'unsupported',
    reason:
      'the submodule points to a different commit, and the old or the new commit is not checked out or fetched. Run git submodule update --init',
    kind: 'Submodule',
    name: getBaseName(folder),
    environment: undefined,
    namespace: undefined,
    location: { file: folder, range: { start, end: start } },
    sizes: [],
    isBlocking: true,
  };
}

function matchGaps<V extends GapVersion>(sides: Sides, before: readonly V[], after: readonly V[]): Map<V, V> {
  const toNameKey = ({ gap: { kind, name, namespace } }: V): string => [kind, name, namespace].join('\0');
  const toTitleKey = (version: V): string => `${toNameKey(version)}\0${version.gap.environment ?? ''}`;
  const hasMoved = ({ uncounted: earlier }: V, { uncounted: later }: V): boolean =>
    !!earlier && !!later && mayBeSameEnvironment(sides, earlier.environment, later.environment);
  return pairUp(before, after, [
    { keyOf: (version) => [toTitleKey(version), version.gap.reason, version.gap.location.file].join('\0') },
    { keyOf: (version) => toTitleKey(version) + version.gap.reason },
    { keyOf: toTitleKey },
    // An assumed namespace can change with the surrounding files, so this matcher ignores the namespace.
    { keyOf: ({ gap }) => [gap.kind, gap.name, gap.environment, gap.location.file].join('\0') },
    { keyOf: (version) => toNameKey(version) + version.gap.reason, allows: hasMoved },
    { keyOf: toNameKey, allows: hasMoved },
  ]);
}

function isTouched({ before: earlier, after: later }: Versions<GapVersion>, changed: ReadonlySet<string>): boolean {
  return (
    !later ||
    earlier?.gap.reason !== later.gap.reason ||
    !isDeepEqual(listDefinitions(earlier), listDefinitions(later)) ||
    [...changed].some((path) => readsFile(later, path) || readsFile(earlier, path))
  );
}

/** Whether a touched gap fails the comparison. Removing a target, or making it countable, never does. */
function isBlocking({ before: earlier, after: later }: Versions<GapVersion>, sizes: WrittenSizeChange[]): boolean {
  if (!later) return false;
  if (sizes.length > 0 || lacksProgram(later.gap)) return true;
  if (earlier) return describeSource(earlier) !== describeSource(later);
  // A new gap blocks only if it has a remote source or a deployer, such as an Argo CD Application.
  return later.gap.remote !== undefined || later.uncounted?.deployment?.by !== undefined;
}

function listChangedSizes(sides: Sides, pair: Versions<GapVersion>, changed: ReadonlySet<string>): WrittenSizeChange[] {
  const { before: earlier, after: later } = pair;
  // A target may now read different files, for example because it names another values file.
  const listInputs = (gap: GapVersion): unknown => [listDefinitions(gap)[0], gap.uncounted?.renderable?.sources];
  const mayReadOtherFiles = earlier && later && !isDeepEqual(listInputs(earlier), listInputs(later));
  const swappedPaths = mayReadOtherFiles
    ? listUserPaths(sides.after.workspace.inputs).filter((path) => readsFile(earlier, path) !== readsFile(later, path))
    : [];
  const paths = [...new Set([...changed, ...swappedPaths])].sort();
  const collectSizes = (side: keyof Sides): PlacedSize[] => {
    const [context, version, readingGap] = [sides[side], pair[side], pair[side] ?? earlier ?? later];
    const files = readingGap ? paths.filter((path) => readsFile(readingGap, path)) : [];
    const sizesInFiles = files.flatMap((path) => listSizesInFile(context, path));
    return [
      ...(version ? listDocumentSizes(version) : []),
      ...sizesInFiles.filter((size) => !readingGap || !isInCountedPart({ ...readingGap, context }, size)),
    ];
  };
  const written = describeSizeChanges(compareWrittenSizes(collectSizes('before'), collectSizes('after')));
  return written.length > 0 ? written : compareEffectiveSizes(pair);
}

/** Whether a size is in the counted part of a partly counted target: a local object, or a patch that reaches one. */
function isInCountedPart({ context, uncounted }: GapVersion, { holder, size }: PlacedSize): boolean {
  const source = uncounted?.isPartial ? context.workspace.files.get(holder)?.source : undefined;
  const manifest = source?.manifestAt(size.start)?.manifest;
  const reachesOutput = ({ place, subject }: ValueFlow): boolean =>
    subject.targetObject.binding.source === uncounted?.renderable?.id && isDeepEqual(place.path, size.path);
  return (
    !!manifest && (isAccountedFor(context, manifest) || finish(listValueFlows(context, manifest)).some(reachesOutput))
  );
}
