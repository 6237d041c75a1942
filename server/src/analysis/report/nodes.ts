// Builds the report's node entries: what workloads request from the nodes, and the order in which pods are evicted.
import { groupBy } from '../../base/collections';
import { resolveOverhead } from '../../kubernetes/admission/admit';
import { computeEffectiveTotals } from '../../kubernetes/admission/aggregate';
import { times, toExactTotal, ZERO_TOTAL, type Side, type Total } from '../../kubernetes/objects/amount';
import { formatTitle } from '../../kubernetes/objects/objects';
import { isCapped } from '../../kubernetes/objects/pod';
import { COMPUTE, isCompute, sortResourceNames } from '../../kubernetes/objects/resource-names';
import type { Prediction } from '../../kubernetes/predict';
import { count } from '../../kubernetes/quantity';
import { PODS, sumAllocatable } from '../../kubernetes/scheduling/node-set';
import { findNodeSnapshot } from '../../rules/citations';
import type { AnalysisContext } from '../context';
import { getUncounted, type Uncounted } from '../rendering/not-counted';
import type { Breakdown, EvictionCandidate, NodesEntry, ReportTarget } from '../report-model';
import { isOnNodes, type AdmittedWorkload } from './admit-together';
import { locateSizes } from './size-location';
import { buildBreakdown } from './sums';

/** Returns one entry for each set of nodes, under each report heading (`ReportTarget`) that has workloads for it. */
export function buildNodesEntries(
  context: AnalysisContext,
  workloads: readonly AdmittedWorkload[],
  completeTargets: ReadonlySet<ReportTarget>,
): NodesEntry[] {
  const byNodeSet = groupBy(
    workloads.filter(({ subject }) => !subject.effectivePolicy.cluster.nodes.isEmpty),
    ({ subject }) => `${subject.targetObject.binding.target.id}\n${subject.effectivePolicy.cluster.nodes.key}`,
  );
  return [...byNodeSet.values()].flatMap((onSameNodes) => {
    const { subject } = onSameNodes[0];
    const { groups } = subject.effectivePolicy.cluster.nodes;
    const requestedByAll = sumRequests(onSameNodes.filter(isOnNodes));
    return [...groupBy(onSameNodes, ({ listedUnder }) => listedUnder)].map(([target, listed]) => {
      const running = listed.filter(isOnNodes);
      // Something that is not counted, and whose environment is unknown, may belong to any environment.
      const mayBeInTarget = ({ environment }: Uncounted): boolean =>
        environment === undefined || environment === target.label;
      return {
        target,
        count: groups.reduce((sum, group) => sum + group.count, 0),
        isComplete: completeTargets.has(target) && !getUncounted(context).some(mayBeInTarget),
        imported: findNodeSnapshot(subject),
        lines: listRequestedResources(running).map((resource) => {
          const breakDown = (side: Side): Breakdown =>
            buildBreakdown(context, running, (workload) => [workload.subject, sumOverPods(workload, side, resource)]);
          const requests = breakDown('requests');
          const hasUncapped = running.some((workload) => isUncapped(workload, resource));
          const limits = resource === PODS ? undefined : hasUncapped ? ('none' as const) : breakDown('limits');
          // Workloads that are listed under other headings can share these nodes.
          const elsewhere = (requestedByAll.get(resource) ?? 0n) - requests.total.nanos;
          return { resource, allocatable: sumAllocatable(groups, resource), requests, limits, elsewhere };
        }),
        evictionOrder: listEvictionOrder(context, running),
      };
    });
  });
}

function sumRequests(workloads: readonly AdmittedWorkload[]): Map<string, bigint> {
  const sums = new Map<string, bigint>();
  for (const workload of workloads)
    for (const resource of listRequestedResources([workload]))
      sums.set(resource, (sums.get(resource) ?? 0n) + sumOverPods(workload, 'requests', resource).nanos);
  return sums;
}

function listRequestedResources(workloads: readonly AdmittedWorkload[]): string[] {
  const requests = workloads.flatMap(({ subject }) => [...(subject.prediction.admission?.requests ?? [])]);
  const names = requests.filter(([, { nanos }]) => nanos > 0n).map(([name]) => name);
  return sortResourceNames([...COMPUTE, ...names, ...(workloads.length > 0 ? [PODS] : [])]);
}

function sumOverPods({ subject, created }: AdmittedWorkload, side: Side, resource: string): Total {
  if (resource === PODS) return toExactTotal(count(created));
  return times(subject.prediction.admission?.[side].get(resource) ?? ZERO_TOTAL, created);
}

function isUncapped({ subject: { prediction } }: AdmittedWorkload, resource: string): boolean {
  // Only these resources can be unlimited. A pod without a limit for a device, such as a GPU, does not use it.
  const needsLimit = isCompute(resource) || resource === 'ephemeral-storage';
  return needsLimit && !!prediction.admission && !isCapped(prediction.admission.pod, resource);
}

const SYSTEM_PRIORITY = 2_000_000_000;

/** Lists the workloads that have a pod on a node, in the order of eviction. System-critical pods are left out. */
function listEvictionOrder(context: AnalysisContext, workloads: readonly AdmittedWorkload[]): EvictionCandidate[] {
  return workloads
    .filter(({ scheduled }) => scheduled > 0)
    .map(({ subject: { prediction, targetObject } }) => ({
      source: targetObject.binding.source,
      name: formatTitle(prediction.object),
      locateSizes: () => context.once(locateSizes, prediction).location,
      ...readEvictionFactors(prediction),
    }))
    .filter(({ priority = 0 }) => priority < SYSTEM_PRIORITY)
    .sort(compareEvictionOrder);
}

function readEvictionFactors({
  admission,
  policy,
}: Prediction): Omit<EvictionCandidate, 'name' | 'source' | 'locateSizes'> {
  const className = admission?.priorityClass ?? '';
  const classPriority = className === '' ? 0 : policy.cluster.priorityClasses.get(className)?.value;
  // An init container has exited before any eviction, so its limit does not cap the pod. Its request stays reserved.
  const podAfterInit = admission && {
    ...admission.pod,
    containers: admission.pod.containers.filter(({ role }) => role !== 'init'),
  };
  const limits =
    podAfterInit && isCapped(podAfterInit, 'memory')
      ? computeEffectiveTotals(podAfterInit, 'limits', resolveOverhead(podAfterInit, admission.runtimeClass))
      : undefined;
  return {
    qosClass: admission?.qos.class,
    memoryRequest: admission?.requests.get('memory')?.nanos ?? 0n,
    memoryLimit: limits?.get('memory')?.nanos,
    priority: className.startsWith('system-') ? SYSTEM_PRIORITY : classPriority,
  };
}

/**
 * Under memory pressure, the kubelet first evicts the pods that use more than they request, by lowest priority and then
 * by largest excess. Every pod is assumed to use its whole limit. In a tie, the smaller request comes first.
 */
function compareEvictionOrder(left: EvictionCandidate, right: EvictionCandidate): number {
  const computeExcess = ({ memoryRequest, memoryLimit }: EvictionCandidate): number =>
    memoryLimit === undefined ? Number.MAX_VALUE : Math.max(0, Number(memoryLimit - memoryRequest));
  return (
    Number(computeExcess(right) > 0) - Number(computeExcess(left) > 0) ||
    (left.priority ?? 0) - (right.priority ?? 0) ||
    computeExcess(right) - computeExcess(left) ||
    Number(left.memoryRequest - right.memoryRequest)
  );
}
