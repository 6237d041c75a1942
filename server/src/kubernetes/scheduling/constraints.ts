import type { Admission } from '../admission/admit';
import type { NodeConstraints, PodSpec, Toleration } from '../objects/pod';
import { isExtended } from '../objects/resource-names';

const DOWN = ['not-ready', 'unreachable'].map((name) => tolerationOf(`node.kubernetes.io/${name}`, 'NoExecute'));
const DAEMON_TOLERATES = ['unschedulable', 'disk-pressure', 'memory-pressure', 'pid-pressure'];

/** What the DaemonSet controller picks nodes by. It sees the template, and nothing that admission adds to the pods. */
export function daemonConstraintsOf({ constraints }: PodSpec): NodeConstraints {
  const conditions = [...DAEMON_TOLERATES, ...(constraints.hostNetwork ? ['network-unavailable'] : [])];
  const automatic = conditions.map((name) => tolerationOf(`node.kubernetes.io/${name}`, 'NoSchedule'));
  return { ...constraints, tolerations: [...constraints.tolerations, ...DOWN, ...automatic] };
}

/** What the scheduler sees: the pod's own constraints, with what its controller and admission add. */
export function constraintsOf({ pod, runtimeClass, requests }: Admission, daemon: boolean): NodeConstraints {
  const own = daemon ? daemonConstraintsOf(pod) : pod.constraints;
  const tolerations = [
    ...own.tolerations,
    ...(runtimeClass?.tolerations ?? []),
    ...DOWN,
    // Managed clusters run the ExtendedResourceToleration plugin, so that a pod with a GPU gets onto tainted GPU nodes.
    ...[...requests.keys()].filter(isExtended).map((name) => tolerationOf(name, 'NoSchedule')),
  ];
  // A class that is not in view may bring tolerations of its own.
  const open = own.open || (pod.runtimeClassName !== undefined && !runtimeClass);
  return { ...own, tolerations, open, selector: new Map([...own.selector, ...(runtimeClass?.selector ?? [])]) };
}

function tolerationOf(key: string, effect: string): Toleration {
  return { key, operator: 'Exists', value: '', effect };
}
