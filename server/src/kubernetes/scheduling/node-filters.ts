import type { ClusterNode, Taint } from '../objects/objects';
import type { NodeConstraints, NodeRequirement, Toleration } from '../objects/pod';

type LabelledNode = Pick<ClusterNode, 'name' | 'pool' | 'labels'>;

const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', value: '', effect: 'NoSchedule' };
/** Labels that every real node has, although a pool in the config may not list them. */
const IMPLIED_LABEL =
  /^(?:(?:beta\.)?kubernetes\.io\/(?:os|arch|hostname)|topology\.kubernetes\.io\/|node\.kubernetes\.io\/instance-type)/;

/** Returns the scheduler's message for the first filter that excludes the node, or undefined if none does. */
export function findExclusionReason(node: ClusterNode, constraints: NodeConstraints): string | undefined {
  if (node.cordoned && isBlockedByTaint(CORDON, constraints)) return 'node(s) were unschedulable';
  if (node.taints.some((taint) => isBlockedByTaint(taint, constraints))) return 'node(s) had untolerated taint(s)';
  return matchesAffinity(node, constraints, true) ? undefined : "node(s) didn't match Pod's node affinity/selector";
}

/** Whether a taint is certain to keep the pod off a node. */
export function isBlockedByTaint(taint: Taint, { tolerations, nodeName, partlyUnknown }: NodeConstraints): boolean {
  // A pod with a nodeName skips the scheduler, and the kubelet enforces only NoExecute.
  const isEnforced = taint.effect === 'NoExecute' || (taint.effect === 'NoSchedule' && !nodeName);
  return isEnforced && !partlyUnknown && !tolerations.some((toleration) => tolerates(toleration, taint));
}

export function mayBeEligible(node: ClusterNode, constraints: NodeConstraints): boolean {
  return (constraints.nodeName?.value ?? node.name) === node.name && !findExclusionReason(node, constraints);
}

export function isSurelyEligible(node: ClusterNode, constraints: NodeConstraints): boolean {
  return mayBeEligible(node, constraints) && matchesAffinity(node, constraints, false);
}

/** Returns a key that is equal for two nodes that the pod's nodeName, selector and affinity do not distinguish. */
export function buildSelectionKey(node: ClusterNode, constraints: NodeConstraints): string {
  const affinityResults = [true, false].map((ifUnknown) => matchesAffinity(node, constraints, ifUnknown));
  return [node.name === constraints.nodeName?.value, ...affinityResults].join();
}

/** Whether the pod has no selector or affinity that an ordinary cluster could fail to meet. */
export function canRunOnAnyCluster(constraints: NodeConstraints): boolean {
  const unlabelled = { name: undefined, pool: true, labels: new Map() };
  return !constraints.partlyUnknown && !constraints.nodeName && matchesAffinity(unlabelled, constraints, false);
}

function tolerates({ key, operator, value, effect }: Toleration, taint: Taint): boolean {
  if ((effect !== '' && effect !== taint.effect) || (key !== '' && key !== taint.key)) return false;
  return operator === 'Exists' || ((operator === '' || operator === 'Equal') && value === taint.value);
}

/** `ifUnknown` is the result for a name or label that a pool's nodes have but the config does not list. */
function matchesAffinity(node: LabelledNode, { selector, affinity }: NodeConstraints, ifUnknown: boolean): boolean {
  const isMet = (requirement: NodeRequirement): boolean => meetsRequirement(node, requirement, ifUnknown);
  for (const [key, value] of selector) {
    if (!isMet({ key, operator: 'In', values: [value], field: false })) return false;
  }
  return affinity?.some((term) => term.length > 0 && term.every(isMet)) ?? true;
}

function meetsRequirement(node: LabelledNode, requirement: NodeRequirement, ifUnknown: boolean): boolean {
  const { key, field } = requirement;
  const actual = field ? node.name : node.labels.get(key);
  // A pool's node names and implied labels are unknown, except that its operating system is taken to be Linux.
  if (!node.pool || !(field || (actual === undefined && IMPLIED_LABEL.test(key)))) return isMetBy(actual, requirement);
  return ifUnknown || (key.endsWith('kubernetes.io/os') && isMetBy('linux', requirement));
}

function isMetBy(actual: string | undefined, { operator, values }: NodeRequirement): boolean {
  const isListed = actual !== undefined && values.includes(actual);
  if (operator === 'In' || operator === 'NotIn') return isListed === (operator === 'In');
  if (operator === 'Exists') return actual !== undefined;
  if (operator === 'DoesNotExist') return actual === undefined;
  if (operator === 'Gt') return parseInteger(actual) > parseInteger(values[0]);
  return operator === 'Lt' && parseInteger(actual) < parseInteger(values[0]);
}

function parseInteger(text = ''): number {
  return /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
}
