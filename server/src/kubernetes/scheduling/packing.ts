import { uniqueBy } from '../../base/collections';
import type { Task } from '../../base/task';
import type { Admission } from '../admission/admit';
import { compareSizes } from '../objects/amount';
import type { NodeConstraints } from '../objects/pod';
import { buildDaemonConstraints, buildSchedulerConstraints } from './constraints';
import { mayBeEligible } from './node-filters';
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
export function* pack<T extends PodBatch>(nodes: NodeSet, batches: readonly T[]): Task<Map<T, number>> {
  const queue = batches.map((batch) => {
    const constraints = buildSchedulerConstraints(batch.admission, batch.isDaemon);
    const filters = batch.isDaemon ? [buildDaemonConstraints(batch.admission.pod), constraints] : [constraints];
    const choices = nodes.findEligible(constraints).groups.reduce((sum, { count }) => sum + count, 0);
    return { batch, filters, choices };
  });
  queue.sort(
    (left, right) =>
      Number(right.batch.isDaemon) - Number(left.batch.isDaemon) ||
      left.choices - right.choices ||
      compareSizes(right.batch.admission.requests, left.batch.admission.requests),
  );
  const allFilters = queue.flatMap(({ filters }) => filters);
  let groups = nodes.splitGroups(...uniqueBy(allFilters, buildSelectorKey));
  const placed = new Map<T, number>();
  for (const { batch, filters } of queue) {
    const result = placeBatch(groups, batch, filters);
    groups = result.groups;
    placed.set(batch, result.placed);
    yield;
  }
  return placed;
}

/** Fills nodes in order with one batch's pods. A group splits into its filled, partly filled and untouched nodes. */
function placeBatch(
  before: readonly NodeGroup[],
  { admission, pods, isDaemon }: PodBatch,
  filters: readonly NodeConstraints[],
): { groups: NodeGroup[]; placed: number } {
  const footprint = computeFootprint(admission.requests);
  const hasNodeName = filters.some(({ nodeName }) => nodeName !== undefined);
  let remaining = pods;
  const groups = before.flatMap((group) => {
    if (remaining === 0 || !filters.every((constraints) => mayBeEligible(group.node, constraints))) return group;
    const podsPerNode = Math.min(countFreeSlots(group, footprint, hasNodeName).slots, isDaemon ? 1 : remaining);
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
  return { groups, placed: pods - remaining };
}
