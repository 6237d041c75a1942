import type { Admission } from '../admission/admit';
import type { NodeConstraints, PodSpec, Toleration } from '../objects/pod';
import { isExtended } from '../objects/resource-names';
import { isSurelyEligible, mayBeEligible } from './node-filters';
import type { EligibleNodes, NodeSet } from './node-set';

/** Pods tolerate these taints by default, for a time. */
const NODE_DOWN_TOLERATIONS = ['not-ready', 'unreachable'].map((name) =>
  createToleration(`node.kubernetes.io/${name}`, 'NoExecute'),
);
const DAEMON_TOLERATED_TAINTS = ['unschedulable', 'disk-pressure', 'memory-pressure', 'pid-pressure'];

/** Returns the constraints by which the DaemonSet controller picks nodes. It sees nothing that admission adds. */
export function buildDaemonConstraints({ constraints }: PodSpec): NodeConstraints {
  const conditions = [...DAEMON_TOLERATED_TAINTS, ...(constraints.hostNetwork ? ['network-unavailable'] : [])];
  const automatic = conditions.map((name) => createToleration(`node.kubernetes.io/${name}`, 'NoSchedule'));
  return { ...constraints, tolerations: [...constraints.tolerations, ...NODE_DOWN_TOLERATIONS, ...automatic] };
}

/** Returns the constraints that the scheduler sees: the pod's own, plus those that its controller and admission add. */
export function buildSchedulerConstraints(admission: Admission, isDaemon: boolean): NodeConstraints {
  const { pod, runtimeClass, requests } = admission;
  const base = isDaemon ? buildDaemonConstraints(pod) : pod.constraints;
  const tolerations = [
    ...base.tolerations,
    ...(runtimeClass?.tolerations ?? []),
    ...NODE_DOWN_TOLERATIONS,
    // Managed clusters run the ExtendedResourceToleration plugin, so that a pod with a GPU can use tainted GPU nodes.
    ...[...requests.keys()].filter(isExtended).map((name) => createToleration(name, 'NoSchedule')),
  ];
  // An unknown RuntimeClass may add tolerations.
  const partlyUnknown = base.partlyUnknown || (pod.runtimeClassName !== undefined && !runtimeClass);
  const selector = new Map([...base.selector, ...(runtimeClass?.selector ?? [])]);
  return { ...base, tolerations, partlyUnknown, selector };
}

function createToleration(key: string, effect: string): Toleration {
  return { key, operator: 'Exists', value: '', effect };
}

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
  const eligibleGroups = nodes.splitGroups(constraints).filter(({ node }) => mayBeEligible(node, constraints));
  const isSure = eligibleGroups.every(({ node }) => isSurelyEligible(node, constraints));
  return isSure ? eligibleGroups.reduce((sum, { count }) => sum + count, 0) : undefined;
}
