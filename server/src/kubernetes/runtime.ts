// What the kubelet and the container runtime derive from requests and limits: cgroup values and OOM scores.
import type { Admission } from './admission/admit';
import { aggregate, computePodTotals } from './admission/aggregate';
import { isCapped, type Container, type MemoryVolume, type PodSpec } from './objects/pod';
import { divideUp, isWhole, largest, MILLI, smallest, UNIT, type Quantity } from './quantity';

/** The CFS period, which is 100 ms by default. */
export const CPU_PERIOD_MICROS = 100_000n;
const MIN_SHARES = 2;
const MAX_SHARES = 262_144;

export function cpuShares(request: Quantity): number {
  const shares = Number((divideUp(request.nanos, MILLI) * 1024n) / 1000n);
  return Math.min(MAX_SHARES, Math.max(MIN_SHARES, shares));
}

/** Converts CPU shares to a cgroup v2 weight as runc did before 1.3.2, and crun before 1.23. */
export function linearCpuWeight(shares: number): number {
  return 1 + Math.floor(((shares - MIN_SHARES) * 9999) / (MAX_SHARES - MIN_SHARES));
}

/** Converts CPU shares to a cgroup v2 weight as later runtimes do, where 1 CPU gets the default weight of 100. */
export function quadraticCpuWeight(shares: number): number {
  if (shares <= MIN_SHARES) return 1;
  if (shares >= MAX_SHARES) return 10_000;
  const log = Math.log2(shares);
  return Math.ceil(10 ** ((log * log + 125 * log - 126) / 612));
}

export function cpuQuotaMicros(limit: Quantity): bigint {
  return largest(1000n, (divideUp(limit.nanos, MILLI) * CPU_PERIOD_MICROS) / 1000n);
}

/** Returns the kubelet's oom_score_adj, or undefined if it depends on an unknown such as the node's memory. */
export function oomScoreAdjustment(
  admission: Admission,
  container: Container,
  nodeMemory?: bigint,
): number | undefined {
  const { pod, qos, priorityClass } = admission;
  if (qos.class === 'Guaranteed' || priorityClass === 'system-node-critical') return -997;
  if (qos.class === 'BestEffort') return 1000;
  if (!qos.class || admission.requests.get('memory')?.exact === false) return undefined;

  const getMemoryRequest = ({ resources }: Container): bigint =>
    resources.requests.get('memory')?.quantity?.nanos ?? 0n;
  let request = getMemoryRequest(container);
  const [first, ...others] = pod.containers.filter(({ role }) => role === 'regular').map(getMemoryRequest);
  // A sidecar counts as requesting at least as much as the smallest regular container.
  if (container.role === 'sidecar' && first !== undefined) request = largest(request, smallest(first, ...others));
  const podRequest = pod.resources?.requests.get('memory')?.quantity?.nanos;
  if (podRequest !== undefined) {
    // The part of a pod-level request that no container requests is shared equally among the containers.
    const unassigned = podRequest - (aggregate(pod.containers, 'requests').get('memory')?.nanos ?? 0n);
    request += (unassigned / UNIT / BigInt(pod.containers.length)) * UNIT;
  }
  if (request <= 0n) return 999;
  return nodeMemory ? Math.min(999, Math.max(3, 1000 - Number((1000n * request) / nodeMemory))) : undefined;
}

/** Returns the containers that get exclusive cores under the kubelet's static CPU policy. */
export function findExclusiveCoreContainers({ pod, qos }: Admission): Container[] {
  if (qos.class !== 'Guaranteed' || pod.resources) return [];
  return pod.containers.filter(({ resources }) => {
    const cpu = resources.requests.get('cpu')?.quantity;
    return cpu !== undefined && isWhole(cpu);
  });
}

/**
 * Returns the most that a memory volume can hold under the memory limits of its writers and of the pod. Returns
 * undefined if nothing writes to the volume, or if no known limit applies.
 */
export function computeVolumeCeiling(pod: PodSpec, { writers }: MemoryVolume): bigint | undefined {
  if (writers.length === 0 || pod.partlyUnknown) return undefined;
  const writerLimits = pod.containers
    .filter(({ name }) => writers.includes(name))
    .map(({ resources }) => resources.limits.get('memory')?.quantity?.nanos ?? 0n);
  const podLimit = isCapped(pod, 'memory') ? computePodTotals(pod, 'limits').get('memory') : undefined;
  // The ceiling is the lower of the writers' total, if every writer has a limit, and the pod's limit.
  const [ceiling, otherCeiling] = [
    ...(writerLimits.every((limit) => limit > 0n) ? [writerLimits.reduce((sum, limit) => sum + limit, 0n)] : []),
    ...(podLimit?.exact ? [podLimit.nanos] : []),
  ];
  return ceiling && smallest(ceiling, otherCeiling);
}
