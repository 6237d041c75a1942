// The picture of where the requests go: the largest few, and all the others as one.
import type { WorkloadEntry } from '../../analysis/report-model';
import { addInto, NOTHING, type Total, type Totals } from '../../kubernetes/objects/amount';
import { computePercent, formatTotal } from '../figures';
import type { Share } from './view';

const MAX_SHARES = 12;

/** A workload or an environment, with what it requests. */
export type Requester = Omit<Share, 'cpu' | 'memory'> & { readonly requests: Totals };

/** Returns each requester's share of all requests, the largest first. The smallest are combined into a last entry. */
export function buildShares(requesters: readonly Requester[]): Share[] {
  const addRequests = (group: readonly Requester[]): Totals =>
    group.reduce((sum, { requests }) => addInto(sum, requests), new Map<string, Total>());
  const grandTotal = addRequests(requesters);
  const toShare = ({ requests, ...identity }: Requester): Share => {
    const describePart = (resource: string): Share['cpu'] => {
      const total = requests.get(resource) ?? NOTHING;
      return {
        text: formatTotal(resource, total),
        percent: computePercent(total.nanos, grandTotal.get(resource)?.nanos ?? 0n),
      };
    };
    return { ...identity, cpu: describePart('cpu'), memory: describePart('memory') };
  };
  const ranked = requesters
    .map((requester) => ({ requester, share: toShare(requester) }))
    .map((entry) => ({ ...entry, weight: entry.share.cpu.percent + entry.share.memory.percent }))
    .filter(({ weight }) => weight > 0)
    .sort((left, right) => right.weight - left.weight);
  if (ranked.length <= MAX_SHARES) return ranked.map(({ share }) => share);
  const smallest = ranked.slice(MAX_SHARES - 1).map(({ requester }) => requester);
  return [
    ...ranked.slice(0, MAX_SHARES - 1).map(({ share }) => share),
    toShare({ name: `${smallest.length} others`, note: '', requests: addRequests(smallest) }),
  ];
}

export function buildWorkloadShares(workloads: readonly WorkloadEntry[]): Share[] {
  const hasNamespaces = new Set(workloads.map(({ namespace }) => namespace)).size > 1;
  return buildShares(
    workloads
      .filter(({ isDuplicate }) => !isDuplicate)
      .map((workload) => ({
        name: formatWorkloadName(workload),
        note: hasNamespaces ? (workload.namespace ?? '') : '',
        location: workload.location,
        requests: workload.sum.requests,
      })),
  );
}

export function formatWorkloadName({ kind, name = kind, podSet }: WorkloadEntry): string {
  return podSet ? `${name} (${podSet})` : name;
}
