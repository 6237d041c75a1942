// The bars of the report: use against a limit, and each requester's share of all requests.
import type { Location } from '../../analysis/results';
import type { Breakdown, EnvironmentTotals, WorkloadEntry } from '../../analysis/report-model';
import { displayTotal } from '../../kubernetes/formatting';
import { plus, ZERO_TOTAL, type Total, type Totals } from '../../kubernetes/objects/amount';
import { addTotals, appendNotes, computePercent, formatCounted, formatPercent, formatTotal } from '../figures';
import { linkToSizes } from './links';
import type { Bar, Share } from './view';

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

  const nonzeroParts = parts.filter(({ total }) => total.nanos > 0n);
  const segments = nonzeroParts
    .slice(0, MAX_SEGMENTS)
    .map(({ name, location, total }) => ({ name, location, ...describeAmount(total) }));
  const omittedParts = nonzeroParts.slice(MAX_SEGMENTS);
  const omittedTotal = omittedParts.reduce((subtotal, { total }) => plus(subtotal, total), ZERO_TOTAL);
  if (omittedParts.length > 0)
    segments.push({ name: `${omittedParts.length} more`, location: undefined, ...describeAmount(omittedTotal) });
  const [amount, { percent }] = [formatCounted(resource, sum, isComplete, allowed), describeAmount(sum)];
  const over = allowed !== undefined && sum.nanos > allowed;
  const hasPercent = !!allowed && percent < MAX_PERCENT && (sum.exact || sum.nanos > 0n);
  const figure = appendNotes(amount, [hasPercent && formatPercent(percent), over && overLabel]);
  return { figure: sum.nanos === 0n && !isComplete ? 'unknown' : figure, percent, over, segments };
}

const MAX_SHARES = 12;

/** A workload or an environment, with what it requests. */
interface Requester extends Pick<Share, 'name' | 'note' | 'scope'> {
  readonly requests: Totals;
  readonly locate?: () => Location | undefined;
}

/** Returns each requester's share of all requests, the largest first. The smallest are combined into a last entry. */
function buildShares(requesters: readonly Requester[]): Share[] {
  const addRequests = (group: readonly Requester[]): Totals => addTotals(group.map(({ requests }) => requests));
  const grandTotal = addRequests(requesters);
  const toShare = ({ requests, name, note, scope }: Requester): Share => {
    const describePart = (resource: string): Share['cpu'] => {
      const total = requests.get(resource) ?? ZERO_TOTAL;
      const percent = computePercent(total.nanos, grandTotal.get(resource)?.nanos ?? 0n);
      return { text: formatTotal(resource, total), percent };
    };
    return { name, note, scope, cpu: describePart('cpu'), memory: describePart('memory') };
  };
  const weigh = ({ cpu, memory }: Share): number => cpu.percent + memory.percent;
  const ranked = requesters
    .map((requester) => ({ requester, share: toShare(requester) }))
    .filter(({ share }) => weigh(share) > 0)
    .sort((left, right) => weigh(right.share) - weigh(left.share));
  const smallest = ranked.length > MAX_SHARES ? ranked.splice(MAX_SHARES - 1).map(({ requester }) => requester) : [];
  const combinedSmallest = { name: `${smallest.length} others`, note: '', requests: addRequests(smallest) };
  const largestShares = ranked.map(({ share, requester }) => ({ ...share, location: requester.locate?.() }));
  return [...largestShares, ...(smallest.length > 0 ? [toShare(combinedSmallest)] : [])];
}

export function buildWorkloadShares(workloads: readonly WorkloadEntry[]): Share[] {
  const hasNamespaces = new Set(workloads.map(({ namespace }) => namespace)).size > 1;
  return buildShares(
    workloads
      .filter(({ isDuplicate, isJob }) => !isDuplicate && !isJob)
      .map((workload) => ({
        name: formatWorkloadName(workload),
        note: hasNamespaces ? (workload.namespace ?? '') : '',
        locate: () => linkToSizes(workload),
        requests: workload.sum.requests,
      })),
  );
}

export function buildEnvironmentShares(environments: readonly EnvironmentTotals[]): Share[] {
  const requesters = environments.map(({ target, lasting: { requests }, isComplete }) => {
    const totals = [...requests].map(
      ([name, total]) => [name, { ...total, exact: total.exact && isComplete }] as const,
    );
    return { name: target.title, note: '', scope: { target: target.id }, requests: new Map(totals) };
  });
  // The entry that combines the smallest is dropped, because environments may be alternatives and have no total.
  return buildShares(requesters).filter(({ scope }) => scope);
}

export function formatWorkloadName({ kind, name = kind, podSet }: WorkloadEntry): string {
  return podSet ? `${name} (${podSet})` : name;
}
