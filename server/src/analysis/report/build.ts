import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { QuotaUse } from '../../capacity/capacity';
import type { Subject } from '../../capacity/predictions';
import type { UsageTotals } from '../../capacity/totals';
import { NOTHING, totalsOf } from '../../kubernetes/objects/amount';
import { isDaemonSet } from '../../kubernetes/objects/objects';
import { rolloutOf, type Prediction } from '../../kubernetes/predict';
import { demanded, demandsOn } from '../../kubernetes/quota/charges';
import { chargeKey } from '../../kubernetes/quota/keys';
import { placementOf } from '../../kubernetes/scheduling/placement';
import { provenanceOf } from '../../targets/snapshot';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { isComplete } from '../rendering/not-counted';
import type { ObjectEntry, Phase, ReportModel, ReportTarget, Usage, WorkloadEntry } from '../report-model';
import { startOf, usageOf } from './consumers';
import { namespaceEntries } from './namespaces';
import { nodesEntries } from './nodes';
import { survey } from './survey';

export function* buildReport(
  context: AnalysisContext,
  paths: readonly string[],
  base: string | undefined,
): Task<ReportModel> {
  const surveyed = yield* survey(context, paths, base);
  const { workloads, quotas, notCounted } = surveyed;
  const targets = [
    ...new Set([
      ...[...workloads, ...quotas].map(({ listedUnder }) => listedUnder),
      ...notCounted.flatMap(({ target }) => target ?? []),
    ]),
  ].sort((left, right) => compareText(left.title, right.title));
  const byTarget = groupBy(workloads, ({ listedUnder }) => listedUnder);
  // Rival definitions of a quota share their totals.
  const usages = new Map<UsageTotals, Map<string, Record<Phase, Usage>>>();
  const usageOfLine = (use: QuotaUse, key: string): Record<Phase, Usage> =>
    getOrCreate(
      getOrCreate(usages, use.totals, () => new Map<string, Record<Phase, Usage>>()),
      key,
      () => usageByPhase(context, use, key),
    );
  return {
    targets,
    notCounted,
    namespaces: namespaceEntries(context, surveyed, notCounted),
    workloads: yield* flatMapTask(workloads, function* ({ subject, listedUnder }) {
      yield;
      return [workloadEntry(context, subject, listedUnder)];
    }),
    quotas: yield* flatMapTask(quotas, function* ({ use, listedUnder }) {
      yield;
      const { object, binding } = use.quota;
      const lines = [...object.hard]
        .filter(([key]) => chargeKey(key))
        .map(([key, { text, quantity }]) => ({
          key,
          written: text,
          allowed: quantity?.nanos,
          ...usageOfLine(use, key),
        }));
      return [
        {
          ...objectEntry(context, use.quota, listedUnder),
          imported: provenanceOf(binding.target.snapshot, { kind: object.kind, namespace: use.quota.namespace }),
          isComplete: isComplete(context, use.target, use.quota.namespace),
          hard: totalsOf(object.hard),
          lines,
        },
      ];
    }),
    nodes: yield* flatMapTask(targets, (target) =>
      nodesEntries(context, target, byTarget.get(target)?.map(({ subject }) => subject) ?? []),
    ),
  };
}

function objectEntry(
  context: AnalysisContext,
  { object, namespace, binding }: TargetObject,
  target: ReportTarget,
): ObjectEntry {
  return {
    target,
    part: binding.target.name === target.label ? binding.label : undefined,
    kind: object.kind,
    name: object.name,
    namespace,
    location: startOf(context, object),
    source: binding.source,
  };
}

function workloadEntry(context: AnalysisContext, subject: Subject, target: ReportTarget): WorkloadEntry {
  const { object, podSet, admission, replicas, admitted } = subject.prediction;
  const placement = placementOf(subject.prediction, context.capacity.nodesOf(subject));
  const isPlacementKnown = placement && admitted !== undefined && (placement.exact || placement.fitting === 0);
  return {
    ...objectEntry(context, subject.targetObject, target),
    podSet: podSet?.name ?? '',
    onEachNode: isDaemonSet(object),
    replicas,
    admitted,
    schedulable: isPlacementKnown ? placement.fitting : undefined,
    qosClass: admission?.qos.class,
    containers: (admission?.pod.containers ?? []).map(({ name, resources }) => ({
      name,
      requests: totalsOf(resources.requests),
      limits: totalsOf(resources.limits),
    })),
    pod: admission && { requests: admission.requests, limits: admission.limits },
  };
}

function usageByPhase(context: AnalysisContext, { quota, totals }: QuotaUse, key: string): Record<Phase, Usage> {
  const usageWith = (podsOf: (prediction: Prediction) => number | undefined): Usage =>
    usageOf(
      context,
      totals.consumers(key).map((consumer) => {
        const prediction = context.capacity.subjectOf(consumer)?.prediction;
        const pods = prediction && podsOf(prediction);
        const demand =
          prediction && pods !== undefined
            ? demandsOn(quota.object, prediction).find((one) => one.key === key)
            : undefined;
        return [consumer, demand ? demanded(demand, pods) : (consumer.usage.get(key) ?? NOTHING)];
      }),
    );
  return {
    steady: usageWith(() => undefined),
    rollout: usageWith(podsInRollout),
    autoscaled: usageWith(({ autoscaler }) => autoscaler?.max.value),
  };
}

/** Undefined when a rollout adds none. */
function podsInRollout(prediction: Prediction): number | undefined {
  const surge = rolloutOf(prediction)?.surge;
  return surge ? (prediction.replicas ?? 0) + surge : undefined;
}
