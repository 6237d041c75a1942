import type { Breakdown } from '../../analysis/report-model';
import { NOTHING, plus, type Total } from '../../kubernetes/objects/amount';
import { displayTotal } from '../../kubernetes/units';
import { displayCounted, displayPercent, percentOf } from '../figures';
import type { Bar } from './view';

const MOST_SEGMENTS = 12;
/** Stands for "more than nothing, of nothing", since JSON has no infinity. */
const MOST_PERCENT = 1_000_000;

export function barOf(
  resource: string,
  { total: sum, parts }: Breakdown,
  allowed: bigint | undefined,
  isComplete: boolean,
  excess = 'over',
): Bar {
  const shown = (total: Total): { amount: string; percent: number } => ({
    amount: displayTotal(resource, total),
    percent: allowed === undefined ? 0 : Math.min(MOST_PERCENT, percentOf(total.nanos, allowed)),
  });

  const positive = parts.filter(({ total }) => total.nanos > 0n);
  const segments = positive
    .slice(0, MOST_SEGMENTS)
    .map(({ name, location, total }) => ({ name, location, ...shown(total) }));
  const rest = positive.slice(MOST_SEGMENTS);
  const ofRest = rest.reduce((others, { total }) => plus(others, total), NOTHING);
  if (rest.length > 0) segments.push({ name: `${rest.length} more`, location: undefined, ...shown(ofRest) });
  const [amount, { percent }] = [displayCounted(resource, sum, isComplete, allowed), shown(sum)];
  const over = allowed !== undefined && sum.nanos > allowed;
  const notes = [
    ...(allowed && percent < MOST_PERCENT && (sum.exact || sum.nanos > 0n) ? [displayPercent(percent)] : []),
    ...(over ? [excess] : []),
  ];
  if (sum.nanos === 0n && !isComplete) return { figure: 'unknown', percent, over, segments };
  return { figure: notes.length > 0 ? `${amount} (${notes.join(', ')})` : amount, percent, over, segments };
}
