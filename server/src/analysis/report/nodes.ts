import { groupBy } from '../../base/collections';
import { exactly, NOTHING, times, type Side, type Total } from '../../kubernetes/objects/amount';
import { isCapped } from '../../kubernetes/objects/pod';
import { COMPUTE, inUsualOrder, isCompute } from '../../kubernetes/objects/resource-names';
import { count } from '../../kubernetes/quantity';
import { PODS, totalAllocatable } from '../../kubernetes/scheduling/node-set';
import { snapshotOfNodes } from '../../rules/scheduling/node-words';
import type { AnalysisContext } from '../context';
import { uncountedIn } from '../rendering/not-counted';
import type { Breakdown, NodesEntry, ReportTarget } from '../report-model';
import { isOnNodes, type AdmittedWorkload } from './census';
import { buildBreakdown } from './consumers';
import { listEvictionOrder } from './eviction';

/** One entry for each set of nodes that a target's workloads see, with those workloads alone. */
export function buildNodesEntries(
  context: AnalysisContext,
  members: readonly AdmittedWorkload[],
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
      for (const resource of listRequestedResources([member]))
        requestedByAll.set(
          resource,
          (requestedByAll.get(resource) ?? 0n) + sumOverPods(member, 'requests', resource).nanos,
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
        lines: listRequestedResources(own).map((resource) => {
          const requests = breakDownResource(context, own, 'requests', resource);
          return {
            resource,
            allocatable: totalAllocatable(groups, resource),
            requests,
            limits: breakDownLimits(context, own, resource),
            elsewhere: (requestedByAll.get(resource) ?? 0n) - requests.total.nanos,
          };
        }),
        evictionOrder: listEvictionOrder(context, own),
      };
    });
  });
}

function listRequestedResources(workloads: readonly AdmittedWorkload[]): string[] {
  const requests = workloads.flatMap(({ subject }) => [...(subject.prediction.admission?.requests ?? [])]);
  const names = requests.filter(([, { nanos }]) => nanos > 0n).map(([name]) => name);
  return inUsualOrder([...COMPUTE, ...names, ...(workloads.length > 0 ? [PODS] : [])]);
}

function sumOverPods({ subject, created }: AdmittedWorkload, side: Side, resource: string): Total {
  if (resource === PODS) return exactly(count(created));
  return times(subject.prediction.admission?.[side].get(resource) ?? NOTHING, created);
}

function breakDownResource(
  context: AnalysisContext,
  workloads: readonly AdmittedWorkload[],
  side: Side,
  resource: string,
): Breakdown {
  return buildBreakdown(
    context,
    workloads.map((workload) => [workload.subject, sumOverPods(workload, side, resource)]),
  );
}

function breakDownLimits(
  context: AnalysisContext,
  workloads: readonly AdmittedWorkload[],
  resource: string,
): Breakdown | 'none' | undefined {
  if (resource === PODS) return undefined;
  // Only these resources can be unlimited. A pod without a limit for a device, such as a GPU, does not use it.
  const isUncapped = ({ subject: { prediction } }: AdmittedWorkload): boolean =>
    (isCompute(resource) || resource === 'ephemeral-storage') &&
    !!prediction.admission &&
    !isCapped(prediction.admission.pod, resource);
  return workloads.some(isUncapped) ? 'none' : breakDownResource(context, workloads, 'limits', resource);
}
