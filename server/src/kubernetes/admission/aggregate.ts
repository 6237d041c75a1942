import { addInto, plus, toTotal, toTotals, ZERO_TOTAL, type Side, type Total, type Totals } from '../objects/amount';
import type { Container, PodSpec } from '../objects/pod';
import { COMPUTE, isPodLevelResource } from '../objects/resource-names';

/** Returns the peak total of a pod's containers: either while the pod runs, or during one init container. */
export function aggregate(containers: readonly Container[], side: Side): Map<string, Total> {
  const running = new Map<string, Total>();
  const sidecarTotals = new Map<string, Total>();
  const initPeaks: Totals[] = [];
  for (const { role, resources } of containers) {
    const totals = toTotals(resources[side]);
    // An init container runs alone, except for the sidecars that are listed before it.
    if (role === 'init') initPeaks.push(addInto(totals, sidecarTotals));
    else addInto(running, totals);
    if (role === 'sidecar') addInto(sidecarTotals, totals);
  }
  for (const peak of initPeaks) {
    for (const [name, total] of peak) {
      const most = running.get(name) ?? ZERO_TOTAL;
      running.set(name, { ...(total.nanos > most.nanos ? total : most), exact: total.exact && most.exact });
    }
  }
  return running;
}

/**
 * Returns the containers whose values add up to a pod's total. These are the running containers, unless an init
 * container and the sidecars before it need more. Returns no containers if a pod-level value sets the total.
 */
export function listContributingContainers(pod: PodSpec, side: Side, resource: string): Container[] {
  if (isPodLevelResource(resource) && pod.resources?.[side].has(resource)) return [];
  const getNanos = ({ resources }: Container): bigint => resources[side].get(resource)?.quantity?.nanos ?? 0n;
  const sum = (group: readonly Container[]): bigint => group.reduce((total, item) => total + getNanos(item), 0n);
  const containers = pod.containers.filter((container) => getNanos(container) > 0n);
  const initStages = containers.flatMap((container, index) =>
    container.role === 'init'
      ? [[container, ...containers.slice(0, index).filter(({ role }) => role === 'sidecar')]]
      : [],
  );
  const running = containers.filter(({ role }) => role !== 'init');
  return initStages.reduce((peak, stage) => (sum(stage) > sum(peak) ? stage : peak), running);
}

/** Returns each resource's pod-level value, or else the total of the containers. Overhead is not included. */
export function computePodTotals(pod: PodSpec, side: Side, allowsPodLevel = isPodLevelResource): Map<string, Total> {
  const totals = aggregate(pod.containers, side);
  if (pod.partlyUnknown) markInexact(totals);
  for (const [name, amount] of pod.resources?.[side] ?? []) if (allowsPodLevel(name)) totals.set(name, toTotal(amount));
  return totals;
}

/** Returns the totals that the scheduler and quotas count. `overhead` is undefined if the RuntimeClass is not known. */
export function computeEffectiveTotals(pod: PodSpec, side: Side, overhead: Totals | undefined): Totals {
  const totals = computePodTotals(pod, side);
  if (!overhead) return markInexact(totals);
  for (const [name, extra] of overhead) {
    const total = totals.get(name) ?? ZERO_TOTAL;
    // Overhead is added to every request, but only to a limit that is set and not zero.
    if (side === 'requests' || total.nanos !== 0n) totals.set(name, plus(total, extra));
  }
  return totals;
}

function markInexact(totals: Map<string, Total>): Totals {
  for (const name of new Set([...COMPUTE, ...totals.keys()])) {
    totals.set(name, { ...(totals.get(name) ?? ZERO_TOTAL), exact: false });
  }
  return totals;
}
