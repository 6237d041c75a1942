import { uniqueBy } from '../../base/collections';
import type { Task } from '../../base/task';
import type { Admission } from '../admission/admit';
import { compareSizes } from '../objects/amount';
import type { NodeConstraints } from '../objects/pod';
import { buildDaemonConstraints, buildSchedulerConstraints } from './constraints';
import { findExclusionReason } from './node-filters';
import { buildSelectorKey, type NodeGroup, type NodeSet } from './node-set';
import { computeFootprint, countFreeSlots, withPods } from './placement';

/** A number of identical pods to place. */
export interface PodBatch {
  readonly admission: Admission;
  readonly pods: number;
  readonly isDaemon: boolean;
}

/**
 * Places many workloads on the same nodes, and returns how many pods of each get a node. The real scheduler's result
 * depends on the order in which pods arrive. Here DaemonSets go first, then the pods with the fewest eligible nodes,
 * then the largest.
 */
export function* pack<T extends PodBatch>(nodes: NodeSet, loads: readonly T[]): Task<Map<T, number>> {
  const queue = loads.map((load) => {
    const schedulerConstraints = buildSchedulerConstraints(load.admission, load.isDaemon);
    const filters = load.isDaemon
      ? [buildDaemonConstraints(load.admission.pod), schedulerConstraints]
      : [schedulerConstraints];
    const choices = nodes.findEligible(schedulerConstraints).groups.reduce((sum, { count }) => sum + count, 0);
    return { load, filters, choices, footprint: computeFootprint(load.admission.requests) };
  });
  queue.sort(
    (left, right) =>
      Number(right.load.isDaemon) - Number(left.load.isDaemon) ||
      left.choices - right.choices ||
      compareSizes(right.load.admission.requests, left.load.admission.requests),
  );
  let groups = nodes.splitGroups(
    ...uniqueBy(
      queue.flatMap(({ filters }) => filters),
      buildSelectorKey,
    ),
  );
  const placed = new Map<T, number>();
  for (const { load, filters, footprint } of queue) {
    let remaining = load.pods;
    groups = groups.flatMap((group) => {
      if (remaining === 0 || !filters.every((constraints) => acceptsPod(group, constraints))) return group;
      const { slots } = countFreeSlots(
        group,
        footprint,
        filters.some(({ nodeName }) => nodeName !== undefined),
      );
      const podsPerNode = Math.min(slots, load.isDaemon ? 1 : remaining);
      if (podsPerNode === 0) return group;
      const fullNodes = Math.min(group.count, Math.floor(remaining / podsPerNode));
      const rest = fullNodes < group.count ? remaining - fullNodes * podsPerNode : 0;
      remaining -= fullNodes * podsPerNode + rest;
      const parts = [
        { ...withPods(group, footprint, podsPerNode), count: fullNodes },
        { ...withPods(group, footprint, rest), count: Number(rest > 0) },
        { ...group, count: group.count - fullNodes - Number(rest > 0) },
      ];
      return parts.filter(({ count }) => count > 0);
    });
    placed.set(load, load.pods - remaining);
    yield;
  }
  return placed;
}

function acceptsPod({ node }: NodeGroup, constraints: NodeConstraints): boolean {
  const { nodeName } = constraints;
  return (!nodeName || node.name === nodeName.value) && !findExclusionReason(node, constraints);
}
