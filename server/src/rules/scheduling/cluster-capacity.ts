import type { Ledger, Share } from '../../capacity/totals';
import { titleOf } from '../../kubernetes/objects/objects';
import { isWithinReach, reachedBy, reachOf } from '../../kubernetes/scheduling/eligible-nodes';
import { totalAllocatable } from '../../kubernetes/scheduling/placement';
import { display, listed } from '../../kubernetes/units';
import { deploymentWith, mended, nodeWith } from '../examples';
import { heaviestValue, nameOrigin } from '../places';
import type { Rule, Subject } from '../rule';
import { citeNodes } from './node-words';

const NAMED_CONSUMERS = 3;

interface Shortage {
  readonly nodes: string;
  readonly allocatable: bigint;
  readonly total: bigint;
  /** Largest first. */
  readonly consumers: readonly Share[];
}

export const clusterCapacity: Rule = {
  id: 'cluster-capacity',
  severity: 'warning',
  summary: 'The workloads of one cluster together request more than the nodes that they may use have.',
  reason:
    'Each may fit alone, but some pods will stay Pending. The sum covers all namespaces of a target and leaves out Jobs and hooks. It is reported on the three largest consumers.',
  example: mended(
    [nodeWith('{ cpu: 4, memory: 8Gi }'), deploymentWith(3, '{ cpu: 1 }'), deploymentWith(2, '{ cpu: 1 }', 'api')],
    'cpu: 4',
    'cpu: 8',
  ),
  *together(subject) {
    const { member, sums, setting, prediction } = subject;
    if (setting.cluster.nodes.length === 0 || !prediction.admission) return;
    const ledger = sums.onNodes(member);
    for (const resource of ledger.keys()) {
      const shortage = onAllNodes(subject, ledger, resource) ?? onItsNodes(subject, ledger, resource);
      const largest = shortage?.consumers.slice(0, NAMED_CONSUMERS) ?? [];
      if (!shortage || largest.length < 2 || !largest.some((share) => share.member === member)) continue;
      const shown = (nanos = 0n): string => display(resource, { nanos, binary: false });
      const consumers = largest.map(({ member: { object, namespace }, usage }) => ({
        origin: nameOrigin(object),
        message: `${titleOf(object)}${namespace ? ` in ${namespace}` : ''} (${shown(usage.get(resource)?.nanos)} ${resource})`,
      }));
      yield {
        origin:
          heaviestValue(prediction.admission.pod, 'requests', resource)?.amount.origin ?? nameOrigin(member.object),
        message: `Workloads request ${shown(shortage.total)} ${resource} in all, and ${shortage.nodes} have ${shown(shortage.allocatable)}${citeNodes(subject)}. The largest are ${listed(consumers.map(({ message }) => message))}.`,
        related: consumers,
      };
    }
  },
};

function onAllNodes({ setting }: Subject, ledger: Ledger, resource: string): Shortage | undefined {
  const allocatable = totalAllocatable(setting.cluster.nodes, resource);
  const total = ledger.total(resource).nanos;
  // With none at all, each workload's own finding says so.
  if (!allocatable || total <= allocatable) return undefined;
  return { nodes: 'the nodes', allocatable, total, consumers: ledger.consumers(resource) };
}

/** Room on a tainted or unselected node does not help the workloads that are kept from it. */
function onItsNodes({ member, forecast, prediction }: Subject, ledger: Ledger, resource: string): Shortage | undefined {
  const reach = reachOf(prediction);
  if (!reach?.includes('0')) return undefined;
  const loads = reachedBy(reach, forecast.loadsOf(member));
  const allocatable = totalAllocatable(
    loads.map(({ node }) => node),
    resource,
  );
  const total = [
    ...loads.map(({ node, placed }) => (placed.get(resource) ?? 0n) * BigInt(node.count)),
    ...ledger.groupNames().map((other) => (isWithinReach(other, reach) ? ledger.groupTotal(other, resource) : 0n)),
  ].reduce((sum, nanos) => sum + nanos, 0n);
  if (!allocatable || total <= allocatable) return undefined;
  const consumers = ledger.consumers(resource).filter(({ group }) => isWithinReach(group, reach));
  return { nodes: 'the nodes that they may use', allocatable, total, consumers };
}
