import type { Analysis } from '../analysis/analysis';
import type { Task } from '../base/task';
import type { Subject } from '../capacity/predictions';
import type { Total } from '../kubernetes/objects/amount';
import { computeTotalDemand, type Demand } from '../kubernetes/quota/charges';
import { computePercent } from './figures';

/** One line of a quota, with the share that one workload takes of it. */
export interface QuotaShare extends Pick<Demand, 'quota' | 'key' | 'hard'> {
  /** The use by everything that the quota governs. */
  readonly used: Total;
  readonly usedPercent: number;
  readonly workloadPercent: number;
  /** True if `used` includes everything in the namespace. */
  readonly isComplete: boolean;
}

/** Lists the quota lines that a workload is charged to, the fullest first. */
export function* listQuotaShares(analysis: Analysis, subject: Subject): Task<QuotaShare[]> {
  const { prediction, targetObject } = subject;
  if (prediction.demands.length === 0) return [];
  const totals = yield* analysis.computeQuotaTotals(subject);
  const isComplete = analysis.isComplete(targetObject.binding.target, targetObject);
  const shares = prediction.demands.flatMap((demand) => {
    const { quota, key, hard } = demand;
    if (!hard.quantity) return [];
    const used = totals.under(quota).total(key);
    const charged = computeTotalDemand(demand, prediction.replicas, prediction.minReplicas);
    const usedPercent = computePercent(used.nanos, hard.quantity.nanos);
    const workloadPercent = computePercent(charged.nanos, hard.quantity.nanos);
    return [{ quota, key, hard, used, usedPercent, workloadPercent, isComplete }];
  });
  return shares.sort((left, right) => right.usedPercent - left.usedPercent);
}

export function findLargestShare(shares: readonly QuotaShare[]): QuotaShare | undefined {
  return shares.toSorted((left, right) => right.workloadPercent - left.workloadPercent)[0];
}

export function isOver({ used, hard }: QuotaShare): boolean {
  return used.nanos > (hard.quantity?.nanos ?? 0n);
}
