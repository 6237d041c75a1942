// A cluster has thousands of nodes but few sorts of them, so pods are fitted to each sort once.
import { getOrCreate, groupBy } from '../../base/collections';
import type { ClusterNode } from '../objects/objects';
import type { NodeConstraints } from '../objects/pod';
import { CONTAINER_RESOURCES } from '../objects/resource-names';
import { MILLI, roundUp, UNIT } from '../quantity';
import { mayBeEligible, selectionOf } from './node-filters';

export const PODS = 'pods';
const DEFAULT_POD_CAPACITY = 110n * UNIT;

/** Nodes with the same size, taints and load. */
export interface NodeGroup {
  /** Stands for them all. */
  readonly node: ClusterNode;
  /** A pool of nodes is one of these, and counts many times. */
  readonly nodes: readonly ClusterNode[];
  readonly count: number;
  /** The requests that are already on each. */
  readonly placed: ReadonlyMap<string, bigint>;
}

/** The nodes that a pod may use, whatever room they have. */
export interface EligibleNodes {
  readonly groups: readonly NodeGroup[];
  readonly isEveryNode: boolean;
  /** A number with one bit for each node of the set. */
  readonly mask: string;
}

/** The nodes of one cluster, in groups. */
export class NodeSet {
  private readonly splits = new Map<string, readonly NodeGroup[]>();
  private readonly eligible = new Map<string, EligibleNodes>();
  private imported: NodeSet | undefined;

  constructor(
    /** Equal for two sets of the same nodes. */
    readonly key: string,
    readonly all: readonly ClusterNode[],
    readonly groups: readonly NodeGroup[] = equalNodesOf(all),
  ) {}

  get isEmpty(): boolean {
    return this.all.length === 0;
  }

  /** The groups, split until the filters give one answer for all the nodes of each. */
  groupsFor(...all: NodeConstraints[]): readonly NodeGroup[] {
    const selecting = all.filter(({ nodeName, selector, affinity }) => nodeName ?? affinity ?? selector.size > 0);
    if (selecting.length === 0) return this.groups;
    return getOrCreate(this.splits, selecting.map(selectorKeyOf).join(), () =>
      this.groups.flatMap((group) =>
        split(
          group.nodes,
          (node) => selecting.map((constraints) => selectionOf(node, constraints)).join(),
          () => group.placed,
        ),
      ),
    );
  }

  eligibleFor(constraints: NodeConstraints): EligibleNodes {
    const { nodeName, selector, affinity, tolerations, open } = constraints;
    return getOrCreate(
      this.eligible,
      JSON.stringify([nodeName?.value, [...selector], affinity, tolerations, open]),
      () => {
        const groups = this.groupsFor(constraints).filter(({ node }) => mayBeEligible(node, constraints));
        const nodes = new Set(groups.flatMap((group) => group.nodes));
        const bits = BigInt(`0b0${this.all.map((node) => Number(nodes.has(node))).join('')}`);
        return { groups, isEveryNode: nodes.size === this.all.length, mask: `0x${bits.toString(16)}` };
      },
    );
  }

  /** With all that ran on the nodes when a snapshot was taken. */
  asImported(): NodeSet {
    const placedOn = ({ requested }: ClusterNode): Map<string, bigint> =>
      new Map([...(requested ?? [])].map(([name, { nanos }]) => [name, nanos]));
    return (this.imported ??= new NodeSet(
      this.key,
      this.all,
      this.groups.flatMap(({ nodes }) => split(nodes, (node) => [...placedOn(node)].join(), placedOn)),
    ));
  }
}

/** Equal for two pods that pick the same nodes by name and labels. */
export function selectorKeyOf({ nodeName, selector, affinity }: NodeConstraints): string {
  return JSON.stringify([nodeName?.value, [...selector], affinity]);
}

function equalNodesOf(nodes: readonly ClusterNode[]): NodeGroup[] {
  const sortOf = ({ pool, cordoned, taints, allocatable }: ClusterNode): string =>
    JSON.stringify([pool, cordoned, taints, [...allocatable].map(([name, { text }]) => [name, text])]);
  return split(nodes, sortOf, () => new Map());
}

function split(
  all: readonly ClusterNode[],
  sortOf: (node: ClusterNode) => string,
  placedOn: (node: ClusterNode) => NodeGroup['placed'],
): NodeGroup[] {
  return [...groupBy(all, sortOf).values()].map((nodes) => ({
    node: nodes[0],
    nodes,
    count: nodes.reduce((sum, { count }) => sum + count, 0),
    placed: placedOn(nodes[0]),
  }));
}

/** Undefined when the node's description does not say. */
export function allocatableOf({ allocatable, pool }: ClusterNode, resource: string): bigint | undefined {
  const amount = allocatable.get(resource);
  if (amount) return amount.quantity && roundUp(amount.quantity, resource === 'cpu' ? MILLI : UNIT).nanos;
  if (resource === PODS) return DEFAULT_POD_CAPACITY;
  return pool && CONTAINER_RESOURCES.includes(resource) ? undefined : 0n;
}

/** Undefined when some node's description does not say. */
export function totalAllocatable(groups: readonly NodeGroup[], resource: string): bigint | undefined {
  let total = 0n;
  for (const { node, count } of groups) {
    const allocatable = allocatableOf(node, resource);
    if (allocatable === undefined) return undefined;
    total += allocatable * BigInt(count);
  }
  return total;
}
