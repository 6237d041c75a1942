import type { Analysis } from '../analysis/analysis';
import type { Task } from '../base/task';
import type { Subject } from '../capacity/predictions';
import type { Total } from '../kubernetes/objects/amount';
import { demanded, type Demand } from '../kubernetes/quota/charges';
import { percentOf } from './figures';

/** One line of a quota, as one workload meets it. */
export interface QuotaShare extends Pick<Demand, 'quota' | 'key' | 'hard'> {
  /** By all that the quota governs. */
  readonly used: Total;
  readonly usedPercent: number;
  readonly ownPercent: number;
  /** Nothing in the namespace is left out of `used`. */
  readonly isComplete: boolean;
}

/** The fullest line comes first. */
export function* quotaSharesOf(analysis: Analysis, subject: Subject): Task<QuotaShare[]> {
  const { prediction, targetObject } = subject;
  if (prediction.demands.length === 0) return [];
  const totals = yield* analysis.quotaTotalsOf(subject);
  const isComplete = analysis.isComplete(targetObject.binding.target, targetObject);
  const shares = prediction.demands.flatMap((demand) => {
    const { quota, key, hard } = demand;
    if (!hard.quantity) return [];
    const used = totals.under(quota).total(key);
    const own = demanded(demand, prediction.replicas, prediction.leastReplicas);
    const [usedPercent, ownPercent] = [
      percentOf(used.nanos, hard.quantity.nanos),
      percentOf(own.nanos, hard.quantity.nanos),
    ];
    return [{ quota, key, hard, used, usedPercent, ownPercent, isComplete }];
  });
  return shares.sort((left, right) => right.usedPercent - left.usedPercent);
}

/** The line that the workload itself takes the most of. */
export function largestShare(shares: readonly QuotaShare[]): QuotaShare | undefined {
  return shares.toSorted((left, right) => right.ownPercent - left.ownPercent)[0];
}

export function isOver({ used, hard }: QuotaShare): boolean {
  return used.nanos > (hard.quantity?.nanos ?? 0n);
}
