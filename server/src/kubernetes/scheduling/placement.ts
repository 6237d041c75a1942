import type { Admission } from '../admission/admit';
import type { Totals } from '../objects/amount';
import { isDaemonSet } from '../objects/objects';
import { isExtended } from '../objects/resource-names';
import { podsCreated, type Prediction } from '../predict';
import { MILLI, roundUp, smallest, UNIT } from '../quantity';
import { naturalStep } from '../units';
import { constraintsOf, daemonConstraintsOf } from './constraints';
import { exclusionOf, isSurelyEligible, repels } from './node-filters';
import { allocatableOf, NodeSet, PODS, type NodeGroup } from './node-set';

export interface Placement {
  readonly wanted: number;
  /** An upper bound unless `exact`. */
  readonly fitting: number;
  readonly exact: boolean;
  readonly nodeCount: number;
  /** Why the first pod that is left over fits nowhere, with the number of nodes for each reason. */
  readonly reasons: ReadonlyMap<string, number>;
  /** The resources that run out. */
  readonly short: readonly string[];
  /** The keys of the taints that keep it off a node. */
  readonly taints: readonly string[];
}

/** What a pod takes from a node, rounded as the scheduler rounds it. */
export function footprintOf(requests: Totals): Map<string, bigint> {
  const footprint = new Map([[PODS, UNIT]]);
  for (const [name, total] of requests) {
    if (total.nanos > 0n) footprint.set(name, roundUp(total, name === 'cpu' ? MILLI : UNIT).nanos);
  }
  return footprint;
}

/** A group with some more pods on each of its nodes. */
export function withPods(group: NodeGroup, footprint: ReadonlyMap<string, bigint>, pods: number): NodeGroup {
  const placed = new Map(group.placed);
  for (const [name, nanos] of footprint) placed.set(name, (placed.get(name) ?? 0n) + nanos * BigInt(pods));
  return { ...group, placed };
}

/** The nodes with a DaemonSet's pod on each that is sure to get one. */
export function withDaemonPods({ nodes, daemon }: { nodes: NodeSet; daemon: Admission }): NodeSet {
  const filters = [daemonConstraintsOf(daemon.pod), constraintsOf(daemon, true)];
  if (filters.some(({ open }) => open)) return nodes;
  const footprint = footprintOf(daemon.requests);
  const groups = nodes.groupsFor(...filters).map((group) => {
    const isSure = filters.every((constraints) => isSurelyEligible(group.node, constraints));
    return isSure && slotsOn(group, footprint, false).slots > 0 ? withPods(group, footprint, 1) : group;
  });
  return new NodeSet(nodes.key, nodes.all, groups);
}

/** Places the pods that get past admission. Undefined when the nodes that they could use are not in view. */
export function placementOf(prediction: Prediction, nodes: NodeSet): Placement | undefined {
  const { object, admission } = prediction;
  if (!admission || nodes.isEmpty) return undefined;
  return place(admission, podsCreated(prediction), isDaemonSet(object), nodes, footprintOf(admission.requests));
}

function place(
  admission: Admission,
  wanted: number,
  daemon: boolean,
  nodes: NodeSet,
  footprint: ReadonlyMap<string, bigint>,
): Placement | undefined {
  const constraints = constraintsOf(admission, daemon);
  const { nodeName } = constraints;
  // A DaemonSet's pods are made for certain nodes, and can go to no others.
  const picks = daemon ? daemonConstraintsOf(admission.pod) : undefined;
  const groups = picks
    ? nodes.groupsFor(picks, constraints).filter(({ node }) => !exclusionOf(node, picks))
    : nodes.groupsFor(constraints);
  const candidates = nodeName ? groups.filter(({ node }) => !node.pool && node.name === nodeName.value) : groups;
  if (candidates.length === 0 && (nodeName ?? !daemon)) return undefined;

  const exclusions = new Map<string, number>();
  const shortages = new Map<string, number>();
  const taints = new Set<string>();
  let fitting = 0;
  let nodeCount = 0;
  for (const group of candidates) {
    const { count } = group;
    // Once every pod has a node, the rest are only counted.
    const isSettled = !daemon && fitting >= wanted;
    const exclusion = isSettled ? undefined : exclusionOf(group.node, constraints);

    nodeCount += count;
    if (exclusion) exclusions.set(exclusion, (exclusions.get(exclusion) ?? 0) + count);
    for (const taint of exclusion ? group.node.taints : []) if (repels(taint, constraints)) taints.add(taint.key);
    if (exclusion || isSettled) continue;
    const { slots, tightest } = slotsOn(group, footprint, nodeName !== undefined);
    fitting += count * (daemon ? Math.min(1, slots) : slots);
    if (daemon && slots > 0) continue;
    for (const resource of tightest) shortages.set(resource, (shortages.get(resource) ?? 0) + count);
  }
  const reasons = new Map(exclusions);
  for (const [resource, count] of shortages) reasons.set(shortageReason(resource), count);
  const exact = !constraints.open && [...admission.requests.values()].every((total) => total.exact);
  return {
    wanted,
    fitting: Math.min(wanted, fitting),
    exact,
    nodeCount,
    reasons,
    short: [...shortages.keys()],
    taints: [...taints].sort(),
  };
}

function shortageReason(resource: string): string {
  return resource === PODS ? 'Too many pods' : `Insufficient ${resource}`;
}

export function slotsOn(
  { node, placed }: NodeGroup,
  footprint: ReadonlyMap<string, bigint>,
  byKubelet: boolean,
): { slots: number; tightest: string[] } {
  let slots = Infinity;
  let tightest: string[] = [];
  for (const [resource, nanos] of footprint) {
    const allocatable = allocatableOf(node, resource);
    if (allocatable === undefined || (byKubelet && isExtended(resource) && !node.allocatable.has(resource))) continue;
    const free = allocatable - (placed.get(resource) ?? 0n);
    const fits = free < nanos ? 0 : Number(free / nanos);
    if (fits < slots) [slots, tightest] = [fits, []];
    if (fits === slots) tightest.push(resource);
  }
  return { slots, tightest };
}

/** The largest requests, in round steps, with which every pod would fit. One is lowered where one is enough. */
export function largestFitting(
  admission: Admission,
  { wanted, short }: Placement,
  daemon: boolean,
  nodes: NodeSet,
): Map<string, bigint> {
  const asked = footprintOf(admission.requests);
  const fits = (footprint: ReadonlyMap<string, bigint>): boolean =>
    place(admission, wanted, daemon, nodes, footprint)?.fitting === wanted;
  for (const candidates of [...short.map((resource) => [resource]), [...asked.keys()]]) {
    const lowered = [...asked].filter(([resource]) => resource !== PODS && candidates.includes(resource));
    const footprint = new Map(asked);
    for (const [resource, nanos] of lowered) footprint.set(resource, smallest(nanos, naturalStep(resource)));
    if (!fits(footprint)) continue;
    for (const [resource, nanos] of lowered) {
      const fitsWith = (amount: bigint): boolean => fits(footprint.set(resource, amount));
      if (!fitsWith(nanos)) footprint.set(resource, largestWhere(fitsWith, nanos, naturalStep(resource)));
    }
    return new Map([...footprint].filter(([resource, nanos]) => nanos !== asked.get(resource)));
  }
  return new Map();
}

/** For a test that holds for one step, and not for `tooLarge`. */
function largestWhere(holds: (amount: bigint) => boolean, tooLarge: bigint, step: bigint): bigint {
  let [low, high] = [1n, tooLarge / step + 1n];
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    if (holds(middle * step)) low = middle;
    else high = middle;
  }
  return low * step;
}
