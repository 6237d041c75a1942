import type { ReportTarget, Sum } from '../../analysis/report-model';
import type { Side } from '../../kubernetes/objects/amount';
import { computeCost, formatCost } from '../cost';
import { formatTotal } from '../figures';
import type { Cell, Figures } from './view';

const UNKNOWN: Cell = { text: 'unknown', order: -1 };

/** Formats a sum as a row of cells. An incomplete sum is shown as a lower bound. */
export function buildFigures(sum: Sum, { prices }: ReportTarget, isComplete = true): Figures {
  const cost = computeCost(sum.billed, prices, isComplete);
  const { count, exact } = sum.pods;
  const buildCell = (side: Side, resource: string): Cell => {
    const total = sum[side].get(resource);
    // Having no limit sorts above any limit.
    if (!total) return { text: 'none', order: Number.MAX_VALUE };
    if (total.nanos === 0n && !(total.exact && isComplete)) return UNKNOWN;
    // A zero total means that the pods set no value, unless there are certainly no pods.
    if (total.nanos === 0n) return { text: count > 0 || !exact ? 'none' : '0', order: 0 };
    return { text: formatTotal(resource, total, isComplete), order: Number(total.nanos) };
  };
  const buildCostCell = (): Cell => {
    // Requests with nothing billed can only come from Jobs.
    if (sum.billed.most.size === 0 && [...sum.requests.values()].some(({ nanos }) => nanos > 0n))
      return { text: 'not priced', order: 0 };
    return cost.exact || cost.most > 0 ? { text: formatCost(cost), order: cost.most } : UNKNOWN;
  };
  const isExact = exact && isComplete;
  return {
    pods: isExact || count > 0 ? { text: `${isExact ? '' : '≥'}${count}`, order: count } : UNKNOWN,
    cpuRequest: buildCell('requests', 'cpu'),
    cpuLimit: buildCell('limits', 'cpu'),
    memoryRequest: buildCell('requests', 'memory'),
    memoryLimit: buildCell('limits', 'memory'),
    cost: buildCostCell(),
  };
}
