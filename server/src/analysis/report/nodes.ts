import { groupBy } from '../../base/collections';
import { exactly, NOTHING, times, type Side, type Total } from '../../kubernetes/objects/amount';
import { isCapped } from '../../kubernetes/objects/pod';
import { COMPUTE, inUsualOrder, isCompute } from '../../kubernetes/objects/resource-names';
import { count } from '../../kubernetes/quantity';
import { PODS, totalAllocatable } from '../../kubernetes/scheduling/node-set';
import { snapshotOfNodes } from '../../rules/scheduling/node-words';
import type { AnalysisContext } from '../context';
import { uncountedIn } from '../rendering/not-counted';
import type { NodesEntry, ReportTarget, Usage } from '../report-model';
import { isOnNodes, type Member } from './census';
import { usageOf } from './consumers';
import { evictionOrderOf } from './eviction';

/** One entry for each set of nodes that a target's workloads see, with those workloads alone. */
export function nodesEntries(
  context: AnalysisContext,
  members: readonly Member[],
  completeTargets: ReadonlySet<ReportTarget>,
): NodesEntry[] {
  const byNodes = groupBy(
    members.filter(({ subject }) => !subject.effectivePolicy.cluster.nodes.isEmpty),
    ({ subject }) => `${subject.targetObject.binding.target.id}\n${subject.effectivePolicy.cluster.nodes.key}`,
  );
  return [...byNodes.values()].flatMap((sharing) => {
    const { subject } = sharing[0];
    const { groups } = subject.effectivePolicy.cluster.nodes;
    const running = sharing.filter(isOnNodes);
    const requestedByAll = new Map<string, bigint>();
    for (const member of running) {
      for (const resource of resourcesOf([member]))
        requestedByAll.set(
          resource,
          (requestedByAll.get(resource) ?? 0n) + amountOf(member, 'requests', resource).nanos,
        );
    }
    return [...groupBy(sharing, ({ listedUnder }) => listedUnder)].map(([target, listed]) => {
      const own = listed.filter(isOnNodes);
      return {
        target,
        count: groups.reduce((sum, group) => sum + group.count, 0),
        isComplete:
          completeTargets.has(target) &&
          !uncountedIn(context).some(({ environment = target.label }) => environment === target.label),
        imported: snapshotOfNodes(subject),
        lines: resourcesOf(own).map((resource) => {
          const requests = usageIn(context, own, 'requests', resource);
          return {
            resource,
            allocatable: totalAllocatable(groups, resource),
            requests,
            limits: limitsIn(context, own, resource),
            elsewhere: (requestedByAll.get(resource) ?? 0n) - requests.total.nanos,
          };
        }),
        evictionOrder: evictionOrderOf(context, own),
      };
    });
  });
}

function resourcesOf(members: readonly Member[]): string[] {
  const asked = members.flatMap(({ subject }) => [...(subject.prediction.admission?.requests ?? [])]);
  const names = asked.filter(([, { nanos }]) => nanos > 0n).map(([name]) => name);
  return inUsualOrder([...COMPUTE, ...names, ...(members.length > 0 ? [PODS] : [])]);
}

function amountOf({ subject, created }: Member, side: Side, resource: string): Total {
  if (resource === PODS) return exactly(count(created));
  return times(subject.prediction.admission?.[side].get(resource) ?? NOTHING, created);
}

function usageIn(context: AnalysisContext, members: readonly Member[], side: Side, resource: string): Usage {
  return usageOf(
    context,
    members.map((member) => [member.subject, amountOf(member, side, resource)]),
  );
}

function limitsIn(context: AnalysisContext, members: readonly Member[], resource: string): Usage | 'none' | undefined {
  if (resource === PODS) return undefined;
  // A device cannot be used without a limit.
  const isUncapped = ({ subject: { prediction } }: Member): boolean =>
    (isCompute(resource) || resource === 'ephemeral-storage') &&
    !!prediction.admission &&
    !isCapped(prediction.admission.pod, resource);
  return members.some(isUncapped) ? 'none' : usageIn(context, members, 'limits', resource);
}
