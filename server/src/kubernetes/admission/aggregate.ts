import { addInto, NOTHING, plus, totalOf, totalsOf, type Side, type Total, type Totals } from '../objects/amount';
import type { Container, PodSpec } from '../objects/pod';
import { COMPUTE, isPodLevelResource } from '../objects/resource-names';

/** The most that a pod's containers hold at one moment: while running, or during one init container. */
export function aggregate(containers: readonly Container[], side: Side): Map<string, Total> {
  const running = new Map<string, Total>();
  const sidecars = new Map<string, Total>();
  const initPeaks: Totals[] = [];
  for (const { role, resources } of containers) {
    const own = totalsOf(resources[side]);
    if (role === 'init') initPeaks.push(addInto(own, sidecars));
    else addInto(running, own);
    if (role === 'sidecar') addInto(sidecars, own);
  }
  for (const peak of initPeaks) {
    for (const [name, total] of peak) {
      const held = running.get(name) ?? NOTHING;
      running.set(name, { ...(total.nanos > held.nanos ? total : held), exact: total.exact && held.exact });
    }
  }
  return running;
}

/** The pod's own value where it has one, else its containers', before overhead. */
export function podTotals(pod: PodSpec, side: Side, podLevel = isPodLevelResource): Map<string, Total> {
  const totals = aggregate(pod.containers, side);
  if (pod.open) markInexact(totals);
  for (const [name, amount] of pod.resources?.[side] ?? []) if (podLevel(name)) totals.set(name, totalOf(amount));
  return totals;
}

/** What the scheduler and quotas count. `overhead` is undefined when the RuntimeClass is not in view. */
export function effectiveTotals(pod: PodSpec, side: Side, overhead: Totals | undefined): Totals {
  const totals = podTotals(pod, side);
  if (!overhead) return markInexact(totals);
  for (const [name, extra] of overhead) {
    const total = totals.get(name) ?? NOTHING;
    if (side === 'requests' || total.nanos !== 0n) totals.set(name, plus(total, extra));
  }
  return totals;
}

function markInexact(totals: Map<string, Total>): Totals {
  for (const name of new Set([...COMPUTE, ...totals.keys()])) {
    totals.set(name, { ...(totals.get(name) ?? NOTHING), exact: false });
  }
  return totals;
}
