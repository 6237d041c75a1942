import type { Breakdown } from '../../analysis/report-model';
import { NOTHING, plus, type Total } from '../../kubernetes/objects/amount';
import { displayTotal } from '../../kubernetes/units';
import { computePercent, formatCounted, formatPercent } from '../figures';
import type { Bar } from './view';

const MAX_SEGMENTS = 12;
/** Replaces an infinite percentage (some use of a limit of zero), because JSON has no infinity. */
const MAX_PERCENT = 1_000_000;

/** Builds the bar that shows a total against what is allowed, with one segment for each of the largest consumers. */
export function buildBar(
  resource: string,
  { total: sum, parts }: Breakdown,
  allowed: bigint | undefined,
  isComplete: boolean,
  overLabel = 'over',
): Bar {
  const describeAmount = (total: Total): { amount: string; percent: number } => ({
    amount: displayTotal(resource, total),
    percent: allowed === undefined ? 0 : Math.min(MAX_PERCENT, computePercent(total.nanos, allowed)),
  });

  const positive = parts.filter(({ total }) => total.nanos > 0n);
  const segments = positive
    .slice(0, MAX_SEGMENTS)
    .map(({ name, location, total }) => ({ name, location, ...describeAmount(total) }));
  const rest = positive.slice(MAX_SEGMENTS);
  const restTotal = rest.reduce((subtotal, { total }) => plus(subtotal, total), NOTHING);
  if (rest.length > 0)
    segments.push({ name: `${rest.length} more`, location: undefined, ...describeAmount(restTotal) });
  const [amount, { percent }] = [formatCounted(resource, sum, isComplete, allowed), describeAmount(sum)];
  const over = allowed !== undefined && sum.nanos > allowed;
  const notes = [
    ...(allowed && percent < MAX_PERCENT && (sum.exact || sum.nanos > 0n) ? [formatPercent(percent)] : []),
    ...(over ? [overLabel] : []),
  ];
  if (sum.nanos === 0n && !isComplete) return { figure: 'unknown', percent, over, segments };
  return { figure: notes.length > 0 ? `${amount} (${notes.join(', ')})` : amount, percent, over, segments };
}
