// Moves a container's values towards what is advised, as far as its heap, its class and policy allow.
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import type { Violation } from '../../kubernetes/admission/limit-range';
import { heapsOf, limitFor } from '../../kubernetes/heaps/heap';
import { isUnreadable, SIDES, type Side } from '../../kubernetes/objects/amount';
import { isLasting, titleOf } from '../../kubernetes/objects/objects';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { mostPodsOf, podsCreated, predictWith, rolloutOf, type Prediction } from '../../kubernetes/predict';
import { divideUp, largest, smallest, UNIT } from '../../kubernetes/quantity';
import { totalAllocatable } from '../../kubernetes/scheduling/node-set';
import { placementOf } from '../../kubernetes/scheduling/placement';
import { withResized } from '../../kubernetes/vertical-scaling';
import type { Advice, MeasuredContainer } from '../../usage/advice';
import { roundedUp, roundValuesBetween } from '../../usage/round-values';
import type { Room } from '../fix';
import { boundsOf } from '../pod/policy-bounds';
import { overrunsOf, type Overrun } from '../quota/overruns';

export interface Wanted {
  readonly resource: ComputeResource;
  readonly side: Side;
}

export const EVERY_VALUE: readonly Wanted[] = COMPUTE.flatMap((resource) => SIDES.map((side) => ({ resource, side })));

/** A request of 0 stands for none. */
export interface Size {
  readonly request: bigint;
  readonly limit: bigint | undefined;
}

export interface Change {
  readonly resource: ComputeResource;
  readonly from: Size;
  readonly to: Size;
}

export interface Resizing {
  /** The workload that runs the pods. */
  readonly subject: Subject;
  /** Of the workload with the new values. */
  readonly prediction: Prediction;
  readonly changes: readonly Change[];
  /** What kept a value from going all the way, such as "ResourceQuota team" or "its heap". */
  readonly heldBy: readonly string[];
}

/** One value's way to its target. */
interface Move {
  readonly from: bigint;
  readonly to: bigint;
  readonly sizeAt: (nanos: bigint) => Size;
  readonly heldBy?: string | undefined;
  /** Every value on the way must be a multiple of this amount. */
  readonly step?: bigint;
}

export function resize(
  holder: Subject,
  container: Container,
  measured: MeasuredContainer,
  wanted: readonly Wanted[],
  room?: Room,
): Resizing {
  const subject = measured.runBy ?? holder;
  let { prediction } = subject;
  const sizes = new Map<ComputeResource, Size>();
  const heldBy = new Set<string>();
  for (const { resource, side } of wanted) {
    const [advice, size] = [measured[resource], sizes.get(resource) ?? sizeOf(container, resource)];
    const advised = advice && size && moveOf(subject, container, advice, size, side);
    if (!advised) continue;
    const move = hasWholeCores(subject, container, resource) ? roundToWholeCores(advised) : advised;
    if (move.heldBy) heldBy.add(move.heldBy);
    for (const nanos of stopsOf(subject, resource, move)) {
      const after = predictAt(prediction, container, resource, move.sizeAt(nanos));
      const obstacle = obstacleTo(subject, after, room);
      if (obstacle) heldBy.add(obstacle);
      else {
        prediction = after;
        sizes.set(resource, move.sizeAt(nanos));
        break;
      }
    }
  }
  const changes = [...sizes].map(([resource, to]) => ({ resource, from: sizeOf(container, resource) ?? to, to }));
  return { subject, prediction, changes, heldBy: [...heldBy] };
}

/** After defaults. Undefined where it cannot be read. */
export function sizeOf({ resources }: Container, resource: ComputeResource): Size | undefined {
  const [request, limit] = SIDES.map((side) => resources[side].get(resource));
  if (resources.open || isUnreadable(request) || isUnreadable(limit)) return undefined;
  return { request: request?.quantity?.nanos ?? 0n, limit: limit?.quantity?.nanos || undefined };
}

function isGuaranteedByContainers({ prediction: { admission } }: Subject): boolean {
  return admission?.qos.class === 'Guaranteed' && !admission.pod.resources;
}

/** The static CPU manager gives exclusive cores only to a container that requests whole cores in a Guaranteed pod. */
export function hasWholeCores(subject: Subject, container: Container, resource: ComputeResource): boolean {
  const request = sizeOf(container, resource)?.request ?? 0n;
  return resource === 'cpu' && request > 0n && request % UNIT === 0n && isGuaranteedByContainers(subject);
}

function roundToWholeCores(move: Move): Move {
  return { ...move, to: divideUp(move.to, UNIT) * UNIT, step: UNIT };
}

function moveOf(subject: Subject, container: Container, advice: Advice, size: Size, side: Side): Move | undefined {
  const { request, limit } = size;
  const pod = subject.prediction.admission?.pod;
  const isGuaranteed = isGuaranteedByContainers(subject);
  // Who writes one number for both sides of memory means them to be equal.
  const isTied = request === limit && (isGuaranteed || (advice.resource === 'memory' && advice.request !== undefined));
  if (isTied && advice.request === undefined) return undefined;
  const both = (nanos: bigint): Size => ({ request: nanos, limit: nanos });
  if (side === 'limits') {
    const least = advice.resource === 'cpu' ? advice.safeLimit : advice.limit;
    if (limit === undefined || advice.limit === undefined || limit >= (least ?? 0n)) return undefined;
    const sizeAt = isTied ? both : (nanos: bigint): Size => ({ request, limit: nanos });
    return aboveHeaps(container, advice, size, { from: limit, to: advice.limit, sizeAt }, true);
  }
  // A container without a request shares in its pod's.
  if (advice.request === undefined || (request === 0n && pod?.resources)) return undefined;
  const sizeAt = isTied ? both : (nanos: bigint): Size => ({ request: nanos, limit: limit && largest(limit, nanos) });
  // A limit must cover the peak.
  const covering = isTied ? largest(advice.request, advice.limit) : advice.request;
  const isTooHigh = advice.request <= request || (advice.bound === 'most' && request > 0n);
  const to = largest(smallest(covering, isTooHigh ? request : undefined), advice.bound === 'least' ? request : 0n);
  const move = aboveHeaps(container, advice, size, { from: request, to, sizeAt }, isTied);
  return isTied && move.to < request && advice.limitHeldBy
    ? { ...move, to: request, heldBy: advice.limitHeldBy }
    : move;
}

/** A runtime may fill its heap at any time, whatever it has used so far. */
function aboveHeaps(container: Container, advice: Advice, { limit }: Size, move: Move, isLimit: boolean): Move {
  const { from, to } = move;
  if (advice.resource !== 'memory') return move;
  if (advice.heapSetter && to < from) return { ...move, to: from, heldBy: `a heap in ${advice.heapSetter}` };
  // A heap that is a percentage would shrink with its limit.
  const limits = heapsOf(container, limit).map((heap) =>
    heap.setting.option.sets === 'percentage' ? from : limitFor(heap),
  );
  const floor = smallest(
    isLimit ? largest(0n, ...limits) : requestAboveHeaps(container, limit),
    to <= from ? from : undefined,
  );
  return floor > to ? { ...move, to: floor, heldBy: 'its heap' } : move;
}

/** 0 where it has no heap. */
export function requestAboveHeaps(container: Container, limit: bigint | undefined): bigint {
  return smallest(largest(0n, ...heapsOf(container, limit).map(({ nanos }) => roundedUp('memory', nanos))), limit);
}

/** The values to try: the target, and then ever nearer to the present one. */
function stopsOf(subject: Subject, resource: ComputeResource, { from, to, step = 1n }: Move): bigint[] {
  const [low, high] = [smallest(from, to), largest(from, to)];
  const { min = low, max = high } = boundsOf(subject, 'Container', resource);
  const between = [...roundValuesBetween(resource, low, high), min, max].filter(
    (one) => low < one && one < high && one % step === 0n,
  );
  return from === to ? [] : [to, ...between.sort((left, right) => Number(to < from ? left - right : right - left))];
}

function predictAt(prediction: Prediction, { name }: Container, resource: ComputeResource, size: Size): Prediction {
  const pod = prediction.admission?.pod;
  const container = pod?.containers.find((one) => one.name === name);
  return pod && container ? predictWith(prediction, withResized(pod, resource, [{ container, ...size }])) : prediction;
}

/** How much less of a resource each pod requests afterwards. */
export function savedBy({ prediction }: Subject, resizing: Resizing, resource: string): bigint {
  const [before = 0n, after = 0n] = [prediction, resizing.prediction].map(
    ({ admission }) => admission?.requests.get(resource)?.nanos,
  );
  return before - after;
}

/** Such as "LimitRange limits". Without `room`, quotas and nodes are not asked. */
function obstacleTo(subject: Subject, after: Prediction, room: Room | undefined): string | undefined {
  const [was, is] = [subject.prediction.admission, after.admission];
  if (!was || !is) return undefined;
  return inAdmission(was, is) ?? (room && (inQuotas(subject, after, room) ?? onNodes(subject.prediction, after, room)));
}

function inAdmission(before: Admission, after: Admission): string | undefined {
  const keyOf = (one: Violation): string =>
    [one.range.name, one.subject === 'Container' && one.container.name, one.bound, one.resource].join('\0');
  const isOld = (one: Violation): boolean =>
    before.violations.some((old) => keyOf(old) === keyOf(one) && old.distance >= one.distance);
  const violation = after.violations.find((one) => !isOld(one));
  const faultsOf = ({ problems, injectedProblems }: Admission): number => problems.length + injectedProblems.length;
  if (violation) return titleOf(violation.range);
  return faultsOf(after) > faultsOf(before) ? "the pod's own resources" : undefined;
}

/** A rollout that can finish, and an autoscaler that can reach its maximum, still can. */
function inQuotas(subject: Subject, after: Prediction, { quotaTotals }: Room): string | undefined {
  const { prediction } = subject;
  const resized = { ...subject, prediction: { ...after, podSet: prediction.podSet } };
  const replicas = Math.max(1, prediction.leastReplicas);
  for (const pods of [replicas, replicas + (rolloutOf(prediction)?.needed ?? 0), mostPodsOf(prediction) ?? replicas]) {
    const before = overrunsOf(subject, quotaTotals, pods, 'all');
    const isOld = ({ demand: { quota, key }, needed }: Overrun): boolean =>
      before.some(
        (old) => old.demand.quota === quota && old.demand.key === key && (pods > replicas || old.needed >= needed),
      );
    const overrun = overrunsOf(resized, quotaTotals, pods, 'all').find((one) => !isOld(one));
    if (overrun) return titleOf(overrun.demand.quota);
  }
  return undefined;
}

function onNodes(before: Prediction, after: Prediction, { nodes, nodeTotals }: Room): string | undefined {
  const [was, is] = [before, after].map((one) => placementOf(one, nodes));
  const overfills = (resource: string): boolean => {
    const [old = 0n, now = 0n] = [before, after].map(({ admission }) => admission?.requests.get(resource)?.nanos);
    const total = nodeTotals.all.total(resource).nanos + (now - old) * BigInt(podsCreated(after));
    return now > old && total > (totalAllocatable(nodes.groups, resource) ?? total);
  };
  const isBlocked = was && is && (is.fitting < was.fitting || (isLasting(after.object) && COMPUTE.some(overfills)));
  return isBlocked ? 'the nodes' : undefined;
}
