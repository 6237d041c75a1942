import { compareText, getOrCreate } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { QuotaUse } from '../../capacity/capacity';
import type { UsageTotals } from '../../capacity/totals';
import { NOTHING, totalsOf } from '../../kubernetes/objects/amount';
import { isDaemonSet } from '../../kubernetes/objects/objects';
import { isEstimate, mostPodsOf, rolloutOf, type Prediction } from '../../kubernetes/predict';
import { demanded, demandsOn } from '../../kubernetes/quota/charges';
import { chargeKey } from '../../kubernetes/quota/keys';
import { provenanceOf } from '../../targets/snapshot';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { describeNameMismatch } from '../measured-coverage';
import type {
  ObjectEntry,
  Phase,
  ReportModel,
  ReportOptions,
  ReportTarget,
  Usage,
  WorkloadEntry,
} from '../report-model';
import { censusOf, summed, type Member } from './census';
import { isTotalComplete } from './completeness';
import { startOf, usageOf } from './consumers';
import { listFitFindings } from './fit-findings';
import { measuredEntryOf } from './measured';
import { environmentEntries, namespaceEntries } from './namespaces';
import { nodesEntries } from './nodes';
import { podFiguresOf, sumOf } from './sums';
import { survey, targetsNamed, type Survey } from './survey';

export function* buildReport(
  context: AnalysisContext,
  paths: readonly string[],
  { base, environment }: ReportOptions,
): Task<ReportModel> {
  const whole = yield* survey(context, paths, base);
  const everyone = yield* censusOf(context, whole.workloads);
  const surveyed = environment === undefined ? whole : narrowedTo(whole, environment);
  const { targets, quotas, notCounted } = surveyed;
  const shown = new Set(targets);
  const members = everyone.filter(({ listedUnder }) => shown.has(listedUnder));
  const claims = summed(whole.claims).filter(({ listedUnder }) => shown.has(listedUnder));
  const namespaces = namespaceEntries(context, [...members, ...claims], surveyed);
  const environments = environmentEntries(targets, namespaces, surveyed);
  const completeTargets = new Set(environments.flatMap(({ target, isComplete }) => (isComplete ? [target] : [])));
  const withWorkloads = new Set(members.map(({ listedUnder }) => listedUnder));
  const withLargerRepeats = new Set(
    members
      .filter(({ exceedsCounted }) => exceedsCounted)
      .map(({ listedUnder, subject }) => `${listedUnder.id}\n${subject.targetObject.namespace ?? ''}`),
  );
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
    namespaces,
    environments,
    fitFindings: yield* listFitFindings(context, [...members, ...claims]),
    total: sumOf(namespaces),
    workloads: yield* flatMapTask(members, function* (member) {
      yield;
      return [workloadEntry(context, member)];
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
          isComplete:
            !withLargerRepeats.has(`${listedUnder.id}\n${use.quota.namespace ?? ''}`) &&
            isTotalComplete(context, use.target, use.quota, withWorkloads.has(listedUnder)),
          hard: totalsOf(object.hard),
          lines,
        },
      ];
    }),
    nodes: nodesEntries(context, everyone, completeTargets)
      .filter(({ target }) => shown.has(target))
      .sort((left, right) => compareText(left.target.title, right.target.title)),
  };
}

/** What may go to any environment stays. */
function narrowedTo(
  { targets, quotas, notCounted }: Survey,
  name: string,
): Pick<Survey, 'targets' | 'quotas' | 'notCounted'> {
  const kept = targetsNamed(targets, name);
  return {
    targets: kept,
    quotas: quotas.filter(({ listedUnder }) => kept.includes(listedUnder)),
    notCounted: notCounted.filter(({ target }) => !target || kept.includes(target)),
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

function workloadEntry(context: AnalysisContext, member: Member): WorkloadEntry {
  const { subject, listedUnder, sum, isRepeat, created, placement, scheduled } = member;
  const { object, podSet, admission, replicas, admitted } = subject.prediction;
  const { binding } = subject.targetObject;
  const isPlacementKnown = placement && admitted !== undefined && (placement.exact || placement.fitting === 0);
  return {
    ...objectEntry(context, subject.targetObject, listedUnder),
    podSet: podSet?.name ?? '',
    onEachNode: isDaemonSet(object),
    replicas,
    admitted,
    admittedTogether: admitted === undefined ? undefined : Math.min(admitted, created),
    isGuess: binding.doubt !== undefined,
    isEstimate: isEstimate(subject.prediction),
    isRepeat,
    sum,
    schedulable: isPlacementKnown ? placement.fitting : undefined,
    scheduledTogether: isPlacementKnown ? scheduled : undefined,
    qosClass: admission?.qos.class,
    ...podFiguresOf(admission),
    measured: isRepeat ? undefined : measuredEntryOf(context, subject),
    nameMismatch:
      binding.context === undefined
        ? undefined
        : describeNameMismatch(context, binding.target.project.root, binding.context),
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
    autoscaled: usageWith(mostPodsOf),
  };
}

/** Undefined when a rollout adds none. */
function podsInRollout(prediction: Prediction): number | undefined {
  const surge = rolloutOf(prediction)?.surge;
  return surge ? (prediction.replicas ?? 0) + surge : undefined;
}
