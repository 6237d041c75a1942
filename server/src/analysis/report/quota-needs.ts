// Works out what a quota must allow so that it never rejects a pod of the known workloads.
import { compareText, groupBy, groupByEach } from '../../base/collections';
import type { Task } from '../../base/task';
import { findMissingQuotaValues } from '../../kubernetes/admission/admit';
import {
  formatTitle,
  isDaemonSet,
  type KubernetesObject,
  type ResourceQuota,
  type VerticalAutoscaler,
} from '../../kubernetes/objects/objects';
import { COMPUTE, sortResourceNames } from '../../kubernetes/objects/resource-names';
import {
  computePodRange,
  computeRolloutSurge,
  isEstimate,
  predictWith,
  type Prediction,
} from '../../kubernetes/predict';
import { largest } from '../../kubernetes/quantity';
import { computeDemands, computeTotalDemand } from '../../kubernetes/quota/charges';
import { computeResizedContainers, findContainerPolicy, withResized } from '../../kubernetes/vertical-scaling';
import { isOfType } from '../../targets/target-object';
import { preferDeployed } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import type { Phase, QuotaNeeds, QuotaSuggestionOptions } from '../report-model';
import { listUserPaths } from '../workspace/workspace';
import {
  findTargetsByName,
  listObjectsToReport,
  selectWorkloads,
  type ListedSubject,
  type WorkloadSelection,
} from './selection';
import { isCharged } from './sums';

/** A pod set or a PVC, with the VerticalPodAutoscalers that may resize it. */
type Resizable = ListedSubject & { readonly autoscalers: readonly VerticalAutoscaler[] };
type Namespace = [Resizable, ...Resizable[]];
type Charges = QuotaNeeds['lines'];

/** Returns the needs of each namespace in which the given files have workloads, counting those of other files too. */
export function* computeQuotaNeeds(
  context: AnalysisContext,
  paths: readonly string[],
  options: QuotaSuggestionOptions,
): Task<QuotaNeeds[]> {
  const selection = yield* selectWorkloads(context, listUserPaths(context.workspace.inputs), options.base);
  const selected = new Set(listObjectsToReport(context.workspace, paths));
  const namedTargets =
    options.environment === undefined ? selection.targets : findTargetsByName(selection.targets, options.environment);
  const isChosen = ({ subject: { targetObject }, listedUnder }: ListedSubject): boolean =>
    selected.has(targetObject) &&
    namedTargets.includes(listedUnder) &&
    listedUnder.id === (options.target ?? listedUnder.id) &&
    (targetObject.namespace ?? '') === (options.namespace ?? targetObject.namespace ?? '');

  const charged = [...selection.workloads, ...selection.claims].filter(({ subject }) => isCharged(subject.prediction));
  const chosen = groupByNamespace(attachAutoscalers(context, charged)).filter((members) => members.some(isChosen));
  return preferDeployed(chosen, ([{ listedUnder }]) => listedUnder)
    .map((members) => computeNamespaceNeeds(members, selection.notCounted))
    .filter(({ lines }) => lines.length > 0)
    .sort(
      (left, right) =>
        compareText(left.targets[0]?.title ?? '', right.targets[0]?.title ?? '') ||
        compareText(left.namespace ?? '', right.namespace ?? ''),
    );
}

/**
 * Groups the pod sets and PVCs that one new quota would govern. The report lists undeployed files folder by folder, but
 * a quota applies across folders. Folders that define the same object, as dev and prod do, are assumed to be for
 * different clusters.
 */
function groupByNamespace(subjects: readonly Resizable[]): Namespace[] {
  const groups = groupBy(subjects, ({ subject: { targetObject, prediction }, listedUnder }) => {
    const { target, context } = targetObject.binding;
    const isFolder = target.kind === 'plain' || (target.kind === 'rendered' && targetObject.namespace !== undefined);
    const spansFolders = isFolder && prediction.policy.quotas.length === 0;
    return [
      spansFolders && !target.notDeployed ? target.project.root : listedUnder.id,
      context,
      targetObject.namespaceKey,
    ].join('\0');
  });
  return [...groups.values()].flatMap((group) => {
    const definitions = [...groupBy(group, ({ subject }) => subject.targetObject.identity).values()];
    const areAlternatives = definitions.some((duplicates) =>
      duplicates.some(({ listedUnder }) => listedUnder !== duplicates[0].listedUnder),
    );
    return areAlternatives ? [...groupBy(group, ({ listedUnder }) => listedUnder).values()] : [group];
  });
}

function attachAutoscalers({ workspace, capacity }: AnalysisContext, listed: readonly ListedSubject[]): Resizable[] {
  const objects = listObjectsToReport(workspace, listUserPaths(workspace.inputs));
  const autoscalers = objects.filter((object) => isOfType(object, 'vertical-autoscaler'));
  const byWorkload = groupByEach(autoscalers, (autoscaler) =>
    capacity
      .getSubjects(autoscaler)
      .flatMap((subject) => capacity.findScaledWorkloads(subject).map((scaled) => scaled.targetObject)),
  );
  return listed.map((item) => ({
    ...item,
    autoscalers: byWorkload.get(item.subject.targetObject)?.map(({ object }) => object) ?? [],
  }));
}

function computeNamespaceNeeds(members: Namespace, gaps: WorkloadSelection['notCounted']): QuotaNeeds {
  const subjects = members.map(({ subject }) => subject);
  const predictions = subjects.map(({ prediction }) => prediction);
  const { namespace, object } = members[0].subject.targetObject;
  const targets = [...new Set(members.map(({ listedUnder }) => listedUnder))];
  const quota = buildProbeQuota(object, listQuotaKeys(predictions));
  const omittedKeys = listOmittedKeys(quota, predictions);

  const lines = sumCharges(quota, members);
  const workloads = subjects.filter(({ targetObject }) => isOfType(targetObject, 'workload'));
  const listTitles = (objects: readonly KubernetesObject[]): string[] => [...new Set(objects.map(formatTitle))];
  return {
    targets,
    namespace,
    workloadCount: new Set(workloads.map(({ targetObject }) => targetObject.identity)).size,
    lines: lines.filter(({ key, rollout }) => rollout > 0n && !omittedKeys.some((omitted) => omitted.key === key)),
    omittedKeys,
    limitRanges: listTitles(predictions.filter(usesLimitRangeDefaults).flatMap(({ policy }) => policy.limitRanges)),
    quotas: listTitles(predictions.flatMap(({ policy }) => policy.quotas)),
    hasEstimates: predictions.some(isEstimate),
    uncertainties: members.flatMap((member) => {
      const reason = describeUncertainty(quota, member);
      return reason ? [{ name: formatTitle(member.subject.prediction.object), reason }] : [];
    }),
    // An unknown target or namespace matches any.
    notCounted: gaps.filter(
      (gap) =>
        (!gap.target || targets.includes(gap.target)) && (gap.namespace ?? namespace) === (namespace ?? gap.namespace),
    ),
  };
}

/** Lists the keys that a quota cannot have, because it would reject the containers that do not set that value. */
function listOmittedKeys(quota: ResourceQuota, predictions: readonly Prediction[]): QuotaNeeds['omittedKeys'] {
  const missingValues = predictions.flatMap(({ admission, object }) =>
    [...(admission ? findMissingQuotaValues(quota, admission.pod) : [])].map(({ key, container }) => ({
      key,
      container: `${container.name} of ${formatTitle(object)}`,
    })),
  );
  return [...groupBy(missingValues, ({ key }) => key)].map(([key, group]) => ({
    key,
    containers: [...new Set(group.map(({ container }) => container))],
  }));
}

/** An object that is defined twice counts with its larger charge, because either definition may be applied. */
function sumCharges(quota: ResourceQuota, members: Namespace): Charges {
  const definitions = groupBy(members, ({ subject: { targetObject, prediction } }) =>
    [targetObject.identity, prediction.podSet?.name].join('\0'),
  );
  const chargesByObject = [...definitions.values()].map((group) => group.flatMap((item) => listCharges(quota, item)));
  return [...quota.hard.keys()].map((key) => {
    const findLargest = (charges: Charges, phase: Phase): bigint =>
      largest(0n, ...charges.map((charge) => (charge.key === key ? charge[phase] : 0n)));
    const sumPhase = (phase: Phase): bigint =>
      chargesByObject.reduce((sum, charges) => sum + findLargest(charges, phase), 0n);
    return { key, steady: sumPhase('steady'), autoscaled: sumPhase('autoscaled'), rollout: sumPhase('rollout') };
  });
}

function listQuotaKeys(predictions: readonly Prediction[]): string[] {
  const requested = predictions.flatMap(({ admission }) => [...(admission?.requests.keys() ?? [])]);
  return [
    'pods',
    ...sortResourceNames([...COMPUTE, ...requested]).map((resource) => `requests.${resource}`),
    ...COMPUTE.map((resource) => `limits.${resource}`),
    'persistentvolumeclaims',
    'requests.storage',
  ];
}

/** Builds a quota with an unknown limit on each key, which shows what would be charged to it. */
function buildProbeQuota(neighbour: KubernetesObject, keys: readonly string[]): ResourceQuota {
  const hard = new Map(keys.map((key) => [key, { origin: neighbour.origin, text: '', quantity: undefined }]));
  return { ...neighbour, type: 'quota', hard, scopes: [], used: new Map() };
}

function listCharges(quota: ResourceQuota, { subject: { prediction }, autoscalers }: Resizable): Charges {
  if (prediction.adopted) return [];
  // A DaemonSet is counted for one node if the nodes are unknown.
  const steadyPods = prediction.replicas ?? 1;
  const mostPods = Math.max(steadyPods, computePodRange(prediction).most);
  const surge = computeRolloutSurge({ ...prediction, replicas: mostPods })?.surge ?? 0;
  const resized = autoscalers.map((autoscaler) => predictAtMaximum(autoscaler, prediction));
  return [prediction, ...resized].flatMap((variant) =>
    computeDemands(quota, variant).map((demand) => ({
      key: demand.key,
      steady: variant === prediction ? computeTotalDemand(demand, steadyPods).nanos : 0n,
      autoscaled: computeTotalDemand(demand, mostPods).nanos,
      rollout: computeTotalDemand(demand, mostPods + surge).nanos,
    })),
  );
}

function predictAtMaximum(autoscaler: VerticalAutoscaler, prediction: Prediction): Prediction {
  const { admission, policy } = prediction;
  if (!admission) return prediction;
  let { pod } = admission;
  for (const resource of COMPUTE) {
    const resized = computeResizedContainers(pod, {
      autoscaler,
      bound: 'maxAllowed',
      resource,
      ranges: policy.limitRanges,
    });
    pod = withResized(pod, resource, resized);
  }
  return predictWith(prediction, pod);
}

function usesLimitRangeDefaults({ admission }: Prediction): boolean {
  return (admission?.pod.containers ?? []).some(({ resources: { requests, limits } }) =>
    [...requests.values(), ...limits.values()].some(({ via }) => via === 'limit-range'),
  );
}

/** Explains why a workload may need more than is counted, if it may. */
function describeUncertainty(
  quota: ResourceQuota,
  { subject: { prediction }, autoscalers }: Resizable,
): string | undefined {
  const { object, admission, replicas } = prediction;
  if (object.type === 'workload' && !admission) return 'its pod template was not found';
  if (object.type === 'workload' && !prediction.successor && replicas === 0 && computePodRange(prediction).most === 0)
    return 'it currently runs no pods, so no quota is reserved for it';
  if (replicas === undefined)
    return isDaemonSet(object)
      ? 'it is counted as one pod, because no nodes were found'
      : 'it is counted as one pod, because the number of pods is unknown';
  if (!computePodRange(prediction).exact) return "its autoscaler's maximum is not known";
  if (computeDemands(quota, prediction).some(({ once, each }) => !once.exact || !each.exact))
    return 'some of its values cannot be read';
  const unbounded = autoscalers.find((autoscaler) =>
    admission?.pod.containers.some((container) =>
      COMPUTE.some(
        (resource) => findContainerPolicy(autoscaler, container, resource)?.maxAllowed.has(resource) === false,
      ),
    ),
  );
  return unbounded && `${formatTitle(unbounded)} may raise its requests, and has no maxAllowed`;
}
