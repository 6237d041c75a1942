import { podTotals } from './admission/aggregate';
import { isCapped, type MemoryVolume, type PodSpec } from './objects/pod';
import { smallest } from './quantity';

/** The most that the memory limits let a volume hold. Undefined where nothing writes to it, or no known limit caps that. */
export function reachOf(pod: PodSpec, { writers }: MemoryVolume): bigint | undefined {
  if (writers.length === 0 || pod.open) return undefined;
  const limits = pod.containers
    .filter(({ name }) => writers.includes(name))
    .map(({ resources }) => resources.limits.get('memory')?.quantity?.nanos ?? 0n);
  const ofPod = isCapped(pod, 'memory') ? podTotals(pod, 'limits').get('memory') : undefined;
  const [first, second] = [
    ...(limits.every((limit) => limit > 0n) ? [limits.reduce((sum, limit) => sum + limit, 0n)] : []),
    ...(ofPod?.exact ? [ofPod.nanos] : []),
  ];
  return first && smallest(first, second);
}
