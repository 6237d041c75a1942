// Compares the sizes that are written in two versions of some files or objects, where there is no workload to compare.
import { compareText } from '../../base/collections';
import { pairUp } from '../../base/pairs';
import { normalizeValue, type WrittenSize } from '../../manifest/sizes/written-sizes';
import { locateInFile } from '../accounting/file-sizes';
import { listSizedDocuments } from '../accounting/unclaimed';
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
  return listSizedDocuments(context, path)
    .flatMap(({ sizes }) => sizes)
    .map((size) => ({
      holder: path,
      size,
      locate: () => locateInFile(context, path, size),
    }));
}

/**
 * The sizes of a document or a list item that is gone may appear unchanged in a new one. That is a rename or a move,
 * and no change, unless they go between two files that both had sizes before and still have some.
 */
export function compareWrittenSizes(
  before: readonly PlacedSize[],
  after: readonly PlacedSize[],
): Versions<PlacedSize>[] {
  // Argo CD takes the same values as text or as an object.
  const keysOf = ({ size }: PlacedSize): string => JSON.stringify(size.keys).replace('"valuesObject"', '"values"');
  const ownerOf = ({ holder, size }: PlacedSize): string => JSON.stringify([holder, size.title, size.items]);
  const valueOf = ({ size }: PlacedSize): string => normalizeValue(size);
  const [oldHolders, newHolders] = [before, after].map((sizes) => new Set(sizes.map(({ holder }) => holder)));
  const [oldOwners, newOwners] = [before, after].map((sizes) => new Set(sizes.map(ownerOf)));
  const hasMoved = (earlier: PlacedSize, later: PlacedSize): boolean =>
    !newOwners?.has(ownerOf(earlier)) &&
    !oldOwners?.has(ownerOf(later)) &&
    (earlier.holder === later.holder || !newHolders?.has(earlier.holder) || !oldHolders?.has(later.holder));
  const earlierOf = pairUp(before, after, [
    { keyOf: (one) => ownerOf(one) + keysOf(one) + valueOf(one) },
    { keyOf: (one) => ownerOf(one) + keysOf(one) },
    { keyOf: (one) => keysOf(one) + valueOf(one), allows: hasMoved },
    { keyOf: (one) => one.holder + keysOf(one), allows: hasMoved },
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
