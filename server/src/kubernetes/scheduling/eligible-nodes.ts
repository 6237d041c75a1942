// A reach is the set of nodes that a pod may use, as a 1 or a 0 for each node of its cluster.
import type { Prediction } from '../predict';
import { constraintsOf, mayBeEligible } from './node-filters';

/** Undefined for a DaemonSet, whose pods have their nodes from the start. */
export function reachOf({ object, admission, policy }: Prediction): string | undefined {
  if (!admission || (object.type === 'workload' && object.shape === 'daemon')) return undefined;
  const constraints = constraintsOf(admission, false);
  return policy.cluster.nodes.map((node) => Number(mayBeEligible(node, constraints))).join('');
}

export function isWithinReach(inner: string | undefined, outer: string): boolean {
  return (
    inner !== undefined &&
    inner.includes('1') &&
    inner.split('').every((digit, index) => digit === '0' || outer[index] === '1')
  );
}

export function reachedBy<T>(reach: string, byNode: readonly T[]): T[] {
  return byNode.filter((_, index) => reach[index] === '1');
}
