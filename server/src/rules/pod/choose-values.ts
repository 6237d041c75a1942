// Chooses the requests and limits that a container lacks, from starting values, measured use and policy.
import type { Subject } from '../../capacity/predictions';
import { joinWords, nameValue, resourceNoun } from '../../kubernetes/formatting';
import { raiseLimitAboveHeaps } from '../../kubernetes/heaps/heap';
import { isUnreadable, SIDES, type Side } from '../../kubernetes/objects/amount';
import { childOrigin } from '../../kubernetes/objects/origin';
import { getDistinctContainers, isWritten, type Container } from '../../kubernetes/objects/pod';
import { COMPUTE, isCompute, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { largest, smallest, tryParseQuantity } from '../../kubernetes/quantity';
import { addPercent, NOT_MEASURED } from '../../usage/recommendation';
import { roundUp, toFixText, roundDownForFix } from '../../kubernetes/round-values';
import { setGuessed, setMeasured, unsafeFix, type Edit, type Fix, type FixContext, type StartingValues } from '../fix';
import { computeHeapRequest, getRequestAndLimit, type ResourceSide } from '../usage/resize';
import * as bounds from './policy-bounds';

/** A container that lacks values, with all that their choice depends on. */
interface ValueRequest extends FixContext {
  readonly subject: Subject;
  readonly container: Container;
}

/** A value for each side: the request and the limit. */
type SideValues = Partial<Record<Side, bigint>>;

interface Choice extends ResourceSide {
  readonly text: string;
  readonly edit: Edit;
}

/** Lists the compute resources for which neither the container nor its pod has a value, after defaults. */
export function listMissing({ prediction }: Subject, container: Container, side: Side): ComputeResource[] {
  const podLevel = prediction.admission?.pod.resources?.[side];
  return COMPUTE.filter((resource) => !container.resources[side].has(resource) && !podLevel?.has(resource));
}

/** Returns the containers in a workload's own pod template, after defaults. Returns none if those are unknown. */
export function listCheckedContainers({ prediction: { podSet, admission, policy } }: Subject): readonly Container[] {
  return podSet?.spec && admission && !policy.limitRangesUnknown ? admission.pod.containers.filter(isWritten) : [];
}

export function getStartingValue(starting: StartingValues, { side, resource }: ResourceSide): bigint {
  return tryParseQuantity(starting[`${resource}${side === 'requests' ? 'Request' : 'Limit'}`])?.nanos ?? 0n;
}

export function addMissingRequests(subject: Subject, container: Container, context: FixContext): Fix[] {
  const request = { ...context, subject, container };
  const injected = COMPUTE.filter((resource) => container.resources.requests.get(resource)?.via === 'limit-range');
  const missing = listMissing(subject, container, 'requests');
  const needs = [...missing, ...injected].map((resource): ResourceSide => ({ side: 'requests', resource }));
  const action = missing.length > 0 ? 'Add missing requests' : 'Add missing limits';
  return listAlternatives(request, needs).map((choices) => buildFix(action, container, choices));
}

export function addLimit(request: ValueRequest, resource: ComputeResource): Fix[] {
  return listAlternatives(request, [{ side: 'limits', resource }]).map((choices) => ({
    ...buildFix(
      choices.length > 1 ? 'Add missing values' : `Add a ${nameValue(resource, 'limits')}`,
      request.container,
      choices,
    ),
    explicitOnly: resource === 'memory',
  }));
}

/** Returns the values from measured use, and then starting values in case other environments share the file. */
function listAlternatives(request: ValueRequest, wanted: readonly ResourceSide[]): Choice[][] {
  const choices = chooseValues(request, wanted);
  if (!choices.some(isFromMeasurement)) return [choices];
  return [choices, chooseValues({ ...request, measured: NOT_MEASURED }, wanted)];
}

/** Chooses the wanted values, and every other value that a quota or a LimitRange requires of the container. */
export function chooseValues(request: ValueRequest, wanted: readonly ResourceSide[]): Choice[] {
  const { subject, container } = request;
  const required = listRequiredValues(subject, container);
  const needs = [...wanted, ...required];
  const choices = COMPUTE.flatMap((resource) => {
    const sides = SIDES.filter((side) => needs.some((need) => need.side === side && need.resource === resource));
    // If the request or the limit cannot be read, no value for the other is sure to be valid.
    const hasUnreadableValue = SIDES.some((side) => isUnreadable(container.resources[side].get(resource)));
    return sides.length > 0 && !hasUnreadableValue ? chooseForResource(request, resource, sides) : [];
  });
  // A value that one environment's quota or LimitRange requires may not suit another environment.
  const applyPolicy = (edit: Edit): Edit => ({ ...edit, policy: { ...edit.policy, isPerEnvironment: true } });
  return choices
    .map((choice) => (required.length > 0 ? { ...choice, edit: applyPolicy(choice.edit) } : choice))
    .sort((left, right) => SIDES.indexOf(left.side) - SIDES.indexOf(right.side));
}

function isFromMeasurement({ edit }: Choice): boolean {
  return edit.valueSource === 'measurement';
}

function buildFix(action: string, { name }: Container, choices: readonly Choice[]): Fix {
  const isMixed = new Set(choices.map(({ side }) => side)).size > 1;
  const isAllMeasured = choices.length > 0 && choices.every(isFromMeasurement);
  const values = choices.map((choice) => {
    const note = isFromMeasurement(choice) && !isAllMeasured ? ' (measured)' : '';
    return `${resourceNoun(choice.resource)}${isMixed ? ` ${choice.side.slice(0, -1)}` : ''} ${choice.text}${note}`;
  });
  const title = `${action} to ${name}: ${joinWords(values)}${isAllMeasured ? ', from measured usage' : ''}`;
  return unsafeFix(title, ...choices.map(({ edit }) => edit));
}

/** Lists the absent values for which a quota or a LimitRange rejects the pod. */
function listRequiredValues({ prediction: { admission } }: Subject, container: Container): ResourceSide[] {
  const byRanges = (admission?.violations ?? []).flatMap((violation): ResourceSide[] => {
    const { actual, bound, resource } = violation;
    const appliesHere = violation.subject !== 'Container' || violation.container === container;
    if (actual || !appliesHere || !isCompute(resource)) return [];
    const sides = bound === 'maxLimitRequestRatio' ? SIDES : [violation.side];
    return sides.filter((side) => !container.resources[side].has(resource)).map((side) => ({ side, resource }));
  });
  return [...byRanges, ...(admission?.missingValues.filter((missing) => missing.container === container) ?? [])];
}

/** Chooses a resource's limit and then its request. Each starts at a preferred value, and is moved within policy. */
function chooseForResource(valueRequest: ValueRequest, resource: ComputeResource, sides: readonly Side[]): Choice[] {
  const { subject, container, starting, quotaTotals } = valueRequest;
  const { min, max, ratio: containerRatio } = bounds.getRangeBounds(subject, 'Container', resource);
  const podRatio = bounds.getRangeBounds(subject, 'Pod', resource).ratio;
  const ratio = containerRatio === undefined ? podRatio : smallest(containerRatio, podRatio);
  const getFloor = (side: Side): bigint => largest(bounds.computeShortfall(subject, container, side, resource), min);
  const { admission } = subject.prediction;
  const containers = admission ? getDistinctContainers(admission.pod) : [];
  const getShareOfRoom = (side: Side): bigint | undefined => {
    const lackingCount = containers.filter(({ resources }) => !resources[side].has(resource)).length;
    const room = bounds.computeRoomPerPod(subject, quotaTotals, side, resource);
    return room && roundDownForFix(resource, room / BigInt(Math.max(1, lackingCount)));
  };
  const getCurrent = (side: Side): bigint | undefined => container.resources[side].get(resource)?.quantity?.nanos;
  const recommended = getRecommendedValues(valueRequest, resource);
  const getUsual = (side: Side): bigint => getStartingValue(starting, { side, resource });
  const getPreferred = (side: Side): bigint =>
    side === 'limits' ? largest(getUsual(side), recommended.limits) : (recommended.requests ?? getUsual(side));

  let [request, limit] = [getCurrent('requests'), getCurrent('limits')];
  if (sides.includes('limits')) {
    // Kubernetes copies a limit to a missing request, so the limit must also fit the room for requests.
    const asRequest = request === undefined && !sides.includes('requests') ? getShareOfRoom('requests') : undefined;
    const byRatio = bounds.computeMaxLimit(resource, request, ratio);
    const ceiling = smallest(getPreferred('limits'), max, getShareOfRoom('limits'), asRequest, byRatio);
    limit = largest(ceiling, getFloor('limits'), request ?? getFloor('requests'));
    if (resource === 'memory') limit = raiseLimitAboveHeaps(container, limit);
  }
  if (sides.includes('requests')) {
    const ceiling = smallest(getPreferred('requests'), limit, max, getShareOfRoom('requests'));
    request ??= largest(ceiling, getFloor('requests'), bounds.computeMinRequest(resource, limit, ratio));
  }
  const chosen = { requests: request, limits: limit };
  return sides.map((side) => {
    const text = toFixText(resource, chosen[side] ?? 0n);
    const origin = childOrigin(container.resources.origin, side, resource);
    const isMeasured = side === 'limits' ? getPreferred(side) > getUsual(side) : recommended.requests !== undefined;
    return { side, resource, text, edit: isMeasured ? setMeasured(origin, text) : setGuessed(origin, text) };
  });
}

/** Returns measured values for a container that lacks them. Data too sparse for a request still bounds the limit. */
function getRecommendedValues({ container, measured }: ValueRequest, resource: ComputeResource): SideValues {
  const measurement = measured.get(container.name);
  if (!measurement?.[resource]) return {};
  const { request, used = 0n, limit } = measurement[resource];
  const limits = limit ?? roundUp(resource, addPercent(used, measurement.margins.memoryMargin));
  const floor =
    resource === 'memory' ? computeHeapRequest(container, getRequestAndLimit(container, resource)?.limit) : 0n;
  return { requests: request && largest(request, floor), limits };
}
