// Places many workloads on the same nodes. The scheduler's own result depends on the order in which pods arrive.
import { uniqueBy } from '../../base/collections';
import type { Task } from '../../base/task';
import type { Admission } from '../admission/admit';
import { compareSizes } from '../objects/amount';
import type { NodeConstraints } from '../objects/pod';
import { constraintsOf, daemonConstraintsOf } from './constraints';
import { exclusionOf } from './node-filters';
import { selectorKeyOf, type NodeGroup, type NodeSet } from './node-set';
import { footprintOf, slotsOn, withPods } from './placement';

export interface Load {
  readonly admission: Admission;
  readonly pods: number;
  readonly isDaemon: boolean;
}

/** How many pods of each load get a node. DaemonSets go first, then the pods with the fewest nodes to choose from, then the largest. */
export function* pack<T extends Load>(nodes: NodeSet, loads: readonly T[]): Task<Map<T, number>> {
  const queue = loads.map((load) => {
    const own = constraintsOf(load.admission, load.isDaemon);
    const filters = load.isDaemon ? [daemonConstraintsOf(load.admission.pod), own] : [own];
    const choices = nodes.eligibleFor(own).groups.reduce((sum, { count }) => sum + count, 0);
    return { load, filters, choices, footprint: footprintOf(load.admission.requests) };
  });
  queue.sort(
    (left, right) =>
      Number(right.load.isDaemon) - Number(left.load.isDaemon) ||
      left.choices - right.choices ||
      compareSizes(right.load.admission.requests, left.load.admission.requests),
  );
  let groups = nodes.groupsFor(
    ...uniqueBy(
      queue.flatMap(({ filters }) => filters),
      selectorKeyOf,
    ),
  );
  const placed = new Map<T, number>();
  for (const { load, filters, footprint } of queue) {
    let left = load.pods;
    groups = groups.flatMap((group) => {
      if (left === 0 || !filters.every((constraints) => isOpenTo(group, constraints))) return group;
      const { slots } = slotsOn(
        group,
        footprint,
        filters.some(({ nodeName }) => nodeName !== undefined),
      );
      const each = Math.min(slots, load.isDaemon ? 1 : left);
      if (each === 0) return group;
      const full = Math.min(group.count, Math.floor(left / each));
      const rest = full < group.count ? left - full * each : 0;
      left -= full * each + rest;
      const parts = [
        { ...withPods(group, footprint, each), count: full },
        { ...withPods(group, footprint, rest), count: Number(rest > 0) },
        { ...group, count: group.count - full - Number(rest > 0) },
      ];
      return parts.filter(({ count }) => count > 0);
    });
    placed.set(load, load.pods - left);
    yield;
  }
  return placed;
}

function isOpenTo({ node }: NodeGroup, constraints: NodeConstraints): boolean {
  const { nodeName } = constraints;
  return (!nodeName || node.name === nodeName.value) && !exclusionOf(node, constraints);
}
