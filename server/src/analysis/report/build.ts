// Assembles the model of the capacity report from the selected workloads, PVCs and quotas.
import { compareText, getOrCreate } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { QuotaUse } from '../../capacity/capacity';
import type { UsageTotals } from '../../capacity/totals';
import { toTotals, ZERO_TOTAL } from '../../kubernetes/objects/amount';
import { isDaemonSet, isLongRunning } from '../../kubernetes/objects/objects';
import { computeRolloutSurge, getMaxPods, isEstimate, type Prediction } from '../../kubernetes/predict';
import { computeDemands, computeTotalDemand } from '../../kubernetes/quota/charges';
import { normalizeQuotaKey } from '../../kubernetes/quota/keys';
import { findDecidingInitContainer } from '../../rules/pod-totals';
import { getProvenance } from '../../targets/snapshot';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { describeNameMismatch } from '../measured-coverage';
import type {
  Breakdown,
  ObjectEntry,
  Phase,
  QuotaEntry,
  ReportModel,
  ReportOptions,
  ReportTarget,
  WorkloadEntry,
} from '../report-model';
import { listUserPaths } from '../workspace/workspace';
import { admitTogether, attachSums, type AdmittedWorkload } from './admit-together';
import { listFitFindings } from './fit-findings';
import { buildMeasuredEntry } from './measured';
import { isTotalComplete, sumByEnvironment, sumByNamespace } from './namespaces';
import { buildNodesEntries } from './nodes';
import { findTargetsByName, selectWorkloads, type WorkloadSelection } from './selection';
import { locateSizes } from './size-location';
import { buildBreakdown, locateObject, readPodFigures } from './sums';
import { attachWrittenRequests } from './written-requests';

export function buildWorkspaceReport(context: AnalysisContext): Task<ReportModel> {
  return buildReport(context, listUserPaths(context.workspace.inputs), {});
}

export function* buildReport(
  context: AnalysisContext,
  paths: readonly string[],
  { base, environment }: ReportOptions,
): Task<ReportModel> {
  const selection = yield* selectWorkloads(context, paths, base);
  const allWorkloads = yield* admitTogether(context, selection.workloads);
  const targets = environment === undefined ? selection.targets : findTargetsByName(selection.targets, environment);
  const shownTargets = new Set(targets);
  const quotas = selection.quotas.filter(({ listedUnder }) => shownTargets.has(listedUnder));
  // Something uncounted that has no target could belong to any environment, so it is always shown.
  const notCounted = attachWrittenRequests(context, selection).filter(
    ({ target }) => !target || shownTargets.has(target),
  );
  const workloads = allWorkloads.filter(({ listedUnder }) => shownTargets.has(listedUnder));
  const claims = attachSums(selection.claims).filter(({ listedUnder }) => shownTargets.has(listedUnder));
  const namespaces = sumByNamespace(context, [...workloads, ...claims], { quotas, notCounted });
  const environments = sumByEnvironment(targets, namespaces, notCounted);
  const completeTargets = new Set(environments.flatMap(({ target, isComplete }) => (isComplete ? [target] : [])));
  return {
    targets,
    notCounted,
    namespaces,
    environments,
    fitFindings: yield* listFitFindings(context, [...workloads, ...claims]),
    workloads: yield* flatMapTask(workloads, function* (workload) {
      yield;
      return [buildWorkloadEntry(context, workload)];
    }),
    quotas: yield* buildQuotaEntries(context, quotas, workloads),
    nodes: buildNodesEntries(context, allWorkloads, completeTargets)
      .filter(({ target }) => shownTargets.has(target))
      .sort((left, right) => compareText(left.target.title, right.target.title)),
  };
}

function buildQuotaEntries(
  context: AnalysisContext,
  quotas: WorkloadSelection['quotas'],
  workloads: readonly AdmittedWorkload[],
): Task<QuotaEntry[]> {
  const withWorkloads = new Set(workloads.map(({ listedUnder }) => listedUnder));
  const undercounted = new Set(
    workloads
      .filter(({ exceedsCounted }) => exceedsCounted)
      .map(({ listedUnder, subject }) => `${listedUnder.id}\n${subject.targetObject.namespace ?? ''}`),
  );
  // Several definitions of one quota share their totals, so each breakdown is computed only once.
  const breakdowns = new Map<UsageTotals, Map<string, Record<Phase, Breakdown>>>();
  return flatMapTask(quotas, function* ({ use, listedUnder }) {
    yield;
    const { object, binding, namespace } = use.quota;
    const byKey = getOrCreate(breakdowns, use.totals, () => new Map<string, Record<Phase, Breakdown>>());
    const lines = [...object.hard]
      .filter(([key]) => normalizeQuotaKey(key))
      .map(([key, { text, quantity }]) => ({
        key,
        written: text,
        allowed: quantity?.nanos,
        ...getOrCreate(byKey, key, () => breakDownByPhase(context, use, key)),
      }));
    const isComplete =
      !undercounted.has(`${listedUnder.id}\n${namespace ?? ''}`) &&
      isTotalComplete(context, use.target, use.quota, withWorkloads.has(listedUnder));
    const imported = getProvenance(binding.target.snapshot, { kind: object.kind, namespace });
    const entry = buildObjectEntry(context, use.quota, listedUnder);
    return [{ ...entry, imported, isComplete, hard: toTotals(object.hard), lines }];
  });
}

function buildObjectEntry(context: AnalysisContext, targetObject: TargetObject, target: ReportTarget): ObjectEntry {
  const { object, namespace, binding } = targetObject;
  const part = binding.target.name === target.label ? binding.label : undefined;
  const location = locateObject(context, object);
  const { source, pins = [] } = binding;
  return { target, part, kind: object.kind, name: object.name, namespace, location, source, pins };
}

function buildWorkloadEntry(context: AnalysisContext, workload: AdmittedWorkload): WorkloadEntry {
  const { subject, listedUnder, sum, isDuplicate, created, placement, scheduled } = workload;
  const { object, podSet, admission, replicas, admitted } = subject.prediction;
  const { binding } = subject.targetObject;
  // An inexact fit is shown only if it says that no pod fits.
  const isPlacementKnown = placement && admitted !== undefined && (placement.exact || placement.fitting === 0);
  return {
    ...buildObjectEntry(context, subject.targetObject, listedUnder),
    podSet: podSet?.name ?? '',
    isJob: !isLongRunning(object),
    onEachNode: isDaemonSet(object),
    locateSizes: () => context.once(locateSizes, subject.prediction).location,
    decidingInitContainer: admission && findDecidingInitContainer(admission.pod),
    replicas,
    admitted,
    admittedTogether: admitted === undefined ? undefined : Math.min(admitted, created),
    assumption: binding.assumption,
    isEstimate: isEstimate(subject.prediction),
    isDuplicate,
    sum,
    schedulable: isPlacementKnown ? placement.fitting : undefined,
    scheduledTogether: isPlacementKnown ? scheduled : undefined,
    qosClass: admission?.qos.class,
    ...readPodFigures(admission),
    measured: isDuplicate ? undefined : buildMeasuredEntry(context, subject),
    nameMismatch:
      binding.context === undefined
        ? undefined
        : describeNameMismatch(context, binding.target.project.root, binding.context),
  };
}

function breakDownByPhase(context: AnalysisContext, use: QuotaUse, key: string): Record<Phase, Breakdown> {
  const breakDown = (countPods?: (prediction: Prediction) => number | undefined): Breakdown =>
    buildBreakdown(context, use.totals.consumers(key), (consumer) => {
      const prediction = context.capacity.findSubject(consumer)?.prediction;
      const pods = prediction && countPods?.(prediction);
      const demands = prediction && pods !== undefined ? computeDemands(use.quota.object, prediction) : [];
      const demand = demands.find((candidate) => candidate.key === key);
      return [consumer, demand ? computeTotalDemand(demand, pods) : (consumer.usage.get(key) ?? ZERO_TOTAL)];
    });
  return { steady: breakDown(), rollout: breakDown(countPodsInRollout), autoscaled: breakDown(getMaxPods) };
}

/** Returns the peak number of pods during a rolling update, or undefined if a rollout does not surge. */
function countPodsInRollout(prediction: Prediction): number | undefined {
  const surge = computeRolloutSurge(prediction)?.surge;
  return surge ? (prediction.replicas ?? 0) + surge : undefined;
}
