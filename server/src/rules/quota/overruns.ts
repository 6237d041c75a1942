// Finds and describes overruns: the lines of a quota's `hard` that have too little room for an object.
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import type { UsageTotals } from '../../capacity/totals';
import { display, joinWords, toQuantityTextRoundedUp } from '../../kubernetes/formatting';
import type { Total } from '../../kubernetes/objects/amount';
import { formatTitle, type KubernetesObject, type ResourceQuota } from '../../kubernetes/objects/objects';
import { largest } from '../../kubernetes/quantity';
import { computeDemands, computeTotalDemand, countReplicasWithin, type Demand } from '../../kubernetes/quota/charges';
import { getQuotaKeyResource, getQuotaKeySide, normalizeQuotaKey } from '../../kubernetes/quota/keys';
import { listPolicyVariants } from '../../targets/policy/effective-policy';
import { listCountField, listValueFields } from '../causes';
import { decisionFix, set, type Fix } from '../fix';
import type { Finding, FindingPlace } from '../rule';

export interface Overrun {
  readonly demand: Demand;
  readonly totals: UsageTotals;
  readonly hard: bigint;
  /** The amount that the line would have to allow. */
  readonly needed: bigint;
  /** The amount that other objects use. */
  readonly others: bigint;
}

/** Only this many of a line's largest consumers are examined. */
export const MOST_CONSUMERS = 20;

/** Which other objects count against the quota: none, those that keep running, or all. */
export type CountedObjects = 'alone' | 'lasting' | 'all';

/** Returns the lines that this many replicas exceed. If a quota has several definitions, each must be exceeded. */
export function findOverruns(
  subject: Subject,
  quotaTotals: QuotaTotals,
  replicas: number,
  counting: CountedObjects,
): Overrun[] {
  const { prediction, effectivePolicy } = subject;
  if (prediction.demands.length === 0) return [];
  const findUnder = (quota: ResourceQuota, demands: readonly Demand[]): Overrun[] => {
    const overruns: Overrun[] = [];
    const totals = quotaTotals.under(quota);
    for (const demand of demands) {
      const hard = demand.hard.quantity?.nanos;
      const demandedNanos = demand.quota === quota ? computeTotalDemand(demand, replicas).nanos : 0n;
      if (hard === undefined || demandedNanos <= 0n) continue;
      const isAlone = counting === 'alone' || prediction.adopted;
      const others = isAlone ? 0n : totals.totalWithout(subject, demand.key, counting === 'lasting');
      if (demandedNanos + others > hard)
        overruns.push({ demand, totals, hard, needed: demandedNanos + others, others });
    }
    return overruns;
  };
  return prediction.policy.quotas.flatMap((quota) => {
    const overruns = findUnder(quota, prediction.demands);
    const isExceeded = (variant: ResourceQuota): boolean =>
      findUnder(variant, computeDemands(variant, prediction)).length > 0;
    const variants = overruns.length > 0 ? listPolicyVariants(effectivePolicy, quota) : [];
    return variants.every((variant) => variant === quota || variant.type !== 'quota' || isExceeded(variant))
      ? overruns
      : [];
  });
}

export function countFitting({ demand, hard, others }: Overrun): number {
  return countReplicasWithin(demand, hard - others);
}

export function findTightest(overruns: readonly Overrun[]): Overrun | undefined {
  return overruns.toSorted((left, right) => countFitting(left) - countFitting(right))[0];
}

/** Returns a sentence that names the large consumers of a line whose figures are estimates. */
export function describeEstimates(totals: UsageTotals, key: string): string | undefined {
  const estimated = totals.consumers(key, MOST_CONSUMERS).filter(({ certainUsage }) => certainUsage);
  const titles = [...new Set(estimated.map(({ targetObject }) => formatTitle(targetObject.object)))];
  const named = titles.length > 2 ? [titles[0] ?? '', 'others'] : titles;
  return named.length > 0
    ? `That counts what an operator or an injector is assumed to add for ${joinWords(named)}.`
    : undefined;
}

export function formatQuotaAmount(key: string, nanos: bigint, bound?: bigint): string {
  return display(getQuotaKeyResource(key), nanos, bound);
}

export function getPodNoun(object: KubernetesObject, pods: number): string {
  const isReplicated = object.type === 'workload' && object.shape === 'replicated' && !object.operator;
  return `${isReplicated ? 'replica' : 'pod'}${pods === 1 ? '' : 's'}`;
}

/** Describes a charge in words that follow "each pod", such as "requests 250m cpu". */
export function describeCharge(key: string, { nanos, exact }: Total, bound?: bigint): string {
  const amount = `${exact ? '' : 'at least '}${formatQuotaAmount(key, nanos, bound)}`;
  const resource = getQuotaKeyResource(key);
  const charged = normalizeQuotaKey(key) ?? key;
  if (charged.startsWith('limits.')) return `has a ${resource} limit of ${amount}`;
  return /(?:^|\/)requests\./.test(charged) ? `requests ${amount} ${resource}` : `counts ${amount} towards ${key}`;
}

/** Lists the fields that make an object exceed the lines. */
export function listCauses({ prediction }: Subject, overruns: readonly Overrun[]): FindingPlace[] {
  return overruns.flatMap(({ demand: { key, claims, each }, hard }) => {
    const resource = getQuotaKeyResource(key);
    return [
      // If not even one pod fits, the number of pods is not the cause.
      ...(each.nanos > 0n && each.nanos <= hard ? listCountField(prediction) : []),
      ...listValueFields(prediction, getQuotaKeySide(key), resource),
      ...claims.flatMap(({ requests }) => requests.get(resource) ?? []),
    ];
  });
}

/** Returns the largest excess of each quota key, and related information that points at each exceeded line. */
export function describeLines(overruns: readonly Overrun[]): Pick<Finding, 'excess' | 'related'> {
  const excess: Record<string, bigint> = {};
  const related = overruns.map(({ demand: { quota, key, hard: line }, needed, hard }) => {
    const charged = normalizeQuotaKey(key) ?? key;
    excess[charged] = largest(needed - hard, excess[charged]);
    const message = `${formatTitle(quota)} has ${key}: ${line.text}. All that it governs would need ${formatQuotaAmount(key, needed, hard)}.`;
    return { origin: line.origin, message };
  });
  return { excess, related };
}

export function raiseQuota(lines: readonly { demand: Pick<Demand, 'quota' | 'key' | 'hard'>; needed: bigint }[]): Fix {
  const raised = lines.map(({ demand, needed }) => ({
    ...demand,
    text: toQuantityTextRoundedUp(getQuotaKeyResource(demand.key), needed),
  }));
  const quotas = joinWords([...new Set(raised.map(({ quota }) => formatTitle(quota)))]);
  const title = `Raise ${quotas} to ${joinWords(raised.map(({ key, text }) => `${key}: ${text}`))}`;
  return decisionFix(title, ...raised.map(({ hard, text }) => set(hard.origin, text)));
}
