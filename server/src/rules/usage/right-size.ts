import type { Subject } from '../../capacity/predictions';
import { childOf } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { displayExactly, listed, nounOf, spell } from '../../kubernetes/units';
import { describeAmount } from '../../usage/words';
import { setMeasured, unsafe, type Edit, type Fix } from '../fix';
import { savedBy, type Change, type Resizing } from './resize';

/** "Right-size app: CPU 2 → 200m, memory 2Gi → 352Mi (saves 3.6 CPU and 3.31Gi)". None where nothing changes. */
export function rightSizeFix(subject: Subject, container: Container, resizing: Resizing): Fix[] {
  const { changes, heldBy } = resizing;
  const notes = [
    describeSaving((resource) => savedBy(subject, resizing, resource) * podsOf(resizing.subject)),
    heldBy.length > 0 && `held by ${listed(heldBy)}`,
  ].filter(Boolean);
  const title = `Right-size ${container.name}: ${changes.flatMap(describeChange).join(', ')}`;
  const edits = changes.flatMap((change) => editsOf(container, change));
  return edits.length > 0 ? [unsafe(notes.length > 0 ? `${title} (${notes.join('; ')})` : title, ...edits)] : [];
}

/** Where the replicas are unknown or none, a saving is that of one pod. */
export function podsOf({ prediction }: Subject): bigint {
  return BigInt(prediction.replicas || 1);
}

/** "saves 3.6 CPU, adds 256Mi". Empty where the requests stay as they are. */
export function describeSaving(savedOf: (resource: ComputeResource) => bigint): string {
  const phrase = (verb: string, sign: bigint): string[] => {
    const amounts = COMPUTE.filter((resource) => savedOf(resource) * sign > 0n).map((resource) =>
      describeAmount(resource, savedOf(resource) * sign),
    );
    return amounts.length > 0 ? [`${verb} ${listed(amounts)}`] : [];
  };
  return [...phrase('saves', 1n), ...phrase('adds', -1n)].join(', ');
}

/** "CPU 2 → 200m" and "CPU limit 2 → 3", for whichever change. */
export function describeChange({ resource, from, to }: Change): string[] {
  const name = nounOf(resource);
  const [request = '', limit = ''] = (['request', 'limit'] as const).map((side) =>
    from[side] === to[side]
      ? ''
      : [from[side], to[side]].map((nanos) => (nanos ? displayExactly(resource, nanos) : 'none')).join(' → '),
  );
  if (request === limit) return [`${name} request and limit ${request}`];
  return [request && `${name} ${request}`, limit && `${name} limit ${limit}`].filter(Boolean);
}

/** A request that is not written follows a limit that is. */
function editsOf({ resources }: Container, { resource, from, to }: Change): Edit[] {
  const [request, limit] = [resources.requests.get(resource), resources.limits.get(resource)];
  const writesLimit = to.limit !== from.limit;
  const followsLimit =
    request?.via === 'limit' || (request?.via === 'limit-range' && limit !== undefined && writesLimit);
  const writesRequest = to.request !== (followsLimit ? to.limit : from.request);
  const edit = (side: string, nanos = 0n): Edit =>
    setMeasured(childOf(resources.origin, side, resource), spell(resource, nanos));
  return [...(writesRequest ? [edit('requests', to.request)] : []), ...(writesLimit ? [edit('limits', to.limit)] : [])];
}
