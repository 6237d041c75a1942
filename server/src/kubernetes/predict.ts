import { admit, isSameProblem } from './admission/admit';
import { withoutDroppedFields } from './admission/feature-gates';
import { enforceOnClaim, type Violation } from './admission/limit-range';
import type { Policy } from './admission/policy';
import { inject } from './estimates/inject';
import type { Injector } from './estimates/injector';
import { NOTHING } from './objects/amount';
import {
  isDaemonSet,
  operatorOf,
  type Autoscaler,
  type KubernetesObject,
  type PodCount,
  type PodSet,
  type PodsOrPercent,
  type Workload,
} from './objects/objects';
import type { PodSpec } from './objects/pod';
import { autoscaledCount } from './pod-count';
import { claimsOf, demandsOn, replicasWithin, type Chargeable, type Demand } from './quota/charges';
import { daemonConstraintsOf } from './scheduling/constraints';
import { daemonPodCount } from './scheduling/eligible-nodes';
import { asksNothingOfNodes } from './scheduling/node-filters';
import { validateClaim, validatePod } from './validation/pod';
import type { Problem } from './validation/problem';

/** What an object takes from other objects. */
export interface Companions {
  readonly autoscaler: Autoscaler | undefined;
  readonly borrowedPod: PodSpec | undefined;
  /** A claim that a StatefulSet would otherwise make, and is charged for. */
  readonly adopted: boolean;
  /** A Rollout that takes over its pods. */
  readonly successor: Workload | undefined;
}

/** What becomes of one object, or of one pod set of a workload, were it alone in its namespace. */
export interface Prediction extends Chargeable {
  readonly policy: Policy;
  readonly autoscaler: Autoscaler | undefined;
  readonly adopted: boolean;
  readonly successor: Workload | undefined;
  /** The field that decides how many pods there are: the workload's own, or a bound of its autoscaler. */
  readonly count: PodCount | undefined;
  /** Faults for which the object itself is refused, however few pods it asks for. */
  readonly problems: readonly Problem[];
  /** Faults that appear only in the pods made from its template. */
  readonly podProblems: readonly Problem[];
  readonly claimViolations: readonly Violation[];
  /** Pods wanted at once; 1 for an object that is no workload. */
  readonly replicas: number | undefined;
  /** The fewest that it can want, whatever is unknown. */
  readonly leastReplicas: number;
  /** Refused before any quota is counted. */
  readonly refused: boolean;
  readonly demands: readonly Demand[];
  /** The most replicas that the quotas have room for. */
  readonly room: number;
  readonly admitted: number | undefined;
  /** Those that add to its pods, and what would become of it without them. */
  readonly injectors: readonly Injector[];
  readonly uninjected: Prediction | undefined;
}

export function predict(
  object: KubernetesObject,
  podSet: PodSet | undefined,
  policy: Policy,
  companions: Companions,
): Prediction {
  const { autoscaler, borrowedPod, adopted, successor } = companions;
  const workload = object.type === 'workload' ? object : undefined;
  const template = podSet?.spec ?? borrowedPod;
  const written = template && withoutDroppedFields(template, policy.version);
  const { pod, injectors = [] } = written ? inject(written, object, policy) : {};
  const admission = pod && admit(pod, policy);
  const claims = claimsOf({ object, podSet });

  const inPod = admission?.problems ?? [];
  const inTemplate = written && podSet?.spec && workload?.shape !== 'pod' ? validatePod(written) : [];
  const problems = [...(workload?.shape === 'pod' ? inPod : inTemplate), ...claims.flatMap(validateClaim)];
  const podProblems = podSet?.spec ? inPod.filter((one) => !problems.some((other) => isSameProblem(one, other))) : [];
  const claimViolations = claims.flatMap((claim) => enforceOnClaim(claim, policy.limitRanges));
  const refused =
    object.malformed ||
    [problems, inPod, claimViolations, admission?.injectedProblems, admission?.violations].some(
      (list) => list?.length,
    ) ||
    (!policy.rangesUnknown && Boolean(admission?.omissions.length));

  const count = podSet && (successor ? { ...podSet.count, value: 0 } : autoscaledCount(podSet.count, autoscaler));
  const replicas = replicasOf({ object, admission, count, policy });
  const runsSomewhere =
    workload?.shape === 'daemon' && admission !== undefined && asksNothingOfNodes(daemonConstraintsOf(admission.pod));
  const leastReplicas = workload?.paused ? 0 : (replicas ?? Number(runsSomewhere));
  const demands = policy.quotas.flatMap((quota) => demandsOn(quota, { object, podSet, admission }));
  const room = demands.reduce((least, demand) => Math.min(least, roomFor(demand)), Infinity);
  const admitted = admittedOf({ object, policy, admission, replicas, refused, demands, room });
  return {
    object,
    podSet,
    policy,
    autoscaler,
    adopted,
    successor,
    count,
    admission,
    problems,
    podProblems,
    claimViolations,
    replicas,
    leastReplicas,
    refused,
    demands,
    room,
    admitted,
    injectors,
    uninjected: injectors.length > 0 ? predict(object, podSet, { ...policy, injectors: [] }, companions) : undefined,
  };
}

/** The same workload with another pod, which already has its sidecars. */
export function predictWith({ object, podSet, policy, ...companions }: Prediction, spec: PodSpec): Prediction {
  const own = podSet && { ...podSet, spec };
  return predict(object, own, { ...policy, injectors: [] }, { ...companions, borrowedPod: undefined });
}

/** It rests on the defaults of an operator or an injector. */
export function isEstimate({ injectors, object }: Prediction): boolean {
  return injectors.length > 0 || operatorOf(object) !== undefined;
}

/** What holds however the estimates turn out: the pods without their sidecars, or an operator's object without its pods. */
export function certainPartOf(prediction: Prediction): Prediction {
  const { object, demands, uninjected = prediction } = prediction;
  if (!operatorOf(object)) return uninjected;
  return {
    ...uninjected,
    admission: undefined,
    problems: [],
    podProblems: [],
    claimViolations: [],
    refused: object.malformed,
    demands: demands.map((demand) => ({ ...demand, each: NOTHING, claims: [] })),
  };
}

/** What its autoscaler or its operator may scale it to. */
export function mostPodsOf({ autoscaler, podSet }: Prediction): number | undefined {
  return autoscaler?.max.value ?? podSet?.mostPods?.value;
}

/** The fewest and the most pods that it runs in the long term. Both are lower bounds unless `exact`. */
export function podRangeOf(prediction: Prediction): { least: number; most: number; exact: boolean } {
  const { autoscaler, replicas, leastReplicas, successor } = prediction;
  const usual = replicas ?? leastReplicas;
  const isSwitchedOff = successor !== undefined || (replicas === 0 && autoscaler?.scalesFromZero === false);
  if (isSwitchedOff) return { least: 0, most: 0, exact: true };
  const most = mostPodsOf(prediction);
  return {
    least: Math.min(usual, autoscaler?.min.value ?? usual),
    most: Math.max(usual, most ?? 0),
    exact: replicas !== undefined && (!autoscaler || most !== undefined),
  };
}

function roomFor(demand: Demand): number {
  return demand.hard.quantity ? replicasWithin(demand, demand.hard.quantity.nanos) : Infinity;
}

/** The pods that get past admission, as far as is known. With an unknown count, one. */
export function podsCreated({ refused, replicas, room }: Prediction): number {
  return refused ? 0 : Math.min(replicas ?? 1, room);
}

function replicasOf({
  object,
  admission,
  count,
  policy,
}: Pick<Prediction, 'object' | 'admission' | 'count' | 'policy'>): number | undefined {
  if (isDaemonSet(object)) return admission && daemonPodCount(admission, policy.cluster.nodes);
  return count ? count.value : 1;
}

function admittedOf({
  object,
  policy,
  admission,
  replicas,
  refused,
  demands,
  room,
}: Pick<Prediction, 'object' | 'policy' | 'admission' | 'replicas' | 'refused' | 'demands' | 'room'>):
  number | undefined {
  if (refused || room === 0 || replicas === 0) return 0;
  if (replicas === undefined || policy.quotasUnknown || (object.type === 'workload' && !admission)) return undefined;
  const unsureCharge = demands.some(({ hard, once, each }) => !hard.quantity || !once.exact || !each.exact);
  const unsureValues =
    admission !== undefined &&
    policy.limitRanges.length > 0 &&
    admission.pod.containers.some(({ resources }) =>
      [...resources.requests.values(), ...resources.limits.values()].some(({ quantity }) => !quantity),
    );
  return unsureCharge || unsureValues || policy.rangesUnknown ? undefined : Math.min(replicas, room);
}

/** How many pods an update may add, and how many it must be able to add if it is to finish. */
export function rolloutOf({ object, podSet, replicas }: Prediction): { surge: number; needed: number } | undefined {
  if (!podSet?.rollingUpdate || !replicas) return undefined;
  const resolve = (value: PodsOrPercent, round: (pods: number) => number): number =>
    typeof value === 'number' ? value : round((value.percent * replicas) / 100);
  const surge = Math.min(replicas, resolve(podSet.rollingUpdate.surge, Math.ceil));
  const unavailable = resolve(podSet.rollingUpdate.unavailable, isDaemonSet(object) ? Math.ceil : Math.floor);
  // Where both come to 0, the controller takes one pod down.
  return { surge, needed: podSet.rollingUpdate.keepsOldPods ? surge : Number(surge > 0 && unavailable === 0) };
}
