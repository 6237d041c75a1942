// Marks the sizes that are in no total, because nothing is known to deploy their file.
import type { Analysis } from '../../analysis/analysis';
import { uniqueBy } from '../../base/collections';
import type { Range } from '../../syntax/lines';
import { UNCLAIMED_REMEDY } from '../not-counted';
import type { Hint } from './hint';

const UNCLAIMED_TOOLTIP = `No known workload uses this size, so it is in no total and is not checked against quotas. ${UNCLAIMED_REMEDY}`;

/** Marks the sizes that are in no total because nothing is known to deploy their file, with one hint per line. */
export function hintUnclaimedSizes(analysis: Analysis, path: string, { start, end }: Range): Hint[] {
  const positions = analysis.locateUnclaimedSizes(path).map(({ range }) => range.end);
  const visible = positions.filter(({ line }) => start.line <= line && line <= end.line);
  return uniqueBy(visible.toReversed(), ({ line }) => line)
    .toReversed()
    .map((position) => ({ position, parts: [{ text: '(not counted)' }], tooltip: UNCLAIMED_TOOLTIP }));
}
