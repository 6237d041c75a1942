// Compares the limit and the use of each quota line between the two sides.
import { pairUp } from '../../base/pairs';
import { chargeKey } from '../../kubernetes/quota/keys';
import type { QuotaLineChange, QuotaLineUse, Versions } from '../change-model';
import type { AnalysisContext } from '../context';
import { locationOf } from '../diagnostics/locations';
import { isComplete } from '../rendering/not-counted';
import type { WorkloadSelection } from '../report/survey';
import type { Counterparts } from './counterparts';

type ListedQuota = WorkloadSelection['quotas'][number];

export interface QuotaPair extends Versions<ListedQuota> {
  /** The later version, or the earlier one if the quota was removed. */
  readonly latest: ListedQuota;
}

/** Pairs the quotas of the two sides, leaving out those that could be counted on only one side. */
export function pairQuotas(
  counterparts: Counterparts,
  earlier: WorkloadSelection,
  later: WorkloadSelection,
): QuotaPair[] {
  const isSameQuota = (left: ListedQuota, right: ListedQuota): boolean =>
    counterparts.earlierOf(right.use.quota) === left.use.quota;
  const earlierOf = pairUp(earlier.quotas, later.quotas, [
    {
      keyOf: ({ use: { quota }, listedUnder }) => [listedUnder.title, quota.namespace, quota.object.name].join('\0'),
      allows: isSameQuota,
    },
    { keyOf: ({ use: { quota } }) => quota.object.name, allows: isSameQuota },
  ]);
  const paired = new Set(earlierOf.values());
  return [
    ...later.quotas
      .filter((listed) => earlierOf.has(listed) || !counterparts.isInconclusive(listed.use.quota, 'after'))
      .map((latest) => ({ before: earlierOf.get(latest), after: latest, latest })),
    ...earlier.quotas
      .filter((listed) => !paired.has(listed) && !counterparts.isInconclusive(listed.use.quota, 'before'))
      .map((latest) => ({ before: latest, after: undefined, latest })),
  ];
}

export function linesOf(counterparts: Counterparts, pair: QuotaPair): QuotaLineChange[] {
  const [earlier, later] = [
    readQuotaLines(counterparts.before, pair.before),
    readQuotaLines(counterparts.after, pair.after),
  ];
  return [...new Map([...earlier, ...later])].map(([charged, { key }]) => {
    const side = later.has(charged) ? 'after' : 'before';
    const hard = pair[side]?.use.quota.object.hard.get(key);
    return {
      quota: pair.latest.use.quota.object.name,
      key,
      location: hard && locationOf(counterparts[side], hard),
      before: earlier.get(charged),
      after: later.get(charged),
    };
  });
}

/** Returns a quota's lines, keyed by what is charged, because `cpu` and `requests.cpu` are the same line. */
function readQuotaLines(
  context: AnalysisContext,
  listed: ListedQuota | undefined,
): Map<string, QuotaLineUse & { key: string }> {
  if (!listed) return new Map();
  const { quota, target, totals } = listed.use;
  return new Map(
    [...quota.object.hard].flatMap(([key, { quantity }]) => {
      const charged = chargeKey(key);
      const use = {
        key,
        allowed: quantity?.nanos,
        used: totals.total(key),
        isComplete: isComplete(context, target, quota),
      };
      return charged ? [[charged, use] as const] : [];
    }),
  );
}
