import { admit, isSameProblem, type Admission } from './admission/admit';
import { enforceOnClaim, type Violation } from './admission/limit-range';
import type { Policy } from './admission/policy';
import type { Autoscaler, ClaimSpec, KubernetesObject, PodsOrPercent, Workload } from './objects/objects';
import type { PodSpec } from './objects/pod';
import { demandsOn, replicasWithin, type Demand } from './quota/charges';
import { asksNothingOfNodes, eligibleNodeCount } from './scheduling/node-filters';
import { validateClaim, validatePod } from './validation/pod';
import type { Problem } from './validation/problem';

/** What an object takes from other objects. */
export interface Companions {
  readonly autoscaler: Autoscaler | undefined;
  readonly borrowedPod: PodSpec | undefined;
  /** A claim that a StatefulSet would otherwise make, and is charged for. */
  readonly adopted: boolean;
}

/** What becomes of one object, were it alone in its namespace. */
export interface Prediction {
  readonly object: KubernetesObject;
  readonly policy: Policy;
  readonly autoscaler: Autoscaler | undefined;
  readonly adopted: boolean;
  readonly admission: Admission | undefined;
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
}

export function predict(
  object: KubernetesObject,
  policy: Policy,
  { autoscaler, borrowedPod, adopted }: Companions,
): Prediction {
  const workload = object.type === 'workload' ? object : undefined;
  const written = workload?.pod ?? borrowedPod;
  const admission = written && admit(written, policy);
  const claims = claimsOf(object);

  const inPod = admission?.problems ?? [];
  const inTemplate = workload?.pod && workload.shape !== 'pod' ? validatePod(workload.pod) : [];
  const problems = [...(workload?.shape === 'pod' ? inPod : inTemplate), ...claims.flatMap(validateClaim)];
  const podProblems = workload?.pod ? inPod.filter((one) => !problems.some((other) => isSameProblem(one, other))) : [];
  const claimViolations = claims.flatMap((claim) => enforceOnClaim(claim, policy.limitRanges));
  const refused =
    object.malformed ||
    [problems, inPod, claimViolations, admission?.injectedProblems, admission?.violations].some(
      (list) => list?.length,
    ) ||
    (!policy.rangesUnknown && Boolean(admission?.omissions.length));

  const replicas = workload ? replicasOf(workload, admission, policy, autoscaler) : 1;
  const runsSomewhere = workload?.shape === 'daemon' && admission !== undefined && asksNothingOfNodes(admission);
  const leastReplicas = workload?.paused ? 0 : (replicas ?? Number(runsSomewhere));
  const demands = policy.quotas.flatMap((quota) => demandsOn(quota, object, admission));
  const room = demands.reduce((least, demand) => Math.min(least, roomFor(demand)), Infinity);
  const admitted = admittedOf({ object, policy, admission, replicas, refused, demands, room });
  return {
    object,
    policy,
    autoscaler,
    adopted,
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
  };
}

export function roomFor(demand: Demand): number {
  return demand.hard.quantity ? replicasWithin(demand, demand.hard.quantity.nanos) : Infinity;
}

function claimsOf(object: KubernetesObject): readonly ClaimSpec[] {
  if (object.type === 'claim') return [object.spec];
  return object.type === 'workload' ? object.claims : [];
}

function replicasOf(
  workload: Workload,
  admission: Admission | undefined,
  policy: Policy,
  autoscaler?: Autoscaler,
): number | undefined {
  if (workload.shape === 'daemon') return admission && eligibleNodeCount(admission, policy.cluster.nodes);
  return autoscaler && !workload.replicas.written ? autoscaler.min.value : workload.replicas.value;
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

/** How many pods a rolling update may add, and how many it may take down first. */
export function rolloutOf({ object, replicas }: Prediction): { surge: number; unavailable: number } | undefined {
  if (object.type !== 'workload' || !object.rollingUpdate || !replicas) return undefined;
  const resolve = (value: PodsOrPercent, round: (pods: number) => number): number =>
    typeof value === 'number' ? value : round((value.percent * replicas) / 100);
  const surge = Math.min(replicas, resolve(object.rollingUpdate.surge, Math.ceil));
  const unavailable = resolve(object.rollingUpdate.unavailable, object.shape === 'daemon' ? Math.ceil : Math.floor);
  return { surge, unavailable: surge === 0 && unavailable === 0 ? 1 : unavailable };
}
