import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import type { UsageTotals } from '../../capacity/totals';
import type { Total } from '../../kubernetes/objects/amount';
import { titleOf, type KubernetesObject, type ResourceQuota } from '../../kubernetes/objects/objects';
import { demanded, demandsOn, replicasWithin, type Demand } from '../../kubernetes/quota/charges';
import { chargeKey, resourceOfKey, sideOfKey } from '../../kubernetes/quota/keys';
import { display, listed, spellAtLeast } from '../../kubernetes/units';
import { rivalsOf } from '../../targets/policy/effective-policy';
import { countOf, valuesOf } from '../causes';
import { decision, set, type Fix } from '../fix';
import type { Finding, Place, RelatedInformation } from '../rule';

/** A line of a quota that has too little room for an object. */
export interface Overrun {
  readonly demand: Demand;
  readonly totals: UsageTotals;
  readonly hard: bigint;
  /** What the line would have to allow. */
  readonly needed: bigint;
  /** What other objects take of it. */
  readonly others: bigint;
}

/** How many of a line's largest consumers are looked at. */
export const WITNESSES = 20;

export type Company = 'alone' | 'lasting' | 'all';

/** The lines that overflow with this many replicas. Of a quota with rival definitions, only if each overflows. */
export function overrunsOf(subject: Subject, quotaTotals: QuotaTotals, replicas: number, company: Company): Overrun[] {
  const { prediction, effectivePolicy } = subject;
  if (prediction.demands.length === 0) return [];
  const under = (quota: ResourceQuota, demands: readonly Demand[]): Overrun[] => {
    const overruns: Overrun[] = [];
    const totals = quotaTotals.under(quota);
    for (const demand of demands) {
      const hard = demand.hard.quantity?.nanos;
      const own = demand.quota === quota ? demanded(demand, replicas).nanos : 0n;
      if (hard === undefined || own <= 0n) continue;
      const isAlone = company === 'alone' || prediction.adopted;
      const others = isAlone ? 0n : totals.others(subject, demand.key, company === 'lasting');
      if (own + others > hard) overruns.push({ demand, totals, hard, needed: own + others, others });
    }
    return overruns;
  };
  return prediction.policy.quotas.flatMap((quota) => {
    const overruns = under(quota, prediction.demands);
    const overflows = (rival: ResourceQuota): boolean => under(rival, demandsOn(rival, prediction)).length > 0;
    const rivals = overruns.length > 0 ? rivalsOf(effectivePolicy, quota) : [];
    return rivals.every((rival) => rival === quota || rival.type !== 'quota' || overflows(rival)) ? overruns : [];
  });
}

/** For each line, whatever its quota is called: the largest comes last, and so stays. */
export function excessOf(overruns: readonly Overrun[]): Finding['excess'] {
  return Object.fromEntries(
    overruns
      .map(({ demand: { key }, needed, hard }) => [chargeKey(key) ?? key, needed - hard] as const)
      .sort(([, left], [, right]) => Number(left - right)),
  );
}

export function replicasThatFit({ demand, hard, others }: Overrun): number {
  return replicasWithin(demand, hard - others);
}

export function tightestOf(overruns: readonly Overrun[]): Overrun | undefined {
  return overruns.toSorted((left, right) => replicasThatFit(left) - replicasThatFit(right))[0];
}

/** Names the large consumers of a line whose figures are estimates, as a sentence. */
export function estimatesAmong(totals: UsageTotals, key: string): string | undefined {
  const estimated = totals.consumers(key, WITNESSES).filter(({ certainUsage }) => certainUsage);
  const titles = [...new Set(estimated.map(({ targetObject }) => titleOf(targetObject.object)))];
  const named = titles.length > 2 ? [titles[0] ?? '', 'others'] : titles;
  return named.length > 0
    ? `That counts what an operator or an injector is assumed to add for ${listed(named)}.`
    : undefined;
}

export function amountOfKey(key: string, nanos: bigint, bound?: bigint): string {
  return display(resourceOfKey(key), nanos, bound);
}

export function nounForPods(object: KubernetesObject, pods: number): string {
  return (
    (object.type === 'workload' && object.shape === 'replicated' && !object.operator ? 'replica' : 'pod') +
    (pods === 1 ? '' : 's')
  );
}

/** "requests 250m cpu", to follow "each pod". */
export function chargeOf(key: string, { nanos, exact }: Total, bound?: bigint): string {
  const amount = `${exact ? '' : 'at least '}${amountOfKey(key, nanos, bound)}`;
  const resource = resourceOfKey(key);
  const charged = chargeKey(key) ?? key;
  if (charged.startsWith('limits.')) return `has a ${resource} limit of ${amount}`;
  return /(?:^|\/)requests\./.test(charged) ? `requests ${amount} ${resource}` : `counts ${amount} towards ${key}`;
}

/** The fields that make an object ask too much of some lines. */
export function causesOf({ prediction }: Subject, overruns: readonly Overrun[]): Place[] {
  return overruns.flatMap(({ demand: { key, claims, each }, hard }) => {
    const resource = resourceOfKey(key);
    return [
      // Where not even one pod fits, their number is not the trouble.
      ...(each.nanos > 0n && each.nanos <= hard ? countOf(prediction) : []),
      ...valuesOf(prediction, sideOfKey(key), resource),
      ...claims.flatMap(({ requests }) => requests.get(resource) ?? []),
    ];
  });
}

export function quotaLines(overruns: readonly Overrun[]): RelatedInformation[] {
  return overruns.map(({ demand: { quota, key, hard }, needed }) => ({
    origin: hard.origin,
    message: `${titleOf(quota)} has ${key}: ${hard.text}. All that it governs would need ${amountOfKey(key, needed, hard.quantity?.nanos)}.`,
  }));
}

export function raiseQuota(lines: readonly { demand: Pick<Demand, 'quota' | 'key' | 'hard'>; needed: bigint }[]): Fix {
  const raised = lines.map(({ demand, needed }) => ({
    ...demand,
    text: spellAtLeast(resourceOfKey(demand.key), needed),
  }));
  const quotas = listed([...new Set(raised.map(({ quota }) => titleOf(quota)))]);
  const title = `Raise ${quotas} to ${listed(raised.map(({ key, text }) => `${key}: ${text}`))}`;
  return decision(title, ...raised.map(({ hard, text }) => set(hard.origin, text)));
}
