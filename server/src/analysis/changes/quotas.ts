// Each line of each quota, and its use, on both sides.
import { pairUp } from '../../base/pairs';
import { chargeKey } from '../../kubernetes/quota/keys';
import type { QuotaLineChange, QuotaLineUse, Versions } from '../change-model';
import type { AnalysisContext } from '../context';
import { locationOf } from '../diagnostics/locations';
import { isComplete } from '../rendering/not-counted';
import type { Survey } from '../report/survey';
import type { Counterparts } from './counterparts';

type Use = Survey['quotas'][number];

export interface QuotaPair extends Versions<Use> {
  /** The later one, unless it is gone. */
  readonly latest: Use;
}

/** Without those that could be counted on one side only. */
export function pairQuotas(counterparts: Counterparts, earlier: Survey, later: Survey): QuotaPair[] {
  const isOfOneQuota = (left: Use, right: Use): boolean => counterparts.earlierOf(right.use.quota) === left.use.quota;
  const earlierOf = pairUp(earlier.quotas, later.quotas, [
    {
      keyOf: ({ use: { quota }, listedUnder }) => [listedUnder.title, quota.namespace, quota.object.name].join('\0'),
      allows: isOfOneQuota,
    },
    { keyOf: ({ use: { quota } }) => quota.object.name, allows: isOfOneQuota },
  ]);
  const lasting = new Set(earlierOf.values());
  return [
    ...later.quotas
      .filter((one) => earlierOf.has(one) || !counterparts.isInconclusive(one.use.quota, 'after'))
      .map((latest) => ({ before: earlierOf.get(latest), after: latest, latest })),
    ...earlier.quotas
      .filter((one) => !lasting.has(one) && !counterparts.isInconclusive(one.use.quota, 'before'))
      .map((latest) => ({ before: latest, after: undefined, latest })),
  ];
}

export function linesOf(counterparts: Counterparts, pair: QuotaPair): QuotaLineChange[] {
  const [earlier, later] = [usesIn(counterparts.before, pair.before), usesIn(counterparts.after, pair.after)];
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

/** By what is charged, since `cpu` and `requests.cpu` are one line. */
function usesIn(context: AnalysisContext, listed: Use | undefined): Map<string, QuotaLineUse & { key: string }> {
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
