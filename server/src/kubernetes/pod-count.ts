import type { Autoscaler, PodCount } from './objects/objects';

/** The number of pods that a workload settles at under its autoscaler, and the field that decides it. */
export function autoscaledCount(own: PodCount, autoscaler: Autoscaler | undefined): PodCount {
  if (!autoscaler || own.value === undefined || (own.value === 0 && !autoscaler.scalesFromZero)) return own;
  const { min, max } = autoscaler;
  if (min.value === undefined && !own.written) return min;
  // With no `replicas` it starts one pod, even where the minimum is 0.
  const raised = (min.value ?? 0) > own.value ? min : own;
  // A maximum that is not known may be as low as the minimum.
  const most = max.value ?? (max.written ? Math.max(1, min.value ?? 1) : Infinity);
  return (raised.value ?? 0) > most ? max : raised;
}
