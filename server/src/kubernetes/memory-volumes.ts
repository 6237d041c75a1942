import { computePodTotals } from './admission/aggregate';
import { isCapped, type MemoryVolume, type PodSpec } from './objects/pod';
import { smallest } from './quantity';

/**
 * Returns the most that a memory volume can hold under the memory limits of its writers and of the pod. Returns
 * undefined if nothing writes to the volume, or if no known limit applies.
 */
export function computeVolumeCeiling(pod: PodSpec, { writers }: MemoryVolume): bigint | undefined {
  if (writers.length === 0 || pod.partlyUnknown) return undefined;
  const limits = pod.containers
    .filter(({ name }) => writers.includes(name))
    .map(({ resources }) => resources.limits.get('memory')?.quantity?.nanos ?? 0n);
  const podLimit = isCapped(pod, 'memory') ? computePodTotals(pod, 'limits').get('memory') : undefined;
  const [first, second] = [
    ...(limits.every((limit) => limit > 0n) ? [limits.reduce((sum, limit) => sum + limit, 0n)] : []),
    ...(podLimit?.exact ? [podLimit.nanos] : []),
  ];
  return first && smallest(first, second);
}
