// The nodes that a pod may use, whatever room they have.
import type { Admission } from '../admission/admit';
import { constraintsOf, daemonConstraintsOf } from './constraints';
import { isSurelyEligible, mayBeEligible } from './node-filters';
import type { EligibleNodes, NodeSet } from './node-set';

export function eligibleNodesOf(admission: Admission, nodes: NodeSet): EligibleNodes {
  return nodes.eligibleFor(constraintsOf(admission, false));
}

/** Whether one pod has nodes to use, and all of them are among another's. Both are masks of `EligibleNodes`. */
export function isConfinedTo(outer: string, inner: string): boolean {
  const bits = BigInt(inner);
  return bits !== 0n && (bits & ~BigInt(outer)) === 0n;
}

/** How many pods a DaemonSet wants; undefined when that cannot be known. */
export function daemonPodCount(admission: Admission, nodes: NodeSet): number | undefined {
  const constraints = daemonConstraintsOf(admission.pod);
  if (nodes.isEmpty || constraints.open) return undefined;
  const eligible = nodes.groupsFor(constraints).filter(({ node }) => mayBeEligible(node, constraints));
  const isSure = eligible.every(({ node }) => isSurelyEligible(node, constraints));
  return isSure ? eligible.reduce((sum, { count }) => sum + count, 0) : undefined;
}
