import { uniqueBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import type { Contribution, UsageTotals } from '../../capacity/totals';
import { NOTHING, times, type Total } from '../../kubernetes/objects/amount';
import { isCapped } from '../../kubernetes/objects/pod';
import { COMPUTE, inUsualOrder } from '../../kubernetes/objects/resource-names';
import { podsCreated, type Prediction } from '../../kubernetes/predict';
import { PODS, totalAllocatable } from '../../kubernetes/scheduling/node-set';
import { snapshotOfNodes } from '../../rules/scheduling/node-words';
import type { AnalysisContext } from '../context';
import { uncountedIn } from '../rendering/not-counted';
import type { Consumer, Exposure, NodesEntry, ReportTarget } from '../report-model';
import { consumerOf, usageOf } from './consumers';

const SYSTEM_PRIORITY = 2_000_000_000;

/** One entry for each set of nodes that some of the workloads see. */
export function nodesEntries(
  context: AnalysisContext,
  target: ReportTarget,
  workloads: readonly Subject[],
): Task<NodesEntry[]> {
  const placed = workloads.filter(({ effectivePolicy }) => !effectivePolicy.cluster.nodes.isEmpty);
  const witnesses = uniqueBy(
    placed,
    ({ targetObject, effectivePolicy }) => `${targetObject.binding.target.id}\n${effectivePolicy.cluster.nodes.key}`,
  );
  return flatMapTask(witnesses, function* (subject) {
    const { groups } = subject.effectivePolicy.cluster.nodes;
    const { usages, evictionOrder } = context.once(summarise, (yield* context.capacity.nodeTotalsOf(subject)).all);
    const lines = usages.map((usage) => ({ ...usage, allocatable: totalAllocatable(groups, usage.resource) }));
    return [
      {
        target,
        count: groups.reduce((sum, { count }) => sum + count, 0),
        isComplete: !uncountedIn(context).some(({ environment = target.label }) => environment === target.label),
        imported: snapshotOfNodes(subject),
        lines,
        evictionOrder,
      },
    ];
  });
}

function summarise(
  context: AnalysisContext,
  totals: UsageTotals,
): { usages: Omit<NodesEntry['lines'][number], 'allocatable'>[]; evictionOrder: Exposure[] } {
  const workloads = totals.consumers(PODS).flatMap((consumer) => {
    const prediction = context.capacity.subjectOf(consumer)?.prediction;
    return prediction ? [{ consumer, prediction }] : [];
  });
  const limitsOf = (resource: string): [Contribution, Total][] =>
    workloads
      .map(({ consumer, prediction }): [Contribution, Total] => [
        consumer,
        times(prediction.admission?.limits.get(resource) ?? NOTHING, podsCreated(prediction)),
      ])
      .sort(([, left], [, right]) => Number(right.nanos - left.nanos));
  const resources = inUsualOrder([...COMPUTE, ...totals.keys().filter((key) => totals.total(key).nanos > 0n)]);
  return {
    usages: resources.map((resource) => ({
      resource,
      requests: usageOf(
        context,
        totals.consumers(resource).map((one) => [one, one.usage.get(resource) ?? NOTHING]),
      ),
      limits: resource === PODS ? undefined : usageOf(context, limitsOf(resource)),
    })),
    evictionOrder: workloads
      .map(({ consumer, prediction }) => ({ ...consumerOf(context, consumer), ...exposureOf(prediction) }))
      .filter(({ priority = 0 }) => priority < SYSTEM_PRIORITY)
      .sort(byEviction),
  };
}

function exposureOf({ admission, policy }: Prediction): Omit<Exposure, keyof Consumer> {
  const className = admission?.priorityClass ?? '';
  const declared = className === '' ? 0 : policy.cluster.priorityClasses.get(className)?.value;
  return {
    qosClass: admission?.qos.class,
    memoryRequest: admission?.requests.get('memory')?.nanos ?? 0n,
    memoryLimit: admission && isCapped(admission.pod, 'memory') ? admission.limits.get('memory')?.nanos : undefined,
    priority: className.startsWith('system-') ? SYSTEM_PRIORITY : declared,
  };
}

/** The kubelet ranks by use above the request, and then by priority. Every pod is taken to use all that it may. */
function byEviction(left: Exposure, right: Exposure): number {
  const excessOf = ({ memoryRequest, memoryLimit }: Exposure): number =>
    memoryLimit === undefined ? Number.MAX_VALUE : Number(memoryLimit - memoryRequest);
  return (
    Number(excessOf(right) > 0) - Number(excessOf(left) > 0) ||
    (left.priority ?? 0) - (right.priority ?? 0) ||
    excessOf(right) - excessOf(left) ||
    Number(left.memoryRequest - right.memoryRequest)
  );
}
