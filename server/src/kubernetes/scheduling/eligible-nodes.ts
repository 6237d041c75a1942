import type { Admission } from '../admission/admit';
import { buildDaemonConstraints, buildSchedulerConstraints } from './constraints';
import { isSurelyEligible, mayBeEligible } from './node-filters';
import type { EligibleNodes, NodeSet } from './node-set';

/** Returns the nodes that a pod may use, regardless of their free capacity. */
export function findEligibleNodes(admission: Admission, nodes: NodeSet): EligibleNodes {
  return nodes.findEligible(buildSchedulerConstraints(admission, false));
}

/** Whether `inner` has at least one node, and all its nodes are in `outer`. Both are masks from `EligibleNodes`. */
export function isConfinedTo(outer: string, inner: string): boolean {
  const bits = BigInt(inner);
  return bits !== 0n && (bits & ~BigInt(outer)) === 0n;
}

/** Returns the number of pods that a DaemonSet creates, or undefined if that cannot be known. */
export function countDaemonPods(admission: Admission, nodes: NodeSet): number | undefined {
  const constraints = buildDaemonConstraints(admission.pod);
  if (nodes.isEmpty || constraints.partlyUnknown) return undefined;
  const eligible = nodes.splitGroups(constraints).filter(({ node }) => mayBeEligible(node, constraints));
  const isSure = eligible.every(({ node }) => isSurelyEligible(node, constraints));
  return isSure ? eligible.reduce((sum, { count }) => sum + count, 0) : undefined;
}
