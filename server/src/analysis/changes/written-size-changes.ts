// Compares the requests, limits and replica counts in two versions of a text, when there is no workload to compare.
import { compareText, pairUp } from '../../base/collections';
import { DEPLOYMENT_TOOLS } from '../../deploy/tools';
import { normalizeValue, type WrittenSize } from '../../manifest/sizes/written-sizes';
import { listSizedDocuments, locateInFile } from '../accounting/unclaimed';
import { pairVersions, type VersionPair, type WrittenSizeChange } from '../change-model';
import type { AnalysisContext } from '../context';
import type { Location } from '../results';

export interface PlacedSize {
  /** The file or object that contains the size. */
  readonly holder: string;
  readonly size: WrittenSize;
  readonly locate: () => Location;
}

const MAX_KEYS_SHOWN = 4;
const KEY_ALIASES = new Map(DEPLOYMENT_TOOLS.flatMap(({ keyAliases = [] }) => keyAliases));

export function listSizesInFile(context: AnalysisContext, path: string): PlacedSize[] {
  return listSizedDocuments(context, path)
    .flatMap(({ sizes }) => sizes)
    .map((size) => ({
      holder: path,
      size,
      locate: () => locateInFile(context, path, size),
    }));
}

/**
 * Returns the sizes that were added, removed or changed. If the sizes of a removed document or list item reappear
 * unchanged in a new one, that is a rename or a move and not a change, unless they go between two files that have sizes
 * on both sides.
 */
export function compareWrittenSizes(before: PlacedSize[], after: PlacedSize[]): VersionPair<PlacedSize>[] {
  const toPathKey = ({ size }: PlacedSize): string =>
    JSON.stringify(size.keys.map((key) => KEY_ALIASES.get(key) ?? key));
  // A size's owner is the document or list item that contains it.
  const toOwnerKey = ({ holder, size }: PlacedSize): string => JSON.stringify([holder, size.title, size.items]);
  const getValue = ({ size }: PlacedSize): string => normalizeValue(size);
  const [oldHolders, newHolders] = [before, after].map((sizes) => new Set(sizes.map(({ holder }) => holder)));
  const [oldOwners, newOwners] = [before, after].map((sizes) => new Set(sizes.map(toOwnerKey)));
  const hasMoved = (earlier: PlacedSize, later: PlacedSize): boolean =>
    !newOwners?.has(toOwnerKey(earlier)) &&
    !oldOwners?.has(toOwnerKey(later)) &&
    (earlier.holder === later.holder || !newHolders?.has(earlier.holder) || !oldHolders?.has(later.holder));
  const earlierByLater = pairUp(before, after, [
    { keyOf: (size) => toOwnerKey(size) + toPathKey(size) + getValue(size) },
    { keyOf: (size) => toOwnerKey(size) + toPathKey(size) },
    { keyOf: (size) => toPathKey(size) + getValue(size), allows: hasMoved },
    { keyOf: (size) => size.holder + toPathKey(size), allows: hasMoved },
  ]);
  const pairs = pairVersions(before, after, earlierByLater);
  return pairs.filter((pair) => !pair.before || !pair.after || getValue(pair.before) !== getValue(pair.after));
}

export function formatSizeKey(keys: readonly (string | number)[]): string {
  return keys.slice(-MAX_KEYS_SHOWN).join('.');
}

export function describeSizeChanges(changes: readonly VersionPair<PlacedSize>[]): WrittenSizeChange[] {
  const described = changes.map(({ before, after, latest }) => {
    const key = formatSizeKey(latest.size.keys);
    return { key, location: latest.locate(), before: before?.size.value, after: after?.size.value };
  });
  return described.sort(
    ({ location: left }, { location: right }) =>
      compareText(left.file, right.file) || left.range.start.line - right.range.start.line,
  );
}
