// The hint and the hover of a `resources` block in the values of a release whose chart is not fetched.
import type { Analysis } from '../analysis/analysis';
import type { UnfetchedBlock } from '../analysis/results';
import { groupBy, isDeepEqual, uniqueBy } from '../base/collections';
import { SIDES, toTotals, type Side } from '../kubernetes/objects/amount';
import { childOrigin } from '../kubernetes/objects/origin';
import { hasSyntaxError, type Manifest } from '../manifest/manifest';
import { isWrittenInPlace } from '../syntax/tree';
import { findTouchedSpan, type Cursor } from './cursor';
import type { FieldHint } from './hints/hint';
import { formatRanges } from './hints/summary';
import {
  buildAmountCell,
  buildColumnHeader,
  buildTruncatedTable,
  COMPUTE_COLUMNS,
  MAX_ROWS,
  type HoverAtSpan,
} from './hover/layout';
import { emphasis, line, strong, type Block } from './markup';

const REMEDY = 'Run Fetch Remote Charts and Bases to count it.';

export function hintUnfetchedBlocks(analysis: Analysis, manifest: Manifest): FieldHint[] {
  const blocks = hasSyntaxError(manifest) ? [] : analysis.listUnfetchedBlocks(manifest);
  return [...groupBy(blocks, ({ path }) => path.join('\0')).values()].flatMap((group) => {
    const [{ path }] = group;
    if (!isWrittenInPlace(manifest.root, path.slice(0, -1))) return [];
    const format = (side: Side): string => formatRanges(group.map(({ resources }) => toTotals(resources[side])));
    const amounts = format('requests') || (format('limits') && `limit ${format('limits')}`);
    const states = ['not counted until fetched', 'not counted'];
    const wordings = [...(amounts ? states.map((state) => `${amounts} · ${state}`) : []), ...states];
    return { after: path, wordings, hover: describeBlocks(analysis, manifest.file, group) };
  });
}

export function hoverUnfetchedBlock(analysis: Analysis, cursor: Cursor): HoverAtSpan {
  const { manifest, source } = cursor;
  const blocks = analysis.listUnfetchedBlocks(manifest);
  for (const { path } of blocks) {
    const origin = { document: manifest, path };
    const keys = [origin, ...SIDES.map((side) => childOrigin(origin, side))];
    const span = keys.map((key) => findTouchedSpan(cursor, key)).find(Boolean);
    const atCursor = span ? blocks.filter((block) => isDeepEqual(block.path, path)) : [];
    if (span) return { span, blocks: describeBlocks(analysis, source.path, atCursor) };
  }
  return undefined;
}

function describeBlocks(analysis: Analysis, path: string, blocks: readonly UnfetchedBlock[]): Block[] {
  const rows = uniqueBy(blocks, ({ release, environment }) => `${release}\0${environment ?? ''}`).map(
    ({ release, environment, resources }) => [
      [environment === undefined ? release : `${release} in ${environment}`],
      ...COMPUTE_COLUMNS.map((column) => {
        const amount = resources[column.side].get(column.resource);
        return amount ? buildAmountCell({ analysis, path }, column, amount) : [emphasis('not set')];
      }),
    ],
  );
  return [
    line`${strong('Not counted')}: ${blocks[0]?.gap.reason ?? ''}.`,
    buildTruncatedTable([[], ...COMPUTE_COLUMNS.map(buildColumnHeader)], rows, rows.length, MAX_ROWS),
    [`The chart may add defaults. ${REMEDY}`],
  ];
}
