import type { Admission } from '../admission/admit';
import type { NodeConstraints } from '../objects/pod';

const DAEMON_TOLERATES = [
  'not-ready',
  'unreachable',
  'unschedulable',
  'disk-pressure',
  'memory-pressure',
  'pid-pressure',
];

/** The pod's constraints with what its RuntimeClass and, for a DaemonSet, its controller add. */
export function constraintsOf({ pod, runtimeClass }: Admission, daemon: boolean): NodeConstraints {
  const own = pod.constraints;
  const automatic = daemon ? [...DAEMON_TOLERATES, ...(own.hostNetwork ? ['network-unavailable'] : [])] : [];
  const tolerations = [
    ...own.tolerations,
    ...(runtimeClass?.tolerations ?? []),
    ...automatic.map((name) => ({ key: `node.kubernetes.io/${name}`, operator: 'Exists', value: '', effect: '' })),
  ];
  // A class that is not in view may bring tolerations of its own.
  const open = own.open || (pod.runtimeClassName !== undefined && !runtimeClass);
  return { ...own, tolerations, open, selector: new Map([...own.selector, ...(runtimeClass?.selector ?? [])]) };
}
