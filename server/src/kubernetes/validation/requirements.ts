import { resourceNoun, withResourceName } from '../formatting';
import { exceeds, SIDES, type Amount, type Side } from '../objects/amount';
import { childOrigin, type Origin } from '../objects/origin';
import type { Requirements } from '../objects/pod';
import {
  allowsOvercommit,
  isCompute,
  isContainerResource,
  isExtended,
  isHugePages,
  isPodLevelResource,
} from '../objects/resource-names';
import { formatQuantity, isWhole, roundUp, tryParseQuantity, UNIT } from '../quantity';
import type { Problem, Remedy } from './problem';

type ResourcesLevel = 'container' | 'pod';

/** Returns the validation errors within one `resources` block. */
export function validateRequirements(block: Requirements, level: ResourcesLevel): Problem[] {
  const problems: Problem[] = [];
  for (const side of SIDES) {
    for (const [resource, amount] of block[side]) {
      // A value that was copied from elsewhere is checked only where it is written.
      if (amount.via === 'limit' || amount.via === 'containers') continue;
      const problem = checkName(resource, amount, level) ?? checkValue(resource, amount);
      if (problem) problems.push(problem);
    }
  }
  for (const [resource, request] of block.requests) {
    const problem = isContainerResource(resource) && checkAgainstLimit(block, resource, request);
    if (problem) problems.push(problem);
  }
  const hugePagesProblem = checkHugePagesHaveCompute(block);
  return hugePagesProblem ? [...problems, hugePagesProblem] : problems;
}

function checkName(resource: string, { origin }: Amount, level: ResourcesLevel): Problem | undefined {
  if (!isContainerResource(resource)) {
    const message = `${resource} is not a resource name. Kubernetes accepts cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu.`;
    return { code: 'name', origin, onKey: true, resource, message };
  }
  if (level === 'pod' && !isPodLevelResource(resource)) {
    const message = `Pod-level resources support only cpu, memory and hugepages. Set ${resource} on a container.`;
    return { code: 'pod-level', origin, onKey: true, resource, message };
  }
  return undefined;
}

function checkValue(resource: string, { origin, quantity, text }: Amount): Problem | undefined {
  if (!quantity) return undefined;
  if (quantity.nanos < 0n) return { code: 'negative', origin, resource, message: `${resource}: ${text} is negative.` };
  if (isExtended(resource) && !isWhole(quantity)) {
    const whole = formatQuantity(roundUp(quantity, UNIT));
    const message = `${resource}: ${text} is not a whole number, and an extended resource cannot be split.`;
    const remedies = [{ title: `Round up to ${whole}`, origin, text: whole }];
    return { code: 'extended', origin, resource, message, remedies };
  }
  if (!isHugePages(resource)) return undefined;
  const pageText = resource.slice('hugepages-'.length);
  const page = tryParseQuantity(pageText);
  if (!page || page.nanos <= 0n || !isWhole(page)) {
    const message = `${resource} does not name a valid page size. Use a name such as hugepages-2Mi or hugepages-1Gi.`;
    return { code: 'hugepages', origin, onKey: true, resource, message };
  }
  if (roundUp(quantity, UNIT).nanos % page.nanos === 0n) return undefined;
  const pages = formatQuantity({ ...roundUp(quantity, page.nanos), binary: page.binary });
  const message = `${resource}: ${text} is not a whole number of ${pageText} pages.`;
  const remedies = [{ title: `Round up to ${pages}`, origin, text: pages }];
  return { code: 'hugepages', origin, resource, message, remedies };
}

function checkAgainstLimit(block: Requirements, resource: string, request: Amount): Problem | undefined {
  const limit = block.limits.get(resource);
  if (allowsOvercommit(resource)) return checkAboveLimit(block, resource);

  const code = isHugePages(resource) ? 'hugepages' : 'extended';
  const { origin } = request;
  const setLimit = copyAmount(`Set the ${resource} limit`, childOrigin(block.origin, 'limits', resource), request);
  if (!limit) {
    const message = `${resource} cannot be overcommitted, so this request needs an equal limit.`;
    return block.partlyUnknown
      ? undefined
      : { code, origin, resource, message, remedies: request.quantity ? [setLimit] : [] };
  }
  if (!exceeds(request, limit) && !exceeds(limit, request)) return undefined;
  const setRequest = copyAmount(`Set the ${resource} request`, childOrigin(block.origin, 'requests', resource), limit);
  const message = `${resource} cannot be overcommitted, so the request of ${request.text} must equal the limit of ${limit.text}.`;
  return { code, origin, resource, message, against: limit, remedies: [setRequest, setLimit] };
}

export function checkAboveLimit(block: Requirements, resource: string): Problem | undefined {
  const request = block.requests.get(resource);
  const limit = block.limits.get(resource);
  if (!request || !limit || !exceeds(request, limit) || (limit.quantity?.nanos ?? 0n) < 0n) return undefined;
  // A defaulted value is overridden in the block, not changed where it came from.
  const locate = (side: Side, amount: Amount): Origin =>
    amount.via ? childOrigin(block.origin, side, resource) : amount.origin;
  const raise = copyAmount(`Raise the ${resourceNoun(resource)} limit`, locate('limits', limit), request);
  if (request.via === 'containers') {
    const message = `The containers request ${withResourceName(resource, request.text)} in total, which is above the pod's limit of ${limit.text}.`;
    return { code: 'pod-level', origin: limit.origin, resource, message, remedies: [raise] };
  }
  const lower = copyAmount(`Lower the ${resourceNoun(resource)} request`, locate('requests', request), limit);
  const message = `The ${resourceNoun(resource)} request of ${request.text} is above the limit of ${limit.text}, so Kubernetes rejects the pod.`;
  const gap = (request.quantity?.nanos ?? 0n) - (limit.quantity?.nanos ?? 0n);
  const remedies = [raise, lower];
  return { code: 'above-limit', origin: request.origin, resource, message, against: limit, gap, remedies };
}

function checkHugePagesHaveCompute({ requests, limits, partlyUnknown }: Requirements): Problem | undefined {
  const entries = [...limits, ...requests];
  const pages = entries.find(([name]) => isHugePages(name));
  if (!pages || partlyUnknown || entries.some(([name]) => isCompute(name))) return undefined;
  const [resource, { origin }] = pages;
  const message = `${resource} needs a CPU or memory request or limit in the same block.`;
  return { code: 'hugepages', origin, onKey: true, resource, message };
}

/** Returns an amount's text for another field: the user's spelling, unless YAML could read it differently there. */
export function toPortableText({ text, quantity }: Amount): string {
  return !quantity || /^(?:0|[1-9]\d*)(?:\.\d+)?[a-zA-Z]{0,2}$/.test(text) ? text : formatQuantity(quantity);
}

/** Returns a remedy that writes `amount` at `origin`. `action` is the start of its title. */
export function copyAmount(action: string, origin: Origin, amount: Amount): Remedy {
  return { title: `${action} to ${amount.text}`, origin, text: toPortableText(amount) };
}
