import type { Amount, Total, Totals } from '../kubernetes/objects/amount';
import { inUsualOrder, isMeasuredInBytes } from '../kubernetes/objects/resource-names';
import { MEBI, UNIT } from '../kubernetes/quantity';
import { resourceOfKey } from '../kubernetes/quota/keys';
import { display, displayTotal, exactNumber, nounOf } from '../kubernetes/units';
import { amountOfKey } from '../rules/quota/overruns';

/** "250m CPU" and "128Mi": a unit such as Mi says that it is memory. Only what is, or may be, more than nothing. */
export function briefAmounts(totals: Totals): string[] {
  return inUsualOrder(totals.keys()).flatMap((resource) => {
    const total = totals.get(resource);
    return total && (total.nanos > 0n || !total.exact) ? [withNoun(resource, briefTotal(resource, total))] : [];
  });
}

export function withNoun(resource: string, amount: string): string {
  return resource === 'memory' && /\d ?[A-Z]i?$/.test(amount) ? amount : `${amount} ${nounOf(resource)}`;
}

/** For a cell or a hint, where "at least" takes too much room. */
export function briefTotal(resource: string, total: Total): string {
  // 1536m of memory would be read as megabytes, which is the very slip that led to it.
  const isCrumb = isMeasuredInBytes(resource) && total.exact && total.nanos % UNIT !== 0n && total.nanos < MEBI;
  return isCrumb ? `${exactNumber(total.nanos)} B` : displayTotal(resource, total).replace('at least ', '≥');
}

export function percentOf(part: bigint, whole: bigint): number {
  if (whole <= 0n) return part > 0n ? Infinity : 0;
  return Number((part * 1_000_000n) / whole) / 10_000;
}

/** Rounded, but never to 0% or 100% where that is not so. */
export function displayPercent(percent: number): string {
  if (!Number.isFinite(percent)) return 'over';
  if (percent > 0 && percent < 1) return '<1%';
  const rounded = Math.round(percent);
  return `${rounded === 100 ? 100 + Math.sign(percent - 100) : rounded}%`;
}

/** A total that lacks something is only a lower bound. */
export function displayCounted(resource: string, total: Total, isComplete: boolean, bound?: bigint): string {
  return isComplete ? displayTotal(resource, total, bound) : `at least ${display(resource, total.nanos, bound)}`;
}

/** "1.5 of 2 used, 500m left". */
export function describeUse(key: string, used: Total, hard: Amount, isComplete: boolean): string {
  const allowed = hard.quantity?.nanos;
  const asked = displayCounted(resourceOfKey(key), used, isComplete, allowed);
  if (allowed === undefined) return `${asked} used`;
  const [share, left] = [`${asked} of ${amountOfKey(key, allowed, used.nanos)}`, allowed - used.nanos];
  if (left < 0n) return `${share} asked for, ${amountOfKey(key, -left)} over`;
  return `${share} used, ${used.exact && isComplete ? '' : 'at most '}${amountOfKey(key, left)} left`;
}
