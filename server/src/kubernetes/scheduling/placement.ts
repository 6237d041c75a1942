import { uniqueBy } from '../../base/collections';
import type { Task } from '../../base/task';
import type { Admission } from '../admission/admit';
import { getNaturalStep } from '../formatting';
import { compareSizes, type Totals } from '../objects/amount';
import { isDaemonSet } from '../objects/objects';
import type { NodeConstraints } from '../objects/pod';
import { isExtended } from '../objects/resource-names';
import { countCreatedPods, type Prediction } from '../predict';
import { MILLI, roundUp, smallest, UNIT } from '../quantity';
import { buildDaemonConstraints, buildSchedulerConstraints } from './constraints';
import { findExclusionReason, isBlockedByTaint, isSurelyEligible, mayBeEligible } from './node-filters';
import { buildSelectorKey, getAllocatable, NodeSet, PODS, type NodeGroup } from './node-set';

/** How many of a workload's pods fit on the nodes, and why the rest do not. */
export interface NodeFit {
  readonly wanted: number;
  /** The number of pods that fit. It is an upper bound unless `exact`. */
  readonly fitting: number;
  readonly exact: boolean;
  readonly nodeCount: number;
  /** Why the first leftover pod fits nowhere, with the number of nodes for each reason. */
  readonly reasons: ReadonlyMap<string, number>;
  /** The resources that run out. */
  readonly exhausted: readonly string[];
  /** The keys of the taints that keep the pod off a node. */
  readonly taints: readonly string[];
}

/** Returns what one pod takes from a node, rounded as the scheduler rounds it. */
function computeFootprint(requests: Totals): Map<string, bigint> {
  const footprint = new Map([[PODS, UNIT]]);
  for (const [name, total] of requests) {
    if (total.nanos > 0n) footprint.set(name, roundUp(total, name === 'cpu' ? MILLI : UNIT).nanos);
  }
  return footprint;
}

/** Returns the group with `pods` more pods on each of its nodes. */
function withPods(group: NodeGroup, footprint: ReadonlyMap<string, bigint>, pods: number): NodeGroup {
  const placed = new Map(group.placed);
  for (const [name, nanos] of footprint) placed.set(name, (placed.get(name) ?? 0n) + nanos * BigInt(pods));
  return { ...group, placed };
}

/** Returns the nodes with a DaemonSet's pod added to each node that is certain to run one. */
export function withDaemonPods({ nodes, daemon }: { nodes: NodeSet; daemon: Admission }): NodeSet {
  const filters = [buildDaemonConstraints(daemon.pod), buildSchedulerConstraints(daemon, true)];
  if (filters.some(({ partlyUnknown }) => partlyUnknown)) return nodes;
  const footprint = computeFootprint(daemon.requests);
  const groups = nodes.splitGroups(...filters).map((group) => {
    const isSure = filters.every((constraints) => isSurelyEligible(group.node, constraints));
    return isSure && countFreeSlots(group, footprint, false).slots > 0 ? withPods(group, footprint, 1) : group;
  });
  return new NodeSet(nodes.key, nodes.all, groups);
}

/** Places the pods that pass admission. Returns undefined if the nodes that they could use are not known. */
export function computeNodeFit(prediction: Prediction, nodes: NodeSet): NodeFit | undefined {
  const { object, admission } = prediction;
  if (!admission || nodes.isEmpty) return undefined;
  return fitPods(
    admission,
    countCreatedPods(prediction),
    isDaemonSet(object),
    nodes,
    computeFootprint(admission.requests),
  );
}

function fitPods(
  admission: Admission,
  wanted: number,
  isDaemon: boolean,
  nodes: NodeSet,
  footprint: ReadonlyMap<string, bigint>,
): NodeFit | undefined {
  const constraints = buildSchedulerConstraints(admission, isDaemon);
  const { nodeName } = constraints;
  // A DaemonSet's pods are created for the nodes that its controller picks, and cannot go to others.
  const daemonFilters = isDaemon ? [buildDaemonConstraints(admission.pod)] : [];
  const isPicked = ({ node }: NodeGroup): boolean =>
    daemonFilters.every((filter) => !findExclusionReason(node, filter));
  const groups = nodes.splitGroups(...daemonFilters, constraints).filter(isPicked);
  const candidates = nodeName ? groups.filter(({ node }) => !node.pool && node.name === nodeName.value) : groups;
  // Without a known candidate node the fit is unknown, except for a DaemonSet, which then has no pods.
  if (candidates.length === 0 && (nodeName ?? !isDaemon)) return undefined;

  const reasons = new Map<string, number>();
  const shortages = new Map<string, number>();
  const taints = new Set<string>();
  let fitting = 0;
  let nodeCount = 0;
  for (const group of candidates) {
    const { count } = group;
    // Once every pod has a node, the rest are only counted.
    const areAllPlaced = !isDaemon && fitting >= wanted;
    const exclusion = areAllPlaced ? undefined : findExclusionReason(group.node, constraints);
    nodeCount += count;
    if (exclusion) reasons.set(exclusion, (reasons.get(exclusion) ?? 0) + count);
    for (const taint of exclusion ? group.node.taints : [])
      if (isBlockedByTaint(taint, constraints)) taints.add(taint.key);
    if (exclusion || areAllPlaced) continue;
    const { slots, tightest } = countFreeSlots(group, footprint, nodeName !== undefined);
    fitting += count * (isDaemon ? Math.min(1, slots) : slots);
    if (isDaemon && slots > 0) continue;
    for (const resource of tightest) shortages.set(resource, (shortages.get(resource) ?? 0) + count);
  }
  for (const [resource, count] of shortages)
    reasons.set(resource === PODS ? 'Too many pods' : `Insufficient ${resource}`, count);
  const exact = !constraints.partlyUnknown && [...admission.requests.values()].every((total) => total.exact);
  const exhausted = [...shortages.keys()];
  return {
    wanted,
    fitting: Math.min(wanted, fitting),
    exact,
    nodeCount,
    reasons,
    exhausted,
    taints: [...taints].sort(),
  };
}

/**
 * Returns how many more pods fit on each node of a group, and the resources that run out first. `byKubelet` is for a
 * pod with a nodeName, since the kubelet ignores extended resources that its node does not have.
 */
function countFreeSlots(
  { node, placed }: NodeGroup,
  footprint: ReadonlyMap<string, bigint>,
  byKubelet: boolean,
): { slots: number; tightest: string[] } {
  let slots = Infinity;
  let tightest: string[] = [];
  for (const [resource, nanos] of footprint) {
    const allocatable = getAllocatable(node, resource);
    if (allocatable === undefined || (byKubelet && isExtended(resource) && !node.allocatable.has(resource))) continue;
    const free = allocatable - (placed.get(resource) ?? 0n);
    const podsThatFit = free < nanos ? 0 : Number(free / nanos);
    if (podsThatFit < slots) [slots, tightest] = [podsThatFit, []];
    if (podsThatFit === slots) tightest.push(resource);
  }
  return { slots, tightest };
}

/**
 * Returns lowered requests, as large as possible in natural steps, with which every pod would fit. Only one resource is
 * lowered if that is enough.
 */
export function findLargestFittingRequests(
  admission: Admission,
  { wanted, exhausted }: NodeFit,
  isDaemon: boolean,
  nodes: NodeSet,
): Map<string, bigint> {
  const requested = computeFootprint(admission.requests);
  const fits = (footprint: ReadonlyMap<string, bigint>): boolean =>
    fitPods(admission, wanted, isDaemon, nodes, footprint)?.fitting === wanted;
  // Each exhausted resource is tried alone, and then all resources together.
  for (const resourcesToLower of [...exhausted.map((resource) => [resource]), [...requested.keys()]]) {
    const lowered = [...requested].filter(([resource]) => resource !== PODS && resourcesToLower.includes(resource));
    const footprint = new Map(requested);
    for (const [resource, nanos] of lowered) footprint.set(resource, smallest(nanos, getNaturalStep(resource)));
    // If the pods fit with the smallest values, each resource in turn is raised again as far as possible.
    if (!fits(footprint)) continue;
    for (const [resource, nanos] of lowered) {
      const fitsWith = (amount: bigint): boolean => fits(footprint.set(resource, amount));
      if (!fitsWith(nanos)) footprint.set(resource, findLargestPassing(fitsWith, nanos, getNaturalStep(resource)));
    }
    return new Map([...footprint].filter(([resource, nanos]) => nanos !== requested.get(resource)));
  }
  return new Map();
}

/** Finds the largest multiple of `step` that passes a test. `step` must pass and `tooLarge` must fail. */
function findLargestPassing(passes: (amount: bigint) => boolean, tooLarge: bigint, step: bigint): bigint {
  let [low, high] = [1n, tooLarge / step + 1n];
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    if (passes(middle * step)) low = middle;
    else high = middle;
  }
  return low * step;
}

/** A number of identical pods to place. */
interface PodBatch {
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
    const eligibleNodeCount = nodes.findEligible(constraints).groups.reduce((sum, { count }) => sum + count, 0);
    return { batch, filters, choices: eligibleNodeCount };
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
  groupsBefore: readonly NodeGroup[],
  { admission, pods, isDaemon }: PodBatch,
  filters: readonly NodeConstraints[],
): { groups: NodeGroup[]; placed: number } {
  const footprint = computeFootprint(admission.requests);
  const hasNodeName = filters.some(({ nodeName }) => nodeName !== undefined);
  let remaining = pods;
  const groups = groupsBefore.flatMap((group) => {
    if (remaining === 0 || !filters.every((constraints) => mayBeEligible(group.node, constraints))) return group;
    const podsPerNode = Math.min(countFreeSlots(group, footprint, hasNodeName).slots, isDaemon ? 1 : remaining);
    if (podsPerNode === 0) return group;
    const fullNodes = Math.min(group.count, Math.floor(remaining / podsPerNode));
    const podsOnPartialNode = fullNodes < group.count ? remaining - fullNodes * podsPerNode : 0;
    remaining -= fullNodes * podsPerNode + podsOnPartialNode;
    const subgroups = [
      { ...withPods(group, footprint, podsPerNode), count: fullNodes },
      { ...withPods(group, footprint, podsOnPartialNode), count: Number(podsOnPartialNode > 0) },
      { ...group, count: group.count - fullNodes - Number(podsOnPartialNode > 0) },
    ];
    return subgroups.filter(({ count }) => count > 0);
  });
  return { groups, placed: pods - remaining };
}
