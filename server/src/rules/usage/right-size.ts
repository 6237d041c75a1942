import type { Subject } from '../../capacity/predictions';
import { displayExactly, joinWords, resourceNoun } from '../../kubernetes/formatting';
import { childOrigin } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { toFixText } from '../../kubernetes/round-values';
import { describeAmount } from '../../usage/wording';
import { setMeasured, unsafeFix, type Edit, type Fix } from '../fix';
import { computeSaving, type ContainerResize, type ValueChange } from './resize';

/** Returns a fix such as "Right-size app: CPU 2 → 200m (saves 3.6 CPU)", or none if nothing changes. */
export function buildRightSizeFix(subject: Subject, container: Container, resizing: ContainerResize): Fix[] {
  const { changes, heldBy } = resizing;
  const notes = [
    describeSaving((resource) => computeSaving(subject, resizing, resource) * countSavingPods(resizing.subject)),
    heldBy.length > 0 && `limited by ${joinWords(heldBy)}`,
  ].filter(Boolean);
  const title = `Right-size ${container.name}: ${changes.flatMap(describeChange).join(', ')}`;
  const edits = changes.flatMap((change) => buildEdits(container, change));
  return edits.length > 0 ? [unsafeFix(notes.length > 0 ? `${title} (${notes.join('; ')})` : title, ...edits)] : [];
}

/** Returns the number of pods that a saving applies to, which is 1 if the replicas are unknown or 0. */
export function countSavingPods({ prediction }: Subject): bigint {
  return BigInt(prediction.replicas || 1);
}

/** Returns a text such as "saves 3.6 CPU, adds 256Mi", which is empty if the requests stay as they are. */
export function describeSaving(getSaving: (resource: ComputeResource) => bigint): string {
  const phrase = (verb: string, sign: bigint): string[] => {
    const amounts = COMPUTE.filter((resource) => getSaving(resource) * sign > 0n).map((resource) =>
      describeAmount(resource, getSaving(resource) * sign),
    );
    return amounts.length > 0 ? [`${verb} ${joinWords(amounts)}`] : [];
  };
  return [...phrase('saves', 1n), ...phrase('adds', -1n)].join(', ');
}

/** Describes each side that changes, such as "CPU 2 → 200m" and "CPU limit 2 → 3". */
export function describeChange({ resource, from, to }: ValueChange): string[] {
  const name = resourceNoun(resource);
  const [request = '', limit = ''] = (['request', 'limit'] as const).map((side) =>
    from[side] === to[side]
      ? ''
      : [from[side], to[side]].map((nanos) => (nanos ? displayExactly(resource, nanos) : 'none')).join(' → '),
  );
  if (request === limit) return [`${name} request and limit ${request}`];
  return [request && `${name} ${request}`, limit && `${name} limit ${limit}`].filter(Boolean);
}

/** Returns the edits for a change. A request that is not written follows a written limit, and may need no edit. */
function buildEdits({ resources }: Container, { resource, from, to }: ValueChange): Edit[] {
  const [request, limit] = [resources.requests.get(resource), resources.limits.get(resource)];
  const writesLimit = to.limit !== from.limit;
  const followsLimit =
    request?.via === 'limit' || (request?.via === 'limit-range' && limit !== undefined && writesLimit);
  const writesRequest = to.request !== (followsLimit ? to.limit : from.request);
  const edit = (side: string, nanos = 0n): Edit =>
    setMeasured(childOrigin(resources.origin, side, resource), toFixText(resource, nanos));
  return [...(writesRequest ? [edit('requests', to.request)] : []), ...(writesLimit ? [edit('limits', to.limit)] : [])];
}
