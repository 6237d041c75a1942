import type { ReportTarget, Sum } from '../../analysis/report-model';
import type { Side } from '../../kubernetes/objects/amount';
import { briefCost, costOf, type Cost } from '../cost';
import { briefTotal } from '../figures';
import type { Cell, Figures } from './view';

const UNKNOWN: Cell = { text: 'unknown', order: -1 };

/** A sum that lacks something is only a lower bound. */
export function figuresOf(sum: Sum, { prices }: ReportTarget, isComplete = true): Figures {
  return figuresWith(sum, costOf(sum.billed, prices, isComplete), isComplete);
}

export function figuresWith(sum: Sum, cost: Cost | undefined, isComplete: boolean): Figures {
  const { count, exact } = sum.pods;
  const cell = (side: Side, resource: string): Cell => {
    const total = sum[side].get(resource);
    // No limit is more than any.
    if (!total) return { text: 'none', order: Number.MAX_VALUE };
    if (total.nanos === 0n && !(total.exact && isComplete)) return UNKNOWN;
    if (total.nanos === 0n) return { text: count > 0 || !exact ? 'none' : '0', order: 0 };
    return { text: briefTotal(resource, { ...total, exact: total.exact && isComplete }), order: Number(total.nanos) };
  };
  const costCell = (): Cell => {
    // Only Jobs ask for something that has no price.
    if (sum.billed.most.size === 0 && [...sum.requests.values()].some(({ nanos }) => nanos > 0n))
      return { text: 'not priced', order: 0 };
    return cost && (cost.exact || cost.most > 0) ? { text: briefCost(cost), order: cost.most } : UNKNOWN;
  };
  return {
    pods:
      exact && isComplete
        ? { text: String(count), order: count }
        : count > 0
          ? { text: `≥${count}`, order: count }
          : UNKNOWN,
    cpuRequest: cell('requests', 'cpu'),
    cpuLimit: cell('limits', 'cpu'),
    memoryRequest: cell('requests', 'memory'),
    memoryLimit: cell('limits', 'memory'),
    cost: costCell(),
  };
}
