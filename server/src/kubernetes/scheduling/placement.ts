import type { Admission } from '../admission/admit';
import type { Totals } from '../objects/amount';
import type { ClusterNode } from '../objects/objects';
import { CONTAINER_RESOURCES, isExtended } from '../objects/resource-names';
import { largest, MILLI, roundUp, smallest, UNIT } from '../quantity';
import { naturalStep } from '../units';
import { constraintsOf, exclusionOf, isSurelyEligible } from './node-filters';

export const PODS = 'pods';
const DEFAULT_POD_CAPACITY = 110n * UNIT;

/** A node and the requests already placed on it. */
export interface NodeLoad {
  readonly node: ClusterNode;
  readonly placed: ReadonlyMap<string, bigint>;
}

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
}

/** What a pod takes from a node, rounded as the scheduler rounds it. */
export function footprintOf(requests: Totals): Map<string, bigint> {
  const footprint = new Map([[PODS, UNIT]]);
  for (const [name, total] of requests) {
    if (total.nanos > 0n) footprint.set(name, roundUp(total, name === 'cpu' ? MILLI : UNIT).nanos);
  }
  return footprint;
}

/** Undefined when the node's description does not say. */
export function allocatableOf({ allocatable, pool }: ClusterNode, resource: string): bigint | undefined {
  const amount = allocatable.get(resource);
  if (amount) return amount.quantity && roundUp(amount.quantity, resource === 'cpu' ? MILLI : UNIT).nanos;
  if (resource === PODS) return DEFAULT_POD_CAPACITY;
  return pool && CONTAINER_RESOURCES.includes(resource) ? undefined : 0n;
}

export function placeDaemons(nodes: readonly ClusterNode[], daemons: readonly Admission[]): NodeLoad[] {
  const loads = nodes.map((node) => ({ node, placed: new Map<string, bigint>() }));
  for (const daemon of daemons) {
    const constraints = constraintsOf(daemon, true);
    if (constraints.open) continue;
    const footprint = footprintOf(daemon.requests);
    for (const load of loads) {
      if (!isSurelyEligible(load.node, constraints) || slotsOn(load, footprint, false).slots === 0) continue;
      for (const [name, nanos] of footprint) load.placed.set(name, (load.placed.get(name) ?? 0n) + nanos);
    }
  }
  return loads;
}

/** Places equal pods. Undefined when the nodes that they could use are not in view. */
export function place(
  admission: Admission,
  wanted: number,
  daemon: boolean,
  loads: readonly NodeLoad[],
  footprint: ReadonlyMap<string, bigint> = footprintOf(admission.requests),
): Placement | undefined {
  const constraints = constraintsOf(admission, daemon);
  const { nodeName } = constraints;
  const candidates = nodeName ? loads.filter(({ node }) => !node.pool && node.name === nodeName.value) : loads;
  if (candidates.length === 0) return undefined;

  const reasons = new Map<string, number>();
  const short = new Set<string>();
  let fitting = 0;
  let nodeCount = 0;
  for (const load of candidates) {
    const { count } = load.node;
    const exclusion = exclusionOf(load.node, constraints);
    if (daemon && exclusion) continue;
    nodeCount += count;
    const { slots, tightest } = exclusion
      ? { slots: 0, tightest: [] }
      : slotsOn(load, footprint, nodeName !== undefined);
    fitting += count * (daemon ? Math.min(1, slots) : slots);
    if (daemon && slots > 0) continue;
    for (const resource of tightest) short.add(resource);
    for (const reason of exclusion ? [exclusion] : tightest.map(shortageReason)) {
      reasons.set(reason, (reasons.get(reason) ?? 0) + count);
    }
  }
  const exact = !constraints.open && [...admission.requests.values()].every((total) => total.exact);
  return { wanted, fitting: Math.min(wanted, fitting), exact, nodeCount, reasons, short: [...short] };
}

function shortageReason(resource: string): string {
  return resource === PODS ? 'Too many pods' : `Insufficient ${resource}`;
}

function slotsOn(
  { node, placed }: NodeLoad,
  footprint: ReadonlyMap<string, bigint>,
  byKubelet: boolean,
): { slots: number; tightest: string[] } {
  let slots = Infinity;
  let tightest: string[] = [];
  for (const [resource, nanos] of footprint) {
    const allocatable = allocatableOf(node, resource);
    if (allocatable === undefined || (byKubelet && isExtended(resource) && !node.allocatable.has(resource))) continue;
    const fits = Number(largest(0n, allocatable - (placed.get(resource) ?? 0n)) / nanos);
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
  loads: readonly NodeLoad[],
): Map<string, bigint> {
  const asked = footprintOf(admission.requests);
  const fits = (footprint: ReadonlyMap<string, bigint>): boolean =>
    place(admission, wanted, daemon, loads, footprint)?.fitting === wanted;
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

/** Undefined when some node's description does not say. */
export function totalAllocatable(nodes: readonly ClusterNode[], resource: string): bigint | undefined {
  let total = 0n;
  for (const node of nodes) {
    const allocatable = allocatableOf(node, resource);
    if (allocatable === undefined) return undefined;
    total += allocatable * BigInt(node.count);
  }
  return total;
}
