import { display, displayTotal, formatExactNumber, resourceNoun } from '../kubernetes/formatting';
import { addInto, type Amount, type Total, type Totals } from '../kubernetes/objects/amount';
import { isMeasuredInBytes, sortResourceNames } from '../kubernetes/objects/resource-names';
import { MEBI, UNIT } from '../kubernetes/quantity';
import { getQuotaKeyResource } from '../kubernetes/quota/keys';
import { formatQuotaAmount } from '../rules/quota/overruns';

/** Formats the totals that are, or may be, above zero, such as "250m CPU" and "128Mi". */
export function formatAmounts(totals: Totals): string[] {
  return sortResourceNames(totals.keys()).flatMap((resource) => {
    const total = totals.get(resource);
    return total && (total.nanos > 0n || !total.exact) ? [appendNoun(resource, formatTotal(resource, total))] : [];
  });
}

/** Appends the resource's name to an amount, unless a unit such as Mi already shows that it is memory. */
export function appendNoun(resource: string, amount: string): string {
  return resource === 'memory' && /\d ?[A-Z]i?$/.test(amount) ? amount : `${amount} ${resourceNoun(resource)}`;
}

/** Formats a total for a table cell or a hint, with "≥" in place of "at least". */
export function formatTotal(resource: string, total: Total, isComplete = true): string {
  const [nanos, exact] = [total.nanos, total.exact && isComplete];
  // Fractions of a byte are shown in bytes. "1536m" would be misread as megabytes, which is the typo that caused it.
  if (isMeasuredInBytes(resource) && exact && nanos % UNIT !== 0n && nanos < MEBI)
    return `${formatExactNumber(nanos)} B`;
  return displayTotal(resource, { ...total, exact }).replace('at least ', '≥');
}

export function computePercent(part: bigint, whole: bigint): number {
  if (whole <= 0n) return part > 0n ? Infinity : 0;
  return Number((part * 1_000_000n) / whole) / 10_000;
}

/** Rounds a percentage, but shows 0% and 100% only when they are exact. */
export function formatPercent(percent: number): string {
  if (!Number.isFinite(percent)) return 'over';
  if (percent > 0 && percent < 1) return '<1%';
  const rounded = Math.round(percent);
  return `${rounded === 100 ? 100 + Math.sign(percent - 100) : rounded}%`;
}

export function formatCounted(resource: string, total: Total, isComplete: boolean, bound?: bigint): string {
  return isComplete ? displayTotal(resource, total, bound) : `at least ${display(resource, total.nanos, bound)}`;
}

/** Describes the use of a quota line, such as "1.5 of 2 used, 500m left". */
export function describeQuotaUse(key: string, used: Total, hard: Amount, isComplete: boolean): string {
  const allowed = hard.quantity?.nanos;
  const usedText = formatCounted(getQuotaKeyResource(key), used, isComplete, allowed);
  if (allowed === undefined) return `${usedText} used`;
  const [share, left] = [`${usedText} of ${formatQuotaAmount(key, allowed, used.nanos)}`, allowed - used.nanos];
  if (left < 0n) return `${share} needed, ${formatQuotaAmount(key, -left)} over`;
  return `${share} used, ${used.exact && isComplete ? '' : 'at most '}${formatQuotaAmount(key, left)} left`;
}

export function appendNotes(text: string, notes: readonly (string | false | undefined)[]): string {
  return notes.some(Boolean) ? `${text} (${notes.filter(Boolean).join(', ')})` : text;
}

export function addTotals(parts: readonly Totals[]): Totals {
  return parts.reduce(addInto, new Map<string, Total>());
}
