// Compares the sizes that are written in two versions of some files or objects, where there is no workload to compare.
import { compareText } from '../../base/collections';
import { pairUp } from '../../base/pairs';
import { normalizeValue, type WrittenSize } from '../../manifest/sizes/written-sizes';
import { listSizesInFile, locateInFile } from '../accounting/file-sizes';
import type { Versions, WrittenSizeChange } from '../change-model';
import type { AnalysisContext } from '../context';
import type { Location } from '../results';

export interface PlacedSize {
  /** The file or the object that has the size. */
  readonly holder: string;
  readonly size: WrittenSize;
  readonly locate: () => Location;
}

const MOST_KEYS_SHOWN = 4;

export function placeSizesOfFile(context: AnalysisContext, path: string): PlacedSize[] {
  return listSizesInFile(context, path).map((size) => ({
    holder: path,
    size,
    locate: () => locateInFile(context, path, size),
  }));
}

/** The sizes of a holder that is gone may appear unchanged in a new one. That is a move, and no change. */
export function compareWrittenSizes(
  before: readonly PlacedSize[],
  after: readonly PlacedSize[],
): Versions<PlacedSize>[] {
  const nameOf = ({ size: { keys, items } }: PlacedSize): string => JSON.stringify([keys, items]);
  const valueOf = ({ size }: PlacedSize): string => normalizeValue(size);
  const [oldHolders, newHolders] = [before, after].map((sizes) => new Set(sizes.map(({ holder }) => holder)));
  const earlierOf = pairUp(before, after, [
    { keyOf: (one) => one.holder + nameOf(one) + valueOf(one) },
    { keyOf: (one) => one.holder + nameOf(one) },
    {
      keyOf: (one) => JSON.stringify(one.size.keys) + valueOf(one),
      allows: (earlier, later) => !newHolders?.has(earlier.holder) && !oldHolders?.has(later.holder),
    },
  ]);
  const paired = new Set(earlierOf.values());
  return [
    ...after.flatMap((later) => {
      const earlier = earlierOf.get(later);
      return earlier && valueOf(earlier) === valueOf(later) ? [] : { before: earlier, after: later };
    }),
    ...before.filter((earlier) => !paired.has(earlier)).map((earlier) => ({ before: earlier, after: undefined })),
  ];
}

export function describeSizeChanges(changes: readonly Versions<PlacedSize>[]): WrittenSizeChange[] {
  const described = changes.flatMap(({ before, after }) => {
    const latest = after ?? before;
    if (!latest) return [];
    const key = latest.size.keys.slice(-MOST_KEYS_SHOWN).join('.');
    return { key, location: latest.locate(), before: before?.size.value, after: after?.size.value };
  });
  return described.sort(
    ({ location: left }, { location: right }) =>
      compareText(left.file, right.file) || left.range.start.line - right.range.start.line,
  );
}
