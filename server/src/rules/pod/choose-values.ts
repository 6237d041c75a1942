import type { Subject } from '../../capacity/predictions';
import { limitAboveHeaps } from '../../kubernetes/heaps/heap';
import { isUnreadable, SIDES, type Side } from '../../kubernetes/objects/amount';
import { childOf } from '../../kubernetes/objects/origin';
import { distinctContainersOf, isWritten, type Container } from '../../kubernetes/objects/pod';
import { COMPUTE, isCompute, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { largest, quantityOf, smallest } from '../../kubernetes/quantity';
import { listed, spell } from '../../kubernetes/units';
import { NOT_MEASURED, type Measured } from '../../usage/advice';
import { plusPercent } from '../../usage/margins';
import { roundedUp } from '../../usage/round-values';
import { guess, setMeasured, unsafe, type Edit, type Fix, type FixContext, type StartingValues } from '../fix';
import { requestAboveHeaps, sizeOf } from '../usage/resize';
import { boundsOf, greatestLimit, leastRequest, roomPerPod, roundedDown, shortOfPodMinimum } from './policy-bounds';

export interface Need {
  readonly side: Side;
  readonly resource: ComputeResource;
}

interface Choice extends Need {
  readonly text: string;
  readonly edit: Edit;
}

/** The compute resources for which neither the container nor its pod has a value, after defaults. */
export function lacking({ prediction }: Subject, container: Container, side: Side): ComputeResource[] {
  const podLevel = prediction.admission?.pod.resources?.[side];
  return COMPUTE.filter((resource) => !container.resources[side].has(resource) && !podLevel?.has(resource));
}

/** The stored containers of a workload that holds its own pod template, where it can be known what they lack. Not a tool's. */
export function judgedContainers({ prediction: { podSet, admission, policy } }: Subject): readonly Container[] {
  return podSet?.spec && admission && !policy.rangesUnknown ? admission.pod.containers.filter(isWritten) : [];
}

export function startingValue(starting: StartingValues, { side, resource }: Need): bigint {
  return quantityOf(starting[`${resource}${side === 'requests' ? 'Request' : 'Limit'}`])?.nanos ?? 0n;
}

export function addMissingRequests(subject: Subject, container: Container, context: FixContext): Fix[] {
  const injected = COMPUTE.filter((resource) => container.resources.requests.get(resource)?.via === 'limit-range');
  const missing = lacking(subject, container, 'requests');
  const needs = [...missing, ...injected].map((resource): Need => ({ side: 'requests', resource }));
  const action = missing.length > 0 ? 'Add missing requests' : 'Add missing limits';
  return waysToSupply(subject, container, needs, context).map((choices) => fixWith(action, container, choices));
}

export function addLimit(
  subject: Subject,
  container: Container,
  resource: ComputeResource,
  context: FixContext,
): Fix[] {
  return waysToSupply(subject, container, [{ side: 'limits', resource }], context).map((choices) => ({
    ...fixWith(choices.length > 1 ? 'Add missing values' : `Add a ${resource} limit`, container, choices),
    onRequest: resource === 'memory',
  }));
}

/** Measured values suit one environment. For a file that others share, starting values come second. */
function waysToSupply(
  subject: Subject,
  container: Container,
  wanted: readonly Need[],
  context: FixContext,
): Choice[][] {
  const choices = supply(subject, container, wanted, context);
  const isMeasured = choices.some(isFromMeasurement);
  return isMeasured ? [choices, supply(subject, container, wanted, { ...context, measured: NOT_MEASURED })] : [choices];
}

/** Chooses the wanted values, and with them all that policy requires of the container. */
export function supply(subject: Subject, container: Container, wanted: readonly Need[], context: FixContext): Choice[] {
  const required = requiredOf(subject, container);
  const needs = [...wanted, ...required];
  const choices = COMPUTE.flatMap((resource) => {
    const sides = SIDES.filter((side) => needs.some((need) => need.side === side && need.resource === resource));
    // No value is sure to suit a partner that cannot be read.
    const isBlind = SIDES.some((side) => isUnreadable(container.resources[side].get(resource)));
    return sides.length > 0 && !isBlind ? choose(subject, container, resource, sides, context) : [];
  });
  // What a quota or a LimitRange requires in one environment, another environment may not.
  const applyPolicy = (edit: Edit): Edit => ({ ...edit, policy: { ...edit.policy, isPerEnvironment: true } });
  return choices
    .map((choice) => (required.length > 0 ? { ...choice, edit: applyPolicy(choice.edit) } : choice))
    .sort((left, right) => SIDES.indexOf(left.side) - SIDES.indexOf(right.side));
}

function isFromMeasurement({ edit }: Choice): boolean {
  return edit.valueSource === 'measurement';
}

function fixWith(action: string, { name }: Container, choices: readonly Choice[]): Fix {
  const isMixed = new Set(choices.map(({ side }) => side)).size > 1;
  const isAllMeasured = choices.length > 0 && choices.every(isFromMeasurement);
  const values = choices.map((choice) => {
    const note = isFromMeasurement(choice) && !isAllMeasured ? ' (measured)' : '';
    return `${choice.resource}${isMixed ? ` ${choice.side.slice(0, -1)}` : ''} ${choice.text}${note}`;
  });
  return unsafe(
    `${action} to ${name}: ${listed(values)}${isAllMeasured ? ', from measured use' : ''}`,
    ...choices.map(({ edit }) => edit),
  );
}

/** The absent values for which a quota or a LimitRange refuses the pod. */
function requiredOf({ prediction: { admission } }: Subject, container: Container): Need[] {
  const byRanges = (admission?.violations ?? []).flatMap((violation): Need[] => {
    const { actual, bound, resource } = violation;
    const isItsOwn = violation.subject !== 'Container' || violation.container === container;
    if (actual || !isItsOwn || !isCompute(resource)) return [];
    const sides = bound === 'maxLimitRequestRatio' ? SIDES : [violation.side];
    return sides.filter((side) => !container.resources[side].has(resource)).map((side) => ({ side, resource }));
  });
  return [...byRanges, ...(admission?.omissions.filter((omission) => omission.container === container) ?? [])];
}

function choose(
  subject: Subject,
  container: Container,
  resource: ComputeResource,
  sides: readonly Side[],
  { starting, quotaTotals, measured }: FixContext,
): Choice[] {
  const { min, max, ratio: ownRatio } = boundsOf(subject, 'Container', resource);
  const podRatio = boundsOf(subject, 'Pod', resource).ratio;
  const ratio = ownRatio === undefined ? podRatio : smallest(ownRatio, podRatio);
  const floor = (side: Side): bigint => largest(shortOfPodMinimum(subject, container, side, resource), min);
  const { admission } = subject.prediction;
  const containers = admission ? distinctContainersOf(admission.pod) : [];
  const shareOfRoom = (side: Side): bigint | undefined => {
    const sharers = containers.filter(({ resources }) => !resources[side].has(resource)).length;
    const room = roomPerPod(subject, quotaTotals, side, resource);
    return room && roundedDown(resource, room / BigInt(Math.max(1, sharers)));
  };
  const held = (side: Side): bigint | undefined => container.resources[side].get(resource)?.quantity?.nanos;
  const advised = advisedFor(container, resource, measured);
  const usual = (side: Side): bigint => startingValue(starting, { side, resource });
  const start = (side: Side): bigint =>
    side === 'limits' ? largest(usual(side), advised.limits) : (advised.requests ?? usual(side));

  let [request, limit] = [held('requests'), held('limits')];
  if (sides.includes('limits')) {
    // A limit with no request becomes the request too.
    const asRequest = request === undefined && !sides.includes('requests') ? shareOfRoom('requests') : undefined;
    const ceiling = smallest(
      start('limits'),
      max,
      shareOfRoom('limits'),
      asRequest,
      greatestLimit(resource, request, ratio),
    );
    limit = largest(ceiling, floor('limits'), request ?? floor('requests'));
    if (resource === 'memory') limit = limitAboveHeaps(container, limit);
  }
  if (sides.includes('requests')) {
    const ceiling = smallest(start('requests'), limit, max, shareOfRoom('requests'));
    request ??= largest(ceiling, floor('requests'), leastRequest(resource, limit, ratio));
  }
  const chosen = { requests: request, limits: limit };
  return sides.map((side) => {
    const text = spell(resource, chosen[side] ?? 0n);
    const origin = childOf(container.resources.origin, side, resource);
    const isMeasured = side === 'limits' ? start(side) > usual(side) : advised.requests !== undefined;
    return { side, resource, text, edit: isMeasured ? setMeasured(origin, text) : guess(origin, text) };
  });
}

/** For values that are missing. Data that is too little for advice still shows what a limit must not be below. */
export function advisedFor(
  container: Container,
  resource: ComputeResource,
  all: Measured,
): Partial<Record<Side, bigint>> {
  const measured = all.get(container.name);
  const advice = measured?.[resource];
  if (!advice) return {};
  const { request, used = 0n, limit = roundedUp(resource, plusPercent(used, measured.margins.memoryMargin)) } = advice;
  const floor = resource === 'memory' ? requestAboveHeaps(container, sizeOf(container, resource)?.limit) : 0n;
  return { requests: request && largest(request, floor), limits: limit };
}
