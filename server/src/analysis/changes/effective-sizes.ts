// Compares the merged values of a release whose chart is not fetched. They may change although no size is edited: with
// another values file, another order of the files, or a part that is switched on.
import { groupBy } from '../../base/collections';
import { parseQuantity } from '../../kubernetes/quantity';
import type { EffectiveSize } from '../../render/release-values';
import type { Versions, WrittenSizeChange } from '../change-model';
import type { AnalysisContext } from '../context';
import { findLocation } from '../diagnostics/locations';
import { getWrittenValues, listUnfetchedReleases, type UnfetchedRelease } from '../unfetched/releases';
import type { GapVersion } from './gap-inputs';
import { formatSizeKey } from './written-size-changes';

export function compareEffectiveSizes({ before, after }: Versions<GapVersion>): WrittenSizeChange[] {
  const [earlier, later] = [before && indexSizes(before), after && indexSizes(after)];
  if (!before || !after || !earlier || !later) return [];
  return [...new Map([...earlier, ...later])].flatMap(([key, { path, origin }]) => {
    const [oldText, newText] = [earlier.get(key)?.text, later.get(key)?.text];
    if (normalize(oldText) === normalize(newText)) return [];
    const { context, gap } = newText === undefined ? before : after;
    const location = (origin && findLocation(context, { origin })) ?? gap.location;
    return { key: formatSizeKey(path), location, before: oldText, after: newText };
  });
}

function indexSizes({ context, uncounted }: GapVersion): Map<string, EffectiveSize> | undefined {
  const releases = context.once(groupReleases, undefined).get(uncounted?.renderable ?? uncounted?.deployment);
  const entries = releases?.flatMap((release, index) =>
    getWrittenValues(context, release).sizes.map((size) => [[index, ...size.path].join('\0'), size] as const),
  );
  return entries && new Map(entries);
}

function groupReleases(context: AnalysisContext): Map<object | undefined, UnfetchedRelease[]> {
  return groupBy(listUnfetchedReleases(context), ({ uncounted }) => uncounted.renderable ?? uncounted.deployment);
}

function normalize(text: string | undefined): bigint | string | undefined {
  const quantity = parseQuantity(text ?? '');
  return typeof quantity === 'string' ? text : quantity.nanos;
}
