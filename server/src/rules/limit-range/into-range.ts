import type { Subject } from '../../capacity/predictions';
import type { Violation } from '../../kubernetes/admission/limit-range';
import { SIDES, type Side } from '../../kubernetes/objects/amount';
import { childOf } from '../../kubernetes/objects/origin';
import type { Requirements } from '../../kubernetes/objects/pod';
import { spell } from '../../kubernetes/units';
import { storedText } from '../../kubernetes/validation/requirements';
import { set, unsafe, type Fix } from '../fix';
import { heaviestValue } from '../places';
import { greatestLimit, leastRequest } from '../pod/policy-bounds';

/** Fixes that move a value to the nearest one that a LimitRange allows. */
export function moveIntoRange({ prediction: { admission } }: Subject, violation: Violation): Fix[] {
  const { bound, allowed, resource, side, actual } = violation;
  const edge = allowed.quantity?.nanos;
  if (edge === undefined) return [];
  if (violation.subject === 'PersistentVolumeClaim') {
    const origin =
      violation.claim.requests.get(resource)?.origin ?? childOf(violation.claim.origin, 'requests', resource);
    return [unsafe(`Set the ${resource} request to the ${bound}, ${allowed.text}`, set(origin, storedText(allowed)))];
  }
  if (!admission) return [];
  const { pod } = admission;
  const block =
    violation.subject === 'Container'
      ? violation.container.resources
      : (heaviestValue(pod, side, resource)?.block ?? pod.containers.at(-1)?.resources);
  if (!block) return [];
  const own = (of: Side): bigint | undefined => block[of].get(resource)?.quantity?.nanos;
  if (bound !== 'maxLimitRequestRatio') {
    // For a pod's total, one container makes up the difference.
    const nanos = edge - (actual?.nanos ?? 0n) + (own(side) ?? 0n);
    return nanos > 0n ? [setWithPartner(block, side, resource, nanos)] : [];
  }
  const choices = {
    requests: leastRequest(resource, own('limits') || undefined, edge),
    limits: greatestLimit(resource, own('requests'), edge),
  };
  return SIDES.flatMap((of) => (choices[of] ? [setWithPartner(block, of, resource, choices[of])] : []));
}

/** Moves the other side along where the request would otherwise end up above the limit. */
function setWithPartner(block: Requirements, side: Side, resource: string, nanos: bigint): Fix {
  const otherSide = side === 'requests' ? 'limits' : 'requests';
  const other = block[otherSide].get(resource);
  const otherNanos = other?.via === 'limit' ? undefined : other?.quantity?.nanos;
  const crosses = otherNanos !== undefined && (side === 'requests' ? nanos > otherNanos : nanos < otherNanos);
  const sides = crosses ? SIDES : [side];
  const text = spell(resource, nanos);
  const title = `Set the ${resource} ${sides.map((one) => one.slice(0, -1)).join(' and ')} to ${text}`;
  return unsafe(title, ...sides.map((one) => set(childOf(block.origin, one, resource), text)));
}
