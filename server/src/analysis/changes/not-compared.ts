// Finds the gaps that a change touches, and decides whether the change can pass although they were not compared.
import { groupBy, isDeepEqual } from '../../base/collections';
import { pairUp } from '../../base/pairs';
import { nameOf } from '../../base/paths';
import { finish } from '../../base/task';
import { lacksProgram } from '../../render/gap';
import { isAccountedFor } from '../accounting/claims';
import type { NotCompared, WrittenSizeChange } from '../change-model';
import type { AnalysisContext } from '../context';
import { feedsIn } from '../rendering/feeds';
import type { GapSubject } from '../rendering/gap-notices';
import type { Feed, NotCounted } from '../results';
import { pathsIn } from '../workspace/workspace';
import { describeSource, listDocuments, placeSizesOfDocuments, readsFile, type GapVersion } from './gap-inputs';
import { mayBeSameEnvironment, type Sides } from './moves';
import { findUnclaimedChanges } from './unclaimed-changes';
import { compareWrittenSizes, describeSizeChanges, listSizesInFile, type PlacedSize } from './written-size-changes';

interface TypedGapVersion<T extends NotCounted> extends GapVersion {
  readonly gap: T;
}

/** The two versions of a gap. At least one is defined. */
interface GapPair {
  readonly earlier: GapVersion | undefined;
  readonly later: GapVersion | undefined;
}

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
  const listVersions = (side: keyof Sides): TypedGapVersion<T>[] =>
    [...gaps[side]].map(([gap, subject]) => ({ ...subject, gap, context: sides[side] }));
  const [before, after] = [listVersions('before'), listVersions('after')];
  const earlierOf = pairGaps(sides, before, after);
  const paired = new Set(earlierOf.values());
  const byTouch = groupBy(after, (later) => isTouched(earlierOf.get(later), later, changed));
  const describeGap = (pair: GapPair, gap: T): T & NotCompared => {
    // The sizes of unclaimed files are compared across all files below, so that moving a file is not a change.
    const sizes = gap.cause === 'unclaimed' ? [] : listChangedSizes(sides, pair, changed);
    const side = pair.later ? (pair.earlier ? 'both' : 'after') : 'before';
    return { ...gap, side, sizes, isBlocking: isBlocking(pair, sizes) };
  };
  const touched = [
    ...(byTouch.get(true) ?? []).map((later) => describeGap({ earlier: earlierOf.get(later), later }, later.gap)),
    ...before
      .filter((version) => !paired.has(version))
      .map((earlier) => describeGap({ earlier, later: undefined }, earlier.gap)),
  ];
  const reported = touched.flatMap(({ sizes }) => sizes.map(({ location }) => location));
  const unclaimed = findUnclaimedChanges(sides, changed, reported);
  const withChangedSizes = new Set(unclaimed.map(({ location }) => location.file));
  const isReportedAsUnclaimed = ({ cause, location }: NotCounted): boolean =>
    cause === 'unclaimed' && withChangedSizes.has(location.file);
  return {
    notCompared: [
      ...touched.filter((gap) => !isReportedAsUnclaimed(gap)),
      ...(unclaimed as (NotCompared & Partial<T>)[]),
    ],
    untouched: (byTouch.get(false) ?? []).map(({ gap }) => gap),
    added: after.filter((version) => !earlierOf.has(version)),
  };
}

export function describeUnreadableSubmodule(folder: string): NotCompared {
  const start = { line: 0, character: 0 };
  return {
    side: 'both',
    cause: 'unsupported',
    reason: 'it has moved, and one of its two commits is not checked out or fetched. Run git submodule update --init',
    kind: 'Submodule',
    name: nameOf(folder),
    environment: undefined,
    namespace: undefined,
    location: { file: folder, range: { start, end: start } },
    sizes: [],
    isBlocking: true,
  };
}

function pairGaps<V extends GapVersion>(sides: Sides, before: readonly V[], after: readonly V[]): Map<V, V> {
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

function isTouched(earlier: GapVersion | undefined, later: GapVersion, changed: ReadonlySet<string>): boolean {
  const listTexts = (version: GapVersion): string[] => listDocuments(version).map(({ text }) => text.trim());
  return (
    earlier?.gap.reason !== later.gap.reason ||
    !isDeepEqual(listTexts(earlier), listTexts(later)) ||
    [...changed].some((path) => readsFile(later, path) || readsFile(earlier, path))
  );
}

/** Whether a touched gap fails the comparison. Removing a target, or making it countable, never does. */
function isBlocking({ earlier, later }: GapPair, sizes: readonly WrittenSizeChange[]): boolean {
  if (!later) return false;
  if (sizes.length > 0 || lacksProgram(later.gap)) return true;
  if (earlier) return describeSource(earlier) !== describeSource(later);
  return later.gap.remote !== undefined || later.uncounted?.deployment?.by !== undefined;
}

function listChangedSizes(
  sides: Sides,
  { earlier, later }: GapPair,
  changed: ReadonlySet<string>,
): WrittenSizeChange[] {
  // A target may now read different files, for example because it names another values file.
  const listInputs = (version: GapVersion): unknown => [
    listDocuments(version)[0]?.text,
    version.uncounted?.renderable?.sources,
  ];
  const mayReadOtherFiles = earlier && later && !isDeepEqual(listInputs(earlier), listInputs(later));
  const swapped = mayReadOtherFiles
    ? pathsIn(sides.after.workspace.inputs).filter((path) => readsFile(earlier, path) !== readsFile(later, path))
    : [];
  const paths = [...new Set([...changed, ...swapped])].sort();
  const collectSizes = (
    context: AnalysisContext,
    version: GapVersion | undefined,
    counterpart?: GapVersion,
  ): PlacedSize[] => {
    const reader = version ?? counterpart;
    const files = reader ? paths.filter((path) => readsFile(reader, path)) : [];
    const inFiles = files.flatMap((path) => listSizesInFile(context, path));
    return [
      ...(version ? placeSizesOfDocuments(version) : []),
      ...inFiles.filter((size) => !reader || !isInCountedPart({ ...reader, context }, size)),
    ];
  };
  return describeSizeChanges(
    compareWrittenSizes(collectSizes(sides.before, earlier, later), collectSizes(sides.after, later, earlier)),
  );
}

/** Whether a size is in the counted part of a partly counted target: a local object, or a patch that reaches one. */
function isInCountedPart({ context, uncounted }: GapVersion, { holder, size }: PlacedSize): boolean {
  const source = uncounted?.isPartial ? context.workspace.files.get(holder)?.source : undefined;
  const manifest = source?.manifestAt(size.start)?.manifest;
  const reachesOutput = ({ place, subject }: Feed): boolean =>
    subject.targetObject.binding.source === uncounted?.renderable?.id && isDeepEqual(place.path, size.path);
  return !!manifest && (isAccountedFor(context, manifest) || finish(feedsIn(context, manifest)).some(reachesOutput));
}
