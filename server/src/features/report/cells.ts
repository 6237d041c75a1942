import type { ReportTarget, Sum, Billed } from '../../analysis/report-model';
import type { Prices } from '../../config/prices';
import { display } from '../../kubernetes/formatting';
import type { Side } from '../../kubernetes/objects/amount';
import { computeCost, formatCost, selectStorage } from '../cost';
import { formatTotal } from '../figures';
import type { Section } from './sections';
import type { Cell, Figures, OverviewRow } from './view';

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
  const cells = {
    pods: isExact || count > 0 ? { text: `${isExact ? '' : '≥'}${count}`, order: count } : UNKNOWN,
    cpuRequest: buildCell('requests', 'cpu'),
    cpuLimit: buildCell('limits', 'cpu'),
    memoryRequest: buildCell('requests', 'memory'),
    memoryLimit: buildCell('limits', 'memory'),
    cost: buildCostCell(),
  };
  const isBlank = [cells.pods, cells.cpuRequest, cells.memoryRequest, cells.cost].every((cell) => cell === UNKNOWN);
  return { ...cells, storage: describeStorage(sum.billed, prices), isBlank };
}

/** Returns the figures of what always runs and, apart from them, those of the Jobs. */
export function buildTotals(
  { entry, workloads }: Section,
  isComplete = entry.isComplete,
): Pick<OverviewRow, 'total' | 'jobs'> {
  const hasJobs = workloads.some(({ isJob }) => isJob);
  return {
    total: buildFigures(entry.lasting, entry.target, isComplete),
    jobs: hasJobs ? buildFigures(entry.jobs, entry.target, isComplete) : undefined,
  };
}

function describeStorage(billed: Billed, prices: Prices): string {
  const nanos = billed.least.get('storage')?.nanos;
  if (!nanos) return '';
  const { least, currency } = computeCost(selectStorage(billed), prices);
  return `${formatCost({ least, most: least, currency, exact: true })} for ${display('storage', nanos)}`;
}
