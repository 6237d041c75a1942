import type { ClusterNode, Taint } from '../objects/objects';
import type { NodeConstraints, NodeRequirement, Toleration } from '../objects/pod';

type Labelled = Pick<ClusterNode, 'name' | 'pool' | 'labels'>;

const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', value: '', effect: 'NoSchedule' };
/** Labels that every real node has, though a pool written by hand may not list them. */
const IMPLIED_LABEL =
  /^(?:(?:beta\.)?kubernetes\.io\/(?:os|arch|hostname)|topology\.kubernetes\.io\/|node\.kubernetes\.io\/instance-type)/;

/** The first filter that rules a node out, in the scheduler's words. */
export function exclusionOf(node: ClusterNode, constraints: NodeConstraints): string | undefined {
  if (node.cordoned && repels(CORDON, constraints)) return 'node(s) were unschedulable';
  if (node.taints.some((taint) => repels(taint, constraints))) return 'node(s) had untolerated taint(s)';
  return matchesAffinity(node, constraints, true) ? undefined : "node(s) didn't match Pod's node affinity/selector";
}

export function repels(taint: Taint, { tolerations, nodeName, open }: NodeConstraints): boolean {
  // A pod that names its node skips the scheduler, and the kubelet heeds only NoExecute.
  const counts = taint.effect === 'NoExecute' || (taint.effect === 'NoSchedule' && !nodeName);
  return counts && !open && !tolerations.some((toleration) => tolerates(toleration, taint));
}

export function mayBeEligible(node: ClusterNode, constraints: NodeConstraints): boolean {
  return (constraints.nodeName?.value ?? node.name) === node.name && !exclusionOf(node, constraints);
}

export function isSurelyEligible(node: ClusterNode, constraints: NodeConstraints): boolean {
  return mayBeEligible(node, constraints) && matchesAffinity(node, constraints, false);
}

/** Equal for two nodes that the pod's name, selector and affinity cannot tell apart. */
export function selectionOf(node: ClusterNode, constraints: NodeConstraints): string {
  const matches = [true, false].map((inDoubt) => matchesAffinity(node, constraints, inDoubt));
  return [node.name === constraints.nodeName?.value, ...matches].join();
}

/** Whether any cluster is sure to have a node for the pod. */
export function asksNothingOfNodes(constraints: NodeConstraints): boolean {
  const unlabelled = { name: undefined, pool: true, labels: new Map() };
  return !constraints.open && !constraints.nodeName && matchesAffinity(unlabelled, constraints, false);
}

function tolerates({ key, operator, value, effect }: Toleration, taint: Taint): boolean {
  if ((effect !== '' && effect !== taint.effect) || (key !== '' && key !== taint.key)) return false;
  return operator === 'Exists' || ((operator === '' || operator === 'Equal') && value === taint.value);
}

/** `inDoubt` is the answer for a label that a pool has, but does not list. */
function matchesAffinity(node: Labelled, { selector, affinity }: NodeConstraints, inDoubt: boolean): boolean {
  const holds = (requirement: NodeRequirement): boolean => meets(node, requirement, inDoubt);
  for (const [key, value] of selector) {
    if (!holds({ key, operator: 'In', values: [value], field: false })) return false;
  }
  return affinity?.some((term) => term.length > 0 && term.every(holds)) ?? true;
}

function meets(node: Labelled, requirement: NodeRequirement, inDoubt: boolean): boolean {
  const { key, field } = requirement;
  const actual = field ? node.name : node.labels.get(key);
  if (!node.pool || !(field || (actual === undefined && IMPLIED_LABEL.test(key)))) return isMetBy(actual, requirement);
  return inDoubt || (key.endsWith('kubernetes.io/os') && isMetBy('linux', requirement));
}

function isMetBy(actual: string | undefined, { operator, values }: NodeRequirement): boolean {
  switch (operator) {
    case 'In':
      return actual !== undefined && values.includes(actual);
    case 'NotIn':
      return actual === undefined || !values.includes(actual);
    case 'Exists':
      return actual !== undefined;
    case 'DoesNotExist':
      return actual === undefined;
    case 'Gt':
      return integer(actual) > integer(values[0]);
    case 'Lt':
      return integer(actual) < integer(values[0]);
    default:
      return false;
  }
}

function integer(text = ''): number {
  return /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
}
