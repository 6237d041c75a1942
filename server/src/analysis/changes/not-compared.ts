// Of all that is not counted, what a change touches, and whether the gate can pass the change without judging that.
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
import { mayBeSameEnvironment } from './environment-moves';
import { describeSource, listDocuments, placeSizesOfDocuments, readsFile, type GapVersion } from './gap-inputs';
import type { Sides } from './moves';
import { findUnclaimedChanges } from './unclaimed-changes';
import { compareWrittenSizes, describeSizeChanges, placeSizesOfFile, type PlacedSize } from './written-size-changes';

interface Version<T extends NotCounted> extends GapVersion {
  readonly gap: T;
}

/** At least one of the two is there. */
interface GapPair {
  readonly earlier: GapVersion | undefined;
  readonly later: GapVersion | undefined;
}

export interface GapComparison<T> {
  readonly notCompared: (NotCompared & Partial<T>)[];
  readonly untouched: T[];
  /** What is not counted after the change alone. */
  readonly added: GapVersion[];
}

export function compareGaps<T extends NotCounted>(
  sides: Sides,
  gaps: Record<keyof Sides, ReadonlyMap<T, GapSubject>>,
  changed: ReadonlySet<string>,
): GapComparison<T> {
  const listVersions = (side: keyof Sides): Version<T>[] =>
    [...gaps[side]].map(([gap, subject]) => ({ ...subject, gap, context: sides[side] }));
  const [before, after] = [listVersions('before'), listVersions('after')];
  const earlierOf = pairGaps(sides, before, after);
  const paired = new Set(earlierOf.values());
  const byTouch = groupBy(after, (later) => isTouched(earlierOf.get(later), later, changed));
  const judge = (pair: GapPair, gap: T): T & NotCompared => {
    // The sizes of unclaimed files are compared all together, so that a moved file is no change.
    const sizes = gap.cause === 'unclaimed' ? [] : listChangedSizes(sides, pair, changed);
    const side = pair.later ? (pair.earlier ? 'both' : 'after') : 'before';
    return { ...gap, side, sizes, isBlocking: isBlocking(pair, sizes) };
  };
  const touched = [
    ...(byTouch.get(true) ?? []).map((later) => judge({ earlier: earlierOf.get(later), later }, later.gap)),
    ...before.filter((one) => !paired.has(one)).map((earlier) => judge({ earlier, later: undefined }, earlier.gap)),
  ];
  const reported = touched.flatMap(({ sizes }) => sizes.map(({ location }) => location));
  const unclaimed = findUnclaimedChanges(sides, changed, reported);
  const withChangedSizes = new Set(unclaimed.map(({ location }) => location.file));
  const isRepeat = ({ cause, location }: NotCounted): boolean =>
    cause === 'unclaimed' && withChangedSizes.has(location.file);
  return {
    notCompared: [...touched.filter((one) => !isRepeat(one)), ...(unclaimed as (NotCompared & Partial<T>)[])],
    untouched: (byTouch.get(false) ?? []).map(({ gap }) => gap),
    added: after.filter((one) => !earlierOf.has(one)),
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
  const nameKeyOf = ({ gap: { kind, name, namespace } }: V): string => [kind, name, namespace].join('\0');
  const titleOf = (one: V): string => `${nameKeyOf(one)}\0${one.gap.environment ?? ''}`;
  const hasMoved = ({ uncounted: earlier }: V, { uncounted: later }: V): boolean =>
    !!earlier && !!later && mayBeSameEnvironment(sides, earlier.environment, later.environment);
  return pairUp(before, after, [
    { keyOf: (one) => [titleOf(one), one.gap.reason, one.gap.location.file].join('\0') },
    { keyOf: (one) => titleOf(one) + one.gap.reason },
    { keyOf: titleOf },
    // A guessed namespace changes with the files around it.
    { keyOf: ({ gap }) => [gap.kind, gap.name, gap.environment, gap.location.file].join('\0') },
    { keyOf: (one) => nameKeyOf(one) + one.gap.reason, allows: hasMoved },
    { keyOf: nameKeyOf, allows: hasMoved },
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

/** A change that removes a target, or that lets it be counted, must be able to pass. */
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
  // A target may also come to read other files than before, as when it names another values file.
  const inputsOf = (one: GapVersion): unknown => [listDocuments(one)[0]?.text, one.uncounted?.renderable?.sources];
  const mayReadOthers = earlier && later && !isDeepEqual(inputsOf(earlier), inputsOf(later));
  const swapped = mayReadOthers
    ? pathsIn(sides.after.workspace.inputs).filter((path) => readsFile(earlier, path) !== readsFile(later, path))
    : [];
  const paths = [...new Set([...changed, ...swapped])].sort();
  const placeSizes = (context: AnalysisContext, own: GapVersion | undefined, other?: GapVersion): PlacedSize[] => {
    const reader = own ?? other;
    const files = reader ? paths.filter((path) => readsFile(reader, path)) : [];
    const inFiles = files.flatMap((path) => placeSizesOfFile(context, path));
    return [
      ...(own ? placeSizesOfDocuments(own) : []),
      ...inFiles.filter((one) => !reader || !isInCountedPart({ ...reader, context }, one)),
    ];
  };
  return describeSizeChanges(
    compareWrittenSizes(placeSizes(sides.before, earlier, later), placeSizes(sides.after, later, earlier)),
  );
}

/** Of a target that is counted in part, the sizes of local objects are counted, and so are the patches that reach them. */
function isInCountedPart({ context, uncounted }: GapVersion, { holder, size }: PlacedSize): boolean {
  const source = uncounted?.isPartial ? context.workspace.files.get(holder)?.source : undefined;
  const manifest = source?.manifestAt(size.start)?.manifest;
  const isFed = ({ place, subject }: Feed): boolean =>
    subject.targetObject.binding.source === uncounted?.renderable?.id && isDeepEqual(place.path, size.path);
  return !!manifest && (isAccountedFor(context, manifest) || finish(feedsIn(context, manifest)).some(isFed));
}
