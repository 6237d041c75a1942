import { titleOf } from '../kubernetes/objects';
import { totalAllocatable } from '../kubernetes/scheduling';
import { display, listed } from '../kubernetes/units';
import { deploymentWith, mended, nodeWith } from './support/examples';
import { citeNodes } from './support/node-words';
import { heaviestValue, nameOrigin } from './support/places';
import type { Rule } from './support/rule';

const NAMED_CONSUMERS = 3;

export const clusterCapacity: Rule = {
  id: 'cluster-capacity',
  severity: 'warning',
  summary: 'The workloads of one cluster together request more than all its nodes have.',
  reason:
    'Each may fit alone, but some pods will stay Pending. The sum covers all namespaces of a target and leaves out Jobs and hooks. It is reported on the three largest consumers.',
  example: mended(
    [nodeWith('{ cpu: 4, memory: 8Gi }'), deploymentWith(3, '{ cpu: 1 }'), deploymentWith(2, '{ cpu: 1 }', 'api')],
    'cpu: 4',
    'cpu: 8',
  ),
  *together(subject) {
    const { member, sums, setting, prediction } = subject;
    const { nodes } = setting.cluster;
    if (nodes.length === 0 || !prediction.admission) return;
    const ledger = sums.onNodes(member);
    for (const resource of ledger.keys()) {
      const allocatable = totalAllocatable(nodes, resource);
      const total = ledger.total(resource);
      // With none at all, each workload's own finding says so.
      if (!allocatable || total.nanos <= allocatable) continue;
      const largest = ledger.consumers(resource).slice(0, NAMED_CONSUMERS);
      if (largest.length < 2 || !largest.some((share) => share.member === member)) continue;
      const shown = (nanos = 0n): string => display(resource, { nanos, binary: false });
      const consumers = largest.map(({ member: { object }, usage }) => ({
        origin: nameOrigin(object),
        message: `${titleOf(object)} (${shown(usage.get(resource)?.nanos)})`,
      }));
      yield {
        origin:
          heaviestValue(prediction.admission.pod, 'requests', resource)?.amount.origin ?? nameOrigin(member.object),
        message: `Workloads request ${shown(total.nanos)} of ${resource} in all, and the nodes have ${shown(allocatable)}${citeNodes(subject)}. The largest are ${listed(consumers.map(({ message }) => message))}.`,
        related: consumers,
      };
    }
  },
};
