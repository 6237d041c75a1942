// The picture of where the requests go: the largest few, and all the others as one.
import type { WorkloadEntry } from '../../analysis/report-model';
import { addInto, NOTHING, type Total, type Totals } from '../../kubernetes/objects/amount';
import { briefTotal, percentOf } from '../figures';
import type { Share } from './view';

const MOST_BARS = 12;

export type Requester = Omit<Share, 'cpu' | 'memory'> & { readonly requests: Totals };

export function sharesOf(requesters: readonly Requester[]): Share[] {
  const together = (some: readonly Requester[]): Totals =>
    some.reduce((sum, { requests }) => addInto(sum, requests), new Map<string, Total>());
  const whole = together(requesters);
  const shareOf = ({ requests, ...identity }: Requester): Share => {
    const part = (resource: string): Share['cpu'] => {
      const total = requests.get(resource) ?? NOTHING;
      return { text: briefTotal(resource, total), percent: percentOf(total.nanos, whole.get(resource)?.nanos ?? 0n) };
    };
    return { ...identity, cpu: part('cpu'), memory: part('memory') };
  };
  const ranked = requesters
    .map((requester) => ({ requester, share: shareOf(requester) }))
    .map((one) => ({ ...one, weight: one.share.cpu.percent + one.share.memory.percent }))
    .filter(({ weight }) => weight > 0)
    .sort((left, right) => right.weight - left.weight);
  if (ranked.length <= MOST_BARS) return ranked.map(({ share }) => share);
  const others = ranked.slice(MOST_BARS - 1).map(({ requester }) => requester);
  return [
    ...ranked.slice(0, MOST_BARS - 1).map(({ share }) => share),
    shareOf({ name: `${others.length} others`, note: '', requests: together(others) }),
  ];
}

export function sharesOfWorkloads(workloads: readonly WorkloadEntry[]): Share[] {
  const hasNamespaces = new Set(workloads.map(({ namespace }) => namespace)).size > 1;
  return sharesOf(
    workloads
      .filter(({ isDuplicate: isRepeat }) => !isRepeat)
      .map((workload) => ({
        name: nameOfWorkload(workload),
        note: hasNamespaces ? (workload.namespace ?? '') : '',
        location: workload.location,
        requests: workload.sum.requests,
      })),
  );
}

export function nameOfWorkload({ kind, name = kind, podSet }: WorkloadEntry): string {
  return podSet ? `${name} (${podSet})` : name;
}
