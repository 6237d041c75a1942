// Moves a container's values towards their recommendation, as far as its heap, its QoS class and policy allow.
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import type { Violation } from '../../kubernetes/admission/limit-range';
import { computeHeaps, suggestLimitForHeap } from '../../kubernetes/heaps/heap';
import { isUnreadable, SIDES, type Side } from '../../kubernetes/objects/amount';
import { formatTitle, isLongRunning } from '../../kubernetes/objects/objects';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import {
  computeRolloutSurge,
  countCreatedPods,
  getMaxPods,
  predictWith,
  type Prediction,
} from '../../kubernetes/predict';
import { divideUp, largest, smallest, UNIT } from '../../kubernetes/quantity';
import { sumAllocatable } from '../../kubernetes/scheduling/node-set';
import { computeNodeFit } from '../../kubernetes/scheduling/placement';
import { withResized } from '../../kubernetes/vertical-scaling';
import type { MeasuredContainer, Recommendation } from '../../usage/recommendation';
import { listRoundValuesBetween, roundUp } from '../../kubernetes/round-values';
import type { CapacityInUse } from '../fix';
import { getRangeBounds } from '../pod/policy-bounds';
import { findOverruns, type Overrun } from '../quota/overruns';

/** The request or the limit of one resource. */
export interface ResourceSide {
  readonly resource: ComputeResource;
  readonly side: Side;
}

export const EVERY_VALUE: readonly ResourceSide[] = COMPUTE.flatMap((resource) =>
  SIDES.map((side) => ({ resource, side })),
);

/** A request of 0 means that there is no request. */
export interface RequestAndLimit {
  readonly request: bigint;
  readonly limit: bigint | undefined;
}

export interface ValueChange {
  readonly resource: ComputeResource;
  readonly from: RequestAndLimit;
  readonly to: RequestAndLimit;
}

export interface ContainerResize {
  /** The workload that runs the pods. */
  readonly subject: Subject;
  /** The prediction for the workload with the new values. */
  readonly prediction: Prediction;
  readonly changes: readonly ValueChange[];
  /** What kept a value from reaching its recommendation, such as "ResourceQuota team" or "the heap size". */
  readonly heldBy: readonly string[];
}

/** The planned change of one value. `sizeAt` gives the request and the limit that go with a value on the way. */
interface Move {
  readonly from: bigint;
  readonly to: bigint;
  readonly sizeAt: (nanos: bigint) => RequestAndLimit;
  readonly heldBy?: string | undefined;
  /** Every value on the way must be a multiple of this amount. */
  readonly step?: bigint;
}

/** For each wanted value, predicts the pod at values towards the recommendation, and keeps the furthest that fits. */
export function resize(
  holder: Subject,
  container: Container,
  measured: MeasuredContainer,
  wanted: readonly ResourceSide[],
  room?: CapacityInUse,
): ContainerResize {
  const subject = measured.runBy ?? holder;
  let { prediction } = subject;
  const sizes = new Map<ComputeResource, RequestAndLimit>();
  const heldBy = new Set<string>();
  for (const { resource, side } of wanted) {
    const [recommended, size] = [measured[resource], sizes.get(resource) ?? getRequestAndLimit(container, resource)];
    const planMove = side === 'limits' ? planLimitMove : planRequestMove;
    const planned = recommended && size && planMove({ subject, container, recommended, ...size });
    if (!planned) continue;
    const keepsWholeCores = hasWholeCores(subject, container, resource);
    const move = keepsWholeCores ? { ...planned, to: divideUp(planned.to, UNIT) * UNIT, step: UNIT } : planned;
    if (move.heldBy) heldBy.add(move.heldBy);
    for (const nanos of listValuesToTry(subject, resource, move)) {
      const after = predictAt(prediction, container.name, resource, move.sizeAt(nanos));
      const obstacle = findObstacle(subject, after, room);
      if (obstacle) heldBy.add(obstacle);
      else {
        prediction = after;
        sizes.set(resource, move.sizeAt(nanos));
        break;
      }
    }
  }
  const changes = [...sizes].map(([resource, to]) => ({
    resource,
    from: getRequestAndLimit(container, resource) ?? to,
    to,
  }));
  return { subject, prediction, changes, heldBy: [...heldBy] };
}

/** Returns a container's request and limit after defaults, or undefined if either cannot be read. */
export function getRequestAndLimit({ resources }: Container, resource: ComputeResource): RequestAndLimit | undefined {
  const [request, limit] = SIDES.map((side) => resources[side].get(resource));
  if (resources.partlyUnknown || isUnreadable(request) || isUnreadable(limit)) return undefined;
  return { request: request?.quantity?.nanos ?? 0n, limit: limit?.quantity?.nanos || undefined };
}

function isGuaranteedByContainers({ prediction: { admission } }: Subject): boolean {
  return admission?.qos.class === 'Guaranteed' && !admission.pod.resources;
}

/** The static CPU manager gives exclusive cores only to a container that requests whole cores in a Guaranteed pod. */
export function hasWholeCores(subject: Subject, container: Container, resource: ComputeResource): boolean {
  const request = getRequestAndLimit(container, resource)?.request ?? 0n;
  return resource === 'cpu' && request > 0n && request % UNIT === 0n && isGuaranteedByContainers(subject);
}

/** One resource of a container, with its present values. */
interface ResourceToResize extends RequestAndLimit {
  readonly subject: Subject;
  readonly container: Container;
  readonly recommended: Recommendation;
}

/** An equal request and limit move together in a Guaranteed pod, and for memory, where equality is deliberate. */
function isTied({ subject, recommended, request, limit }: ResourceToResize): boolean {
  const isMeasuredMemory = recommended.resource === 'memory' && recommended.request !== undefined;
  return request === limit && (isMeasuredMemory || isGuaranteedByContainers(subject));
}

function planLimitMove(current: ResourceToResize): Move | undefined {
  const { recommended, request, limit } = current;
  if (isTied(current) && recommended.request === undefined) return undefined;
  const least = recommended.resource === 'cpu' ? recommended.safeLimit : recommended.limit;
  if (limit === undefined || recommended.limit === undefined || limit >= (least ?? 0n)) return undefined;
  const sizeAt: Move['sizeAt'] = (nanos) => ({ request: isTied(current) ? nanos : request, limit: nanos });
  return keepAboveHeaps(current, { from: limit, to: recommended.limit, sizeAt }, true);
}

function planRequestMove(current: ResourceToResize): Move | undefined {
  const { subject, recommended, request, limit } = current;
  const { request: wanted, bound, limitHeldBy } = recommended;
  // A container without a request shares the pod-level request, if there is one.
  if (wanted === undefined || (request === 0n && subject.prediction.admission?.pod.resources)) return undefined;
  const tied = isTied(current);
  const sizeAt: Move['sizeAt'] = (nanos) => ({ request: nanos, limit: tied ? nanos : limit && largest(limit, nanos) });
  // A request that moves with its limit must cover the recommended limit too.
  const covering = tied ? largest(wanted, recommended.limit) : wanted;
  const isTooHigh = wanted <= request || (bound === 'most' && request > 0n);
  // A request that is too high may only fall, and a recommendation that is just a lower bound never lowers it.
  const to = largest(smallest(covering, isTooHigh ? request : undefined), bound === 'least' ? request : 0n);
  const move = keepAboveHeaps(current, { from: request, to, sizeAt }, tied);
  return tied && move.to < request && limitHeldBy ? { ...move, to: request, heldBy: limitHeldBy } : move;
}

/** Keeps memory above the runtime's heap, which may fill at any time, whatever was measured so far. */
function keepAboveHeaps({ container, recommended, limit }: ResourceToResize, move: Move, isLimit: boolean): Move {
  const { from, to } = move;
  if (recommended.resource !== 'memory') return move;
  if (recommended.heapSetter && to < from)
    return { ...move, to: from, heldBy: `the heap size in ${recommended.heapSetter}` };
  // A heap that is a percentage of the limit would shrink with it, so that limit stays.
  const limits = computeHeaps(container, limit).map((heap) =>
    heap.setting.option.sets === 'percentage' ? from : suggestLimitForHeap(heap),
  );
  const needed = isLimit ? largest(0n, ...limits) : computeHeapRequest(container, limit);
  const floor = to <= from ? smallest(needed, from) : needed;
  return floor > to ? { ...move, to: floor, heldBy: 'the heap size' } : move;
}

/** Returns the memory request that covers a container's largest heap, or 0 if it has no heap. */
export function computeHeapRequest(container: Container, limit: bigint | undefined): bigint {
  return smallest(largest(0n, ...computeHeaps(container, limit).map(({ nanos }) => roundUp('memory', nanos))), limit);
}

/** Lists the values to try: the target first, and then round values ever nearer to the present one. */
function listValuesToTry(subject: Subject, resource: ComputeResource, { from, to, step = 1n }: Move): bigint[] {
  const [low, high] = [smallest(from, to), largest(from, to)];
  const { min = low, max = high } = getRangeBounds(subject, 'Container', resource);
  const between = [...listRoundValuesBetween(resource, low, high), min, max].filter(
    (nanos) => low < nanos && nanos < high && nanos % step === 0n,
  );
  return from === to ? [] : [to, ...between.sort((left, right) => Number(to < from ? left - right : right - left))];
}

function predictAt(prediction: Prediction, name: string, resource: string, size: RequestAndLimit): Prediction {
  const pod = prediction.admission?.pod;
  const container = pod?.containers.find((candidate) => candidate.name === name);
  return pod && container ? predictWith(prediction, withResized(pod, resource, [{ container, ...size }])) : prediction;
}

/** Returns how much less of a resource each pod requests after a resize. */
export function computeSaving({ prediction }: Subject, resizing: ContainerResize, resource: string): bigint {
  const [before = 0n, after = 0n] = [prediction, resizing.prediction].map(
    ({ admission }) => admission?.requests.get(resource)?.nanos,
  );
  return before - after;
}

/** Names what a resize would newly violate, such as "LimitRange limits". Quotas and nodes count only with `room`. */
function findObstacle(subject: Subject, after: Prediction, room: CapacityInUse | undefined): string | undefined {
  if (!subject.prediction.admission || !after.admission) return undefined;
  const inAdmission = findAdmissionObstacle(subject.prediction.admission, after.admission);
  if (inAdmission !== undefined || !room) return inAdmission;
  return (
    findQuotaObstacle(subject, after, room) ?? (crowdsNodes(subject.prediction, after, room) ? 'the nodes' : undefined)
  );
}

function findAdmissionObstacle(before: Admission, after: Admission): string | undefined {
  const getKey = (found: Violation): string =>
    [found.range.name, found.subject === 'Container' && found.container.name, found.bound, found.resource].join('\0');
  const isNewOrWorse = (found: Violation): boolean =>
    !before.violations.some((old) => getKey(old) === getKey(found) && old.distance >= found.distance);
  const violation = after.violations.find(isNewOrWorse);
  const count = ({ problems, injectedProblems }: Admission): number => problems.length + injectedProblems.length;
  if (violation) return formatTitle(violation.range);
  return count(after) > count(before) ? 'the pod-level resources' : undefined;
}

/** Checks the present pods, a rolling update and the autoscaler's maximum. Each that fits today must still fit. */
function findQuotaObstacle(subject: Subject, after: Prediction, { quotaTotals }: CapacityInUse): string | undefined {
  const { prediction } = subject;
  const resized = { ...subject, prediction: { ...after, podSet: prediction.podSet } };
  const replicas = Math.max(1, prediction.minReplicas);
  for (const pods of [
    replicas,
    replicas + (computeRolloutSurge(prediction)?.needed ?? 0),
    getMaxPods(prediction) ?? replicas,
  ]) {
    const before = findOverruns(subject, quotaTotals, pods, 'all');
    // An overrun that exists today is tolerated, but for the present pods only if it has not grown.
    const isOld = ({ demand: { quota, key }, needed }: Overrun): boolean =>
      before.some(
        (old) => old.demand.quota === quota && old.demand.key === key && (pods > replicas || old.needed >= needed),
      );
    const overrun = findOverruns(resized, quotaTotals, pods, 'all').find((candidate) => !isOld(candidate));
    if (overrun) return formatTitle(overrun.demand.quota);
  }
  return undefined;
}

/** Whether fewer pods fit after the resize, or its higher requests take the cluster's total above the allocatable. */
function crowdsNodes(before: Prediction, after: Prediction, { nodes, nodeTotals }: CapacityInUse): boolean {
  const [oldFit, newFit] = [before, after].map((prediction) => computeNodeFit(prediction, nodes)?.fitting);
  if (oldFit === undefined || newFit === undefined) return false;
  const overfills = (resource: string): boolean => {
    const [old = 0n, now = 0n] = [before, after].map(({ admission }) => admission?.requests.get(resource)?.nanos);
    const total = nodeTotals.all.total(resource).nanos + (now - old) * BigInt(countCreatedPods(after));
    return now > old && total > (sumAllocatable(nodes.groups, resource) ?? total);
  };
  return newFit < oldFit || (isLongRunning(after.object) && COMPUTE.some(overfills));
}
