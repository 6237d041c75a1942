// A cluster may have thousands of nodes but few distinct shapes, so pods are fitted once per group of identical nodes.
import { getOrCreate, groupBy } from '../../base/collections';
import type { ClusterNode } from '../objects/objects';
import type { NodeConstraints } from '../objects/pod';
import { CONTAINER_RESOURCES } from '../objects/resource-names';
import { MILLI, roundUp, UNIT } from '../quantity';
import { buildSelectionKey, mayBeEligible } from './node-filters';

export const PODS = 'pods';
const DEFAULT_POD_CAPACITY = 110n * UNIT;

/** Nodes with the same size, taints and load. */
export interface NodeGroup {
  /** A representative of the group. */
  readonly node: ClusterNode;
  /** A pool is one entry in this list, but adds all its nodes to `count`. */
  readonly nodes: readonly ClusterNode[];
  readonly count: number;
  /** The requests that are already placed on each node. */
  readonly placed: ReadonlyMap<string, bigint>;
}

/** The nodes that a pod may use, regardless of their free capacity. */
export interface EligibleNodes {
  readonly groups: readonly NodeGroup[];
  readonly isEveryNode: boolean;
  /** A hexadecimal bit mask with one bit for each node of the set. */
  readonly mask: string;
}

/** The nodes of one cluster, in groups. */
export class NodeSet {
  private readonly splits = new Map<string, readonly NodeGroup[]>();
  private readonly eligible = new Map<string, EligibleNodes>();
  private imported: NodeSet | undefined;

  constructor(
    /** The key is equal for two sets of the same nodes. */
    readonly key: string,
    readonly all: readonly ClusterNode[],
    readonly groups: readonly NodeGroup[] = groupIdenticalNodes(all),
  ) {}

  get isEmpty(): boolean {
    return this.all.length === 0;
  }

  /** Returns the groups, split so that the constraints treat all nodes of a group alike. */
  splitGroups(...filters: NodeConstraints[]): readonly NodeGroup[] {
    const selectors = filters.filter(({ nodeName, selector, affinity }) => nodeName ?? affinity ?? selector.size > 0);
    if (selectors.length === 0) return this.groups;
    const toKey = (node: ClusterNode): string => selectors.map((filter) => buildSelectionKey(node, filter)).join();
    return getOrCreate(this.splits, selectors.map(buildSelectorKey).join(), () =>
      this.groups.flatMap(({ nodes, placed }) => groupNodes(nodes, toKey, () => placed)),
    );
  }

  findEligible(constraints: NodeConstraints): EligibleNodes {
    const key = buildSelectorKey(constraints) + JSON.stringify([constraints.tolerations, constraints.partlyUnknown]);
    return getOrCreate(this.eligible, key, () => {
      const groups = this.splitGroups(constraints).filter(({ node }) => mayBeEligible(node, constraints));
      const nodes = new Set(groups.flatMap((group) => group.nodes));
      const bits = BigInt(`0b0${this.all.map((node) => Number(nodes.has(node))).join('')}`);
      return { groups, isEveryNode: nodes.size === this.all.length, mask: `0x${bits.toString(16)}` };
    });
  }

  /** Returns the nodes loaded with the requests that they had when the snapshot was taken. */
  withSnapshotLoad(): NodeSet {
    const getPlaced = ({ requested }: ClusterNode): Map<string, bigint> =>
      new Map([...(requested ?? [])].map(([name, { nanos }]) => [name, nanos]));
    const toKey = (node: ClusterNode): string => [...getPlaced(node)].join();
    const split = (): NodeGroup[] => this.groups.flatMap(({ nodes }) => groupNodes(nodes, toKey, getPlaced));
    return (this.imported ??= new NodeSet(this.key, this.all, split()));
  }
}

/** Returns a key that is equal for two pods that select the same nodes by name and labels. */
export function buildSelectorKey({ nodeName, selector, affinity }: NodeConstraints): string {
  return JSON.stringify([nodeName?.value, [...selector], affinity]);
}

function groupIdenticalNodes(nodes: readonly ClusterNode[]): NodeGroup[] {
  const toKey = ({ pool, cordoned, taints, allocatable }: ClusterNode): string =>
    JSON.stringify([pool, cordoned, taints, [...allocatable].map(([name, { text }]) => [name, text])]);
  return groupNodes(nodes, toKey, () => new Map());
}

function groupNodes(
  members: readonly ClusterNode[],
  toKey: (node: ClusterNode) => string,
  getPlaced: (node: ClusterNode) => NodeGroup['placed'],
): NodeGroup[] {
  return [...groupBy(members, toKey).values()].map((nodes) => ({
    node: nodes[0],
    nodes,
    count: nodes.reduce((sum, { count }) => sum + count, 0),
    placed: getPlaced(nodes[0]),
  }));
}

/** Returns a node's allocatable amount of a resource, or undefined if it is not known. */
export function getAllocatable({ allocatable, pool }: ClusterNode, resource: string): bigint | undefined {
  const amount = allocatable.get(resource);
  if (amount) return amount.quantity && roundUp(amount.quantity, resource === 'cpu' ? MILLI : UNIT).nanos;
  if (resource === PODS) return DEFAULT_POD_CAPACITY;
  // A pool in the config may omit a standard resource. Any other unlisted resource is not on the node.
  return pool && CONTAINER_RESOURCES.includes(resource) ? undefined : 0n;
}

/** Returns the allocatable amount of all the nodes, or undefined if it is not known for one of them. */
export function sumAllocatable(groups: readonly NodeGroup[], resource: string): bigint | undefined {
  let total = 0n;
  for (const { node, count } of groups) {
    const allocatable = getAllocatable(node, resource);
    if (allocatable === undefined) return undefined;
    total += allocatable * BigInt(count);
  }
  return total;
}
