// Finds and describes overruns: the lines of a quota's `hard` that have too little room for an object.
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import type { UsageTotals } from '../../capacity/totals';
import { display, joinWords, withResourceName, nameValue, plural } from '../../kubernetes/formatting';
import type { Total } from '../../kubernetes/objects/amount';
import { formatTitle, type KubernetesObject, type ResourceQuota } from '../../kubernetes/objects/objects';
import { isWithin } from '../../kubernetes/objects/origin';
import type { Prediction } from '../../kubernetes/predict';
import { largest } from '../../kubernetes/quantity';
import { computeDemands, computeTotalDemand, countReplicasWithin, type Demand } from '../../kubernetes/quota/charges';
import { getQuotaKeyResource, getQuotaKeySide, normalizeQuotaKey } from '../../kubernetes/quota/keys';
import type { Manifest } from '../../manifest/manifest';
import { listPolicyVariants } from '../../targets/policy/effective-policy';
import { listCountField, listValueFields } from '../causes';
import { explainPodTotal } from '../pod-totals';
import { findUnitTypo, explainUnitTypo } from '../quantity/unit-typos';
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

/** Returns an assumption that names the large consumers of a line whose figures are estimates. */
export function qualifyEstimatedTotal(totals: UsageTotals, key: string): string | undefined {
  const estimated = totals.consumers(key, MOST_CONSUMERS).filter(({ certainUsage }) => certainUsage);
  const titles = [...new Set(estimated.map(({ targetObject }) => formatTitle(targetObject.object)))];
  const named = titles.length > 2 ? [titles[0] ?? '', 'others'] : titles;
  return named.length > 0
    ? `Assumes that operators and sidecar injectors use their default requests and limits for ${joinWords(named)}.`
    : undefined;
}

export function formatQuotaAmount(key: string, nanos: bigint, bound?: bigint): string {
  return display(getQuotaKeyResource(key), nanos, bound);
}

/** Formats an amount of a quota key with its unit: "8.5 CPU", "9.5Gi" or "12 pods". */
export function describeQuotaAmount(key: string, nanos: bigint, bound?: bigint): string {
  const amount = formatQuotaAmount(key, nanos, bound);
  if (key === 'pods' || key === 'count/pods') return plural(Number(amount), 'pod');
  return getQuotaKeyResource(key) === 'cpu' ? `${amount} CPU` : amount;
}

/** Returns a clause on what the other objects use of a line, to follow the line's value. */
export function describeOthers({ demand, others }: Overrun): string {
  return others > 0n ? `, of which other objects need ${describeQuotaAmount(demand.key, others)}` : '';
}

export function getPodNoun(object: KubernetesObject, pods: number): string {
  const isReplicated = object.type === 'workload' && object.shape === 'replicated' && !object.operator;
  return `${isReplicated ? 'replica' : 'pod'}${pods === 1 ? '' : 's'}`;
}

/** Describes a charge in words that follow "each pod", such as "requests 250m CPU". */
export function describeCharge(key: string, { nanos, exact }: Total, bound?: bigint): string {
  const amount = `${exact ? '' : 'at least '}${formatQuotaAmount(key, nanos, bound)}`;
  const resource = getQuotaKeyResource(key);
  const charged = normalizeQuotaKey(key) ?? key;
  if (charged.startsWith('limits.')) return `has a ${nameValue(resource, 'limits')} of ${amount}`;
  return /(?:^|\/)requests\./.test(charged)
    ? `requests ${withResourceName(resource, amount)}`
    : `counts ${amount} towards ${key}`;
}

/** Describes the charge for one pod, and says where it comes from unless it is a single written value. */
export function describePodCharge({ admission }: Prediction, { key, each }: Demand, bound?: bigint): string {
  return describeCharge(key, each, bound) + explainPodTotal(admission, getQuotaKeySide(key), getQuotaKeyResource(key));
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
    const message = `${formatTitle(quota)} allows ${key}: ${line.text}, and the namespace would need ${describeQuotaAmount(key, needed, hard)} in total.`;
    return { origin: line.origin, message };
  });
  return { excess, related };
}

/** Returns a sentence, with a space before it, if a line's largest consumer has a typo such as `cpu: 500`. */
export function describeLargestTypo(totals: UsageTotals, key: string, except?: KubernetesObject): string {
  const object = totals.consumers(key, MOST_CONSUMERS)[0]?.targetObject.object;
  // A typo in a unit of memory makes the value smaller, so it cannot fill a quota.
  if (!object || object === except || getQuotaKeyResource(key) !== 'cpu') return '';
  for (const value of (object.origin.document as Partial<Manifest>).values ?? []) {
    const typo = value.resource === 'cpu' && isWithin(value.amount.origin, object.origin) && findUnitTypo(value);
    if (typo) return ` The likely cause is a typo in ${formatTitle(object)}, where ${explainUnitTypo(value, typo)}`;
  }
  return '';
}
