import type { NodeTotals } from '../../capacity/node-totals';
import type { Contribution } from '../../capacity/totals';
import { display, joinWords, withResourceName } from '../../kubernetes/formatting';
import { formatTitle, getNameOrigin, isDaemonSet } from '../../kubernetes/objects/objects';
import { findEligibleNodes } from '../../kubernetes/scheduling/constraints';
import { sumAllocatable, type EligibleNodes, type NodeSet } from '../../kubernetes/scheduling/node-set';
import { findLargestValue, listCountField, listValueFields } from '../causes';
import { citeNodes } from '../citations';
import { deploymentWith, nodeWith, toExample } from '../examples';
import { CAPACITY_TRAITS, requireFacts, type Rule } from '../rule';

const NAMED_CONSUMERS = 3;

interface Shortage {
  readonly nodes: string;
  readonly allocatable: bigint;
  readonly total: bigint;
  /** The largest consumers, at most `NAMED_CONSUMERS` of them. */
  readonly consumers: readonly Contribution[];
}

export const clusterCapacity: Rule = {
  id: 'cluster-capacity',
  severity: 'warning',
  ...CAPACITY_TRAITS,
  summary: 'The workloads of a cluster request more in total than their nodes can allocate.',
  wrongUnitEffect: 'As written, the workloads request more than the nodes can allocate.',
  reason:
    'Each workload may fit by itself, but some pods will stay Pending. The total covers all namespaces of an environment, and excludes Jobs and hooks. The finding is shown on the three largest workloads.',
  example: toExample(
    nodeWith('{ cpu: «4→8», memory: 8Gi }'),
    deploymentWith(3, '{ cpu: 1 }'),
    deploymentWith(2, '{ cpu: 1 }', 'api'),
  ),
  checkWithTotals: requireFacts(['nodes', 'nodeTotals'], function* (subject, { nodes, nodeTotals }) {
    const { object, podSet, admission } = subject.prediction;
    if (nodes.isEmpty || !admission) return;
    const eligible = isDaemonSet(object) ? undefined : findEligibleNodes(admission, nodes);
    const isSubject = (consumer: Contribution): boolean =>
      consumer.targetObject === subject.targetObject && consumer.podSet === podSet;
    for (const resource of nodeTotals.all.keys()) {
      const shortage =
        checkAllNodes(nodes, nodeTotals, resource) ?? (eligible && checkEligibleNodes(eligible, nodeTotals, resource));
      const largest = shortage?.consumers ?? [];
      if (!shortage || largest.length < 2 || !largest.some(isSubject)) continue;
      const format = (nanos = 0n, bound?: bigint): string => display(resource, nanos, bound);
      const consumers = largest.map(({ targetObject: { object: consumer, namespace }, usage }) => ({
        origin: getNameOrigin(consumer),
        message: `${formatTitle(consumer)}${namespace ? ` in ${namespace}` : ''} (${withResourceName(resource, format(usage.get(resource)?.nanos))})`,
      }));
      yield {
        key: resource,
        origin: findLargestValue(admission.pod, 'requests', resource)?.amount.origin ?? getNameOrigin(object),
        causes: [...listValueFields(subject.prediction, 'requests', resource), ...listCountField(subject.prediction)],
        message: `Workloads request ${withResourceName(resource, format(shortage.total, shortage.allocatable))} in total, but ${shortage.nodes} have only ${format(shortage.allocatable, shortage.total)} allocatable${citeNodes(subject)}. The largest workloads are ${joinWords(consumers.map(({ message }) => message))}.`,
        excess: { amount: shortage.total - shortage.allocatable },
        related: consumers,
      };
    }
  }),
};

function checkAllNodes({ groups }: NodeSet, { all }: NodeTotals, resource: string): Shortage | undefined {
  const allocatable = sumAllocatable(groups, resource);
  const total = all.total(resource).nanos;
  // If no node has the resource at all, the unschedulable rule reports each workload.
  if (!allocatable || total <= allocatable) return undefined;
  return { nodes: 'the nodes', allocatable, total, consumers: all.consumers(resource, NAMED_CONSUMERS) };
}

/** Counts only the nodes that the workload may use, since room on a tainted or unselected node does not help it. */
function checkEligibleNodes(eligible: EligibleNodes, nodeTotals: NodeTotals, resource: string): Shortage | undefined {
  if (eligible.isEveryNode) return undefined;
  const allocatable = sumAllocatable(eligible.groups, resource);
  const daemonSetRequests = eligible.groups.reduce(
    (sum, { count, placed }) => sum + (placed.get(resource) ?? 0n) * BigInt(count),
    0n,
  );
  const total = daemonSetRequests + nodeTotals.totalWithin(eligible, resource);
  if (!allocatable || total <= allocatable) return undefined;
  return {
    nodes: 'the nodes that they can run on',
    allocatable,
    total,
    consumers: nodeTotals.consumersWithin(eligible, resource, NAMED_CONSUMERS),
  };
}
