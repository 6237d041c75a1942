// Compares the limit and the use of each line of a ResourceQuota between the two sides: baseline and workspace.
import { pairUp } from '../../base/collections';
import { normalizeQuotaKey } from '../../kubernetes/quota/keys';
import { pairVersions, type QuotaLineChange, type QuotaLineUse, type VersionPair } from '../change-model';
import type { AnalysisContext } from '../context';
import { findLocation } from '../diagnostics/locations';
import { isComplete } from '../rendering/not-counted';
import type { WorkloadSelection } from '../report/selection';
import type { Counterparts } from './counterparts';

type ListedQuotas = WorkloadSelection['quotas'];
type ListedQuota = ListedQuotas[number];

export type QuotaPair = VersionPair<ListedQuota>;

/** Pairs the quotas of the two sides, leaving out those that could be counted on only one side. */
export function pairQuotas(counterparts: Counterparts, earlier: ListedQuotas, later: ListedQuotas): QuotaPair[] {
  const isSameQuota = (left: ListedQuota, right: ListedQuota): boolean =>
    counterparts.findEarlier(right.use.quota) === left.use.quota;
  const toKey = ({ use: { quota }, listedUnder }: ListedQuota): string =>
    [listedUnder.title, quota.namespace, quota.object.name].join('\0');
  const earlierByLater = pairUp(earlier, later, [
    { keyOf: toKey, allows: isSameQuota },
    { keyOf: ({ use }) => use.quota.object.name, allows: isSameQuota },
  ]);
  return pairVersions(earlier, later, earlierByLater).filter((pair) =>
    counterparts.isConclusive(pair, pair.latest.use.quota),
  );
}

export function compareQuotaLines(counterparts: Counterparts, pair: QuotaPair): QuotaLineChange[] {
  const earlier = readLines(counterparts.before, pair.before);
  const later = readLines(counterparts.after, pair.after);
  return [...new Map([...earlier, ...later])].map(([lineKey, { key }]) => {
    const side = later.has(lineKey) ? 'after' : 'before';
    const hard = pair[side]?.use.quota.object.hard.get(key);
    return {
      quota: pair.latest.use.quota.object.name,
      key,
      location: hard && findLocation(counterparts[side], hard),
      before: earlier.get(lineKey),
      after: later.get(lineKey),
    };
  });
}

/** Returns a quota's lines, keyed by what is charged, because `cpu` and `requests.cpu` are the same line. */
function readLines(context: AnalysisContext, listed?: ListedQuota): Map<string, QuotaLineUse & { key: string }> {
  if (!listed) return new Map();
  const { quota, target, totals } = listed.use;
  const common = { isComplete: isComplete(context, target, quota) };
  return new Map(
    [...quota.object.hard].flatMap(([key, { quantity }]) => {
      const lineKey = normalizeQuotaKey(key);
      return lineKey ? [[lineKey, { ...common, key, allowed: quantity?.nanos, used: totals.total(key) }] as const] : [];
    }),
  );
}
