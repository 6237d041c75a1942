import type { Engine } from '../../analysis/engine';
import { NOTHING, plus, type Total } from '../../kubernetes/objects/amount';
import { titleOf } from '../../kubernetes/objects/objects';
import { displayTotal } from '../../kubernetes/units';
import type { Member } from '../../targets/target-object';
import { percentOf } from '../figures';
import { startOf } from './survey';
import type { Bar } from './view';

const MOST_SEGMENTS = 12;
/** Stands for "more than nothing, of nothing", since JSON has no infinity. */
const MOST_PERCENT = 1_000_000;

export interface Part {
  readonly member: Member;
  readonly total: Total;
}

export function sumOf(parts: readonly Part[]): Total {
  return parts.reduce((sum, { total }) => plus(sum, total), NOTHING);
}

export function barOf(
  engine: Engine,
  resource: string,
  parts: readonly Part[],
  allowed: bigint | undefined,
  excess = 'over',
): Bar {
  const shown = (total: Total): { amount: string; percent: number } => ({
    amount: displayTotal(resource, total),
    percent: allowed === undefined ? 0 : Math.min(MOST_PERCENT, percentOf(total.nanos, allowed)),
  });
  const sum = sumOf(parts);
  const positive = parts.filter(({ total }) => total.nanos > 0n);
  const segments = positive.slice(0, MOST_SEGMENTS).map(({ member: { object }, total }) => ({
    name: titleOf(object),
    location: startOf(engine, object),
    ...shown(total),
  }));
  const rest = positive.slice(MOST_SEGMENTS);
  if (rest.length > 0) segments.push({ name: `${rest.length} more`, location: undefined, ...shown(sumOf(rest)) });
  const { amount, percent } = shown(sum);
  const over = allowed !== undefined && sum.nanos > allowed;
  const notes = [...(allowed && percent < MOST_PERCENT ? [`${Math.round(percent)}%`] : []), ...(over ? [excess] : [])];
  return { figure: notes.length > 0 ? `${amount} (${notes.join(', ')})` : amount, percent, over, segments };
}
