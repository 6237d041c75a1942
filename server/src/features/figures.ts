import type { Amount, Total, Totals } from '../kubernetes/objects/amount';
import { inUsualOrder } from '../kubernetes/objects/resource-names';
import { resourceOfKey } from '../kubernetes/quota/keys';
import { display, displayTotal } from '../kubernetes/units';
import { amountOfKey } from '../rules/quota/overruns';
import { targetName } from '../targets/target-names';
import type { Target } from '../targets/target-object';

/** "250m cpu, 128Mi memory", or "nothing". */
export function describeTotals(totals: Totals): string {
  return (
    amountsIn(totals)
      .map(({ resource, text }) => `${text} ${resource}`)
      .join(', ') || 'nothing'
  );
}

/** Those that are, or may be, more than nothing. */
export function amountsIn(totals: Totals): { resource: string; total: Total; text: string }[] {
  return inUsualOrder(totals.keys()).flatMap((name) => {
    const total = totals.get(name);
    return total && (total.nanos > 0n || !total.exact)
      ? [{ resource: name, total, text: displayTotal(name, total) }]
      : [];
  });
}

export function percentOf(part: bigint, whole: bigint): number {
  if (whole <= 0n) return part > 0n ? Infinity : 0;
  return Number((part * 1000n) / whole) / 10;
}

/** A total that lacks something is only a lower bound. */
export function displayCounted(resource: string, total: Total, isComplete: boolean): string {
  return isComplete ? displayTotal(resource, total) : `at least ${display(resource, total.nanos)}`;
}

/** "1500m of 2 used, 500m left". */
export function describeUse(key: string, used: Total, hard: Amount, isComplete: boolean): string {
  const share = `${displayCounted(resourceOfKey(key), used, isComplete)} of ${hard.text}`;
  if (!hard.quantity) return `${share} used`;
  const left = hard.quantity.nanos - used.nanos;
  if (left < 0n) return `${share} asked for, ${amountOfKey(key, -left)} over`;
  return `${share} used, ${used.exact && isComplete ? '' : 'at most '}${amountOfKey(key, left)} left`;
}

/** " (before overlays)", " (in overlays/prod)", or nothing for plain files. */
export function inWhichTarget(target: Target): string {
  const name = targetName(target);
  return target.kind === 'listed' ? ' (before overlays)' : name ? ` (in ${name})` : '';
}
