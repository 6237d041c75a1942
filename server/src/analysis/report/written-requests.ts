// Adds up the requests that are written in the values of releases whose charts are not fetched.
import { getOrCreate, groupBy } from '../../base/collections';
import { addInto, toTotals, type Total } from '../../kubernetes/objects/amount';
import type { AnalysisContext } from '../context';
import type { Uncounted } from '../rendering/not-counted';
import type { ReportModel, WrittenRequests } from '../report-model';
import { getWrittenValues, listUnfetchedReleases } from '../unfetched/releases';
import type { WorkloadSelection } from './selection';

/** Returns the gaps of a selection, with `written` for each that is a release. The gaps of one render share it. */
export function attachWrittenRequests(
  context: AnalysisContext,
  { gapSubjects }: WorkloadSelection,
): ReportModel['notCounted'] {
  const getKey = ({ renderable, deployment, gap }: Uncounted): object => renderable ?? deployment ?? gap;
  const releases = groupBy(listUnfetchedReleases(context), ({ uncounted }) => getKey(uncounted));
  const sum = (key: object): WrittenRequests => {
    const blocks = (releases.get(key) ?? []).flatMap((release) => getWrittenValues(context, release).blocks);
    const requests = blocks.map(({ resources }) => toTotals(resources.requests));
    return { blocks: blocks.length, requests: requests.reduce(addInto, new Map<string, Total>()) };
  };
  const sums = new Map<object, WrittenRequests>();
  return [...gapSubjects].map(([gap, { uncounted }]) => {
    const key = uncounted && gap.cause === 'unfetched' ? getKey(uncounted) : undefined;
    const isRelease = key && (gap.remote?.type === 'chart' || releases.has(key));
    return isRelease ? { ...gap, written: getOrCreate(sums, key, () => sum(key)) } : gap;
  });
}
