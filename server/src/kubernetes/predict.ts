import { admit, isSameProblem, type Admission } from './admission/admit';
import { withoutDroppedFields } from './admission/feature-gates';
import { enforceOnClaim, type Violation } from './admission/limit-range';
import type { Policy } from './admission/policy';
import { inject } from './estimates/inject';
import type { Injector } from './estimates/injectors';
import { ZERO_TOTAL } from './objects/amount';
import {
  getOperator,
  isDaemonSet,
  type Autoscaler,
  type KubernetesObject,
  type PodCount,
  type PodSet,
  type PodsOrPercent,
  type Workload,
} from './objects/objects';
import type { PodSpec } from './objects/pod';
import { computeDemands, countReplicasWithin, getClaims, type Chargeable, type Demand } from './quota/charges';
import { buildDaemonConstraints, countDaemonPods } from './scheduling/constraints';
import { canRunOnAnyCluster } from './scheduling/node-filters';
import { validateClaim, validatePod } from './validation/pod';
import type { Problem } from './validation/problem';

/** The other objects that affect an object's prediction. */
export interface RelatedObjects {
  readonly autoscaler: Autoscaler | undefined;
  /** The pod template of the workload that a Rollout's `workloadRef` names. */
  readonly referencedPod: PodSpec | undefined;
  /** The object is a PVC that a StatefulSet would otherwise create, and is counted with that StatefulSet. */
  readonly adopted: boolean;
  /** The Rollout that takes over this workload's pods. */
  readonly successor: Workload | undefined;
}

interface Errors {
  /** The validation errors for which the object itself is rejected, however few pods it has. */
  readonly problems: readonly Problem[];
  /** The validation errors that appear only in the pods that are created from the template. */
  readonly podProblems: readonly Problem[];
  readonly claimViolations: readonly Violation[];
  /** The object or its pods are rejected before any quota is counted. */
  readonly rejected: boolean;
}

/** What Kubernetes would do with one object, or one pod set of a workload, if it were alone in its namespace. */
export interface Prediction extends Chargeable, Errors {
  readonly policy: Policy;
  readonly autoscaler: Autoscaler | undefined;
  readonly adopted: boolean;
  readonly successor: Workload | undefined;
  /** The field that decides how many pods there are: the workload's own, or a bound of its autoscaler. */
  readonly count: PodCount | undefined;
  /** The number of pods that run at once. It is 1 for an object that is not a workload. */
  readonly replicas: number | undefined;
  /** A lower bound on `replicas` that holds whatever the unknown values are. */
  readonly minReplicas: number;
  readonly demands: readonly Demand[];
  /** The most replicas that the quotas have room for. */
  readonly room: number;
  /** The number of replicas that are admitted. It is undefined if that depends on an unknown value. */
  readonly admitted: number | undefined;
  /** The injectors that add containers to the pods. */
  readonly injectors: readonly Injector[];
  /** The prediction without the injected containers, if there are any. */
  readonly uninjected: Prediction | undefined;
}

/** Runs a pod set through feature gates, injection, admission and quotas. Other objects have no `podSet`. */
export function predict(
  object: KubernetesObject,
  podSet: PodSet | undefined,
  policy: Policy,
  related: RelatedObjects,
): Prediction {
  const { autoscaler, referencedPod, adopted, successor } = related;
  const template = podSet?.spec ?? referencedPod;
  const written = template && withoutDroppedFields(template, policy.version);
  const { pod, injectors = [] } = written ? inject(written, object, policy) : {};
  const admission = pod && admit(pod, policy);
  const errors = findErrors({ object, podSet, admission }, written, policy);
  const count = podSet && (successor ? { ...podSet.count, value: 0 } : applyAutoscaler(podSet.count, autoscaler));
  const fromCount = count ? count.value : 1;
  const replicas = isDaemonSet(object) ? admission && countDaemonPods(admission, policy.cluster.nodes) : fromCount;
  const isPaused = object.type === 'workload' && object.paused;
  // A DaemonSet with an unknown count has at least one pod, if any ordinary cluster has a node for it.
  const minReplicas = isPaused ? 0 : (replicas ?? Number(isDaemonSet(object) && runsOnAnyCluster(admission)));
  const demands = policy.quotas.flatMap((quota) => computeDemands(quota, { object, podSet, admission }));
  const room = demands.reduce((least, demand) => Math.min(least, countReplicasWithinQuota(demand)), Infinity);
  return {
    object,
    podSet,
    policy,
    autoscaler,
    adopted,
    successor,
    count,
    admission,
    ...errors,
    replicas,
    minReplicas,
    demands,
    room,
    admitted: errors.rejected ? 0 : countAdmitted({ object, policy, admission, replicas, demands, room }),
    injectors,
    uninjected: injectors.length > 0 ? predict(object, podSet, { ...policy, injectors: [] }, related) : undefined,
  };
}

/** Finds everything that rejects the object or its pods before a quota is counted. `written` is the pod before injection. */
function findErrors({ object, podSet, admission }: Chargeable, written: PodSpec | undefined, policy: Policy): Errors {
  const claims = getClaims({ object, podSet });
  const isPod = object.type === 'workload' && object.shape === 'pod';
  const admissionProblems = admission?.problems ?? [];
  const templateProblems = written && podSet?.spec && !isPod ? validatePod(written) : [];
  const problems = [...(isPod ? admissionProblems : templateProblems), ...claims.flatMap(validateClaim)];
  const isNew = (problem: Problem): boolean => !problems.some((reported) => isSameProblem(problem, reported));
  const claimViolations = claims.flatMap((claim) => enforceOnClaim(claim, policy.limitRanges));
  const errorLists = [problems, admissionProblems, claimViolations, admission?.injectedProblems, admission?.violations];
  const lacksQuotaValue = !policy.limitRangesUnknown && Boolean(admission?.missingValues.length);
  const rejected = object.malformed || lacksQuotaValue || errorLists.some((list) => list?.length);
  return { problems, podProblems: podSet?.spec ? admissionProblems.filter(isNew) : [], claimViolations, rejected };
}

function runsOnAnyCluster(daemon: Admission | undefined): boolean {
  return daemon !== undefined && canRunOnAnyCluster(buildDaemonConstraints(daemon.pod));
}

/** Predicts the same workload with a different pod, which must already contain its injected sidecars. */
export function predictWith({ object, podSet, policy, ...related }: Prediction, spec: PodSpec): Prediction {
  const changedPodSet = podSet && { ...podSet, spec };
  return predict(object, changedPodSet, { ...policy, injectors: [] }, { ...related, referencedPod: undefined });
}

/** Whether the prediction depends on the defaults of an operator or an injector. */
export function isEstimate({ injectors, object }: Prediction): boolean {
  return injectors.length > 0 || getOperator(object) !== undefined;
}

/**
 * Returns the part of a prediction that does not depend on estimates: the pods without their injected sidecars, or an
 * operator's custom resource without its pods.
 */
export function stripEstimates(prediction: Prediction): Prediction {
  const { object, demands, uninjected = prediction } = prediction;
  if (!getOperator(object)) return uninjected;
  return {
    ...uninjected,
    admission: undefined,
    problems: [],
    podProblems: [],
    claimViolations: [],
    rejected: object.malformed,
    demands: demands.map((demand) => ({ ...demand, each: ZERO_TOTAL, claims: [] })),
  };
}

/** Returns the most pods that an autoscaler or an operator may scale the workload to. */
export function getMaxPods({ autoscaler, podSet }: Prediction): number | undefined {
  return autoscaler?.max.value ?? podSet?.mostPods?.value;
}

/** Returns the fewest and the most pods that the workload runs over time. Both are lower bounds unless `exact`. */
export function computePodRange(prediction: Prediction): { least: number; most: number; exact: boolean } {
  const { autoscaler, replicas, minReplicas, successor } = prediction;
  const usualPods = replicas ?? minReplicas;
  // A Rollout has taken over the pods, or the workload has 0 replicas, which an HPA does not scale up.
  const isSwitchedOff = successor !== undefined || (replicas === 0 && autoscaler?.scalesFromZero === false);
  if (isSwitchedOff) return { least: 0, most: 0, exact: true };
  const most = getMaxPods(prediction);
  return {
    least: Math.min(usualPods, autoscaler?.min.value ?? usualPods),
    most: Math.max(usualPods, most ?? 0),
    exact: replicas !== undefined && (!autoscaler || most !== undefined),
  };
}

function countReplicasWithinQuota(demand: Demand): number {
  return demand.hard.quantity ? countReplicasWithin(demand, demand.hard.quantity.nanos) : Infinity;
}

/** Returns the number of pods that pass admission, as far as is known. An unknown replica count is taken as 1. */
export function countCreatedPods({ rejected, replicas, room }: Prediction): number {
  return rejected ? 0 : Math.min(replicas ?? 1, room);
}

function countAdmitted(
  prediction: Pick<Prediction, 'object' | 'policy' | 'admission' | 'replicas' | 'demands' | 'room'>,
): number | undefined {
  const { object, policy, admission, replicas, demands, room } = prediction;
  if (room === 0 || replicas === 0) return 0;
  if (replicas === undefined || policy.quotasUnknown || (object.type === 'workload' && !admission)) return undefined;
  const hasUnknownCharge = demands.some(({ hard, once, each }) => !hard.quantity || !once.exact || !each.exact);
  const hasUnknownValues =
    admission !== undefined &&
    policy.limitRanges.length > 0 &&
    admission.pod.containers.some(({ resources }) =>
      [...resources.requests.values(), ...resources.limits.values()].some(({ quantity }) => !quantity),
    );
  return hasUnknownCharge || hasUnknownValues || policy.limitRangesUnknown ? undefined : Math.min(replicas, room);
}

/** Returns how many pods a rolling update may add (`surge`), and how many it must add to finish (`needed`). */
export function computeRolloutSurge({
  object,
  podSet,
  replicas,
}: Prediction): { surge: number; needed: number } | undefined {
  if (!podSet?.rollingUpdate || !replicas) return undefined;
  const resolve = (value: PodsOrPercent, round: (pods: number) => number): number =>
    typeof value === 'number' ? value : round((value.percent * replicas) / 100);
  const surge = Math.min(replicas, resolve(podSet.rollingUpdate.surge, Math.ceil));
  const unavailable = resolve(podSet.rollingUpdate.unavailable, isDaemonSet(object) ? Math.ceil : Math.floor);
  // One extra pod is needed if no old pod may stop first. If both values round to 0, maxUnavailable is taken as 1.
  return { surge, needed: podSet.rollingUpdate.keepsOldPods ? surge : Number(surge > 0 && unavailable === 0) };
}

/** Returns the number of pods that a workload settles at under its autoscaler, with the field that decides it. */
function applyAutoscaler(replicas: PodCount, autoscaler: Autoscaler | undefined): PodCount {
  if (!autoscaler || replicas.value === undefined || (replicas.value === 0 && !autoscaler.scalesFromZero))
    return replicas;
  const { min, max } = autoscaler;
  if (min.value === undefined && !replicas.written) return min;
  // Without `replicas`, a workload starts with one pod, even if the autoscaler's minimum is 0.
  const raisedToMin = (min.value ?? 0) > replicas.value ? min : replicas;
  // An unknown maximum may be as low as the minimum.
  const ceiling = max.value ?? (max.written ? Math.max(1, min.value ?? 1) : Infinity);
  return (raisedToMin.value ?? 0) > ceiling ? max : raisedToMin;
}
