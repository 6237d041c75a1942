import type { Autoscaler, PodCount } from './objects/objects';

/** Returns the number of pods that a workload settles at under its autoscaler, with the field that decides it. */
export function applyAutoscaler(replicas: PodCount, autoscaler: Autoscaler | undefined): PodCount {
  if (!autoscaler || replicas.value === undefined || (replicas.value === 0 && !autoscaler.scalesFromZero))
    return replicas;
  const { min, max } = autoscaler;
  if (min.value === undefined && !replicas.written) return min;
  // Without `replicas`, a workload starts with one pod, even if the autoscaler's minimum is 0.
  const raised = (min.value ?? 0) > replicas.value ? min : replicas;
  // An unknown maximum may be as low as the minimum.
  const ceiling = max.value ?? (max.written ? Math.max(1, min.value ?? 1) : Infinity);
  return (raised.value ?? 0) > ceiling ? max : raised;
}
