import { aggregate } from '../admission/aggregate';
import { joinWords, resourceNoun } from '../formatting';
import { exceeds, SIDES, type Amount, type Side } from '../objects/amount';
import type { ClaimSpec } from '../objects/objects';
import { childOrigin, type Origin } from '../objects/origin';
import {
  getDistinctContainers,
  type Container,
  type PodClaim,
  type PodSpec,
  type Requirements,
  type ResourceReference,
} from '../objects/pod';
import { CONTAINER_RESOURCES, isCompute, isDnsLabel, isHugePages } from '../objects/resource-names';
import { formatQuantity, tryParseQuantity } from '../quantity';
import { suggestChanges, type Problem } from './problem';
import { copyAmount, validateRequirements } from './requirements';

/** Returns the errors about resources that the API server's validation finds in a pod or a pod template. */
export function validatePod(pod: PodSpec): Problem[] {
  const problems = [...validateDeviceClaims(pod), ...pod.references.flatMap(validateReference)];
  for (const container of getDistinctContainers(pod)) {
    problems.push(...validateRequirements(container.resources, 'container'), ...validateResizePolicy(container, pod));
  }
  if (pod.resources) problems.push(...validatePodLevel(pod, pod.resources));
  return problems;
}

function* validatePodLevel(pod: PodSpec, block: Requirements): Generator<Problem> {
  if (pod.windows) {
    const message = 'A Windows pod cannot have pod-level resources.';
    yield { code: 'pod-level', origin: block.origin, onKey: true, message };
    return;
  }
  if (pod.podLevelClaims) {
    const message = 'Pod-level resources cannot have claims. List them on a container.';
    yield { code: 'pod-level', origin: pod.podLevelClaims, onKey: true, message };
  }
  yield* validateRequirements(block, 'pod');
  yield* validateCoversContainers(pod, block, 'requests');
  yield* validateCoversContainers(pod, block, 'limits');
  for (const container of pod.containers) if (container.role === 'regular') yield* validateWithinPod(container, block);
}

/** A container's limit must not be above the pod-level limit. */
function* validateWithinPod({ name, resources }: Container, podLevel: Requirements): Generator<Problem> {
  for (const [resource, limit] of resources.limits) {
    const podLimit = podLevel.limits.get(resource);
    if (!podLimit || !exceeds(limit, podLimit)) continue;
    const limitOrigin = childOrigin(resources.origin, 'limits', resource);
    const message = `The ${resourceNoun(resource)} limit of ${limit.text} for ${name} is above the pod's limit of ${podLimit.text}.`;
    const lower = copyAmount(`Lower the ${resourceNoun(resource)} limit`, limitOrigin, podLimit);
    const raise = copyAmount(`Raise the pod's ${resourceNoun(resource)} limit`, podLimit.origin, limit);
    yield { code: 'pod-level', origin: limit.origin, resource, against: podLimit, message, remedies: [lower, raise] };
  }
}

/** A pod-level request, or hugepages limit, must be at least the total of the containers. */
function* validateCoversContainers(pod: PodSpec, block: Requirements, side: Side): Generator<Problem> {
  const noun = side === 'requests' ? 'request' : 'limit';
  for (const [resource, total] of aggregate(pod.containers, side)) {
    const amount = block[side].get(resource);
    if (side === 'limits' && !isHugePages(resource)) continue;
    if (!amount?.quantity || amount.quantity.nanos >= total.nanos) continue;
    const text = formatQuantity(total);
    const message = `The pod's ${resourceNoun(resource)} ${noun} of ${amount.text} is below the total of its containers, which is ${text}.`;
    const origin = amount.via === 'limit' ? amount.origin : childOrigin(block.origin, side, resource);
    const remedies = [{ title: `Raise the pod's ${resourceNoun(resource)} ${noun} to ${text}`, origin, text }];
    yield { code: 'pod-level', origin: amount.origin, resource, message, remedies };
  }
}

function* validateResizePolicy({ resizePolicy }: Container, pod: PodSpec): Generator<Problem> {
  const seenResources = new Set<string>();
  for (const { origin, resource, restartPolicy } of resizePolicy) {
    if (!resource?.unknown) {
      const at = resource?.origin ?? origin;
      if (!resource || !isCompute(resource.value)) {
        yield { code: 'resize', origin: at, message: 'A resize policy needs resourceName: cpu or memory.' };
      } else if (seenResources.has(resource.value)) {
        yield { code: 'resize', origin: at, message: `${resource.value} already has a resize policy.` };
      }
      seenResources.add(resource?.value ?? '');
    }
    if (restartPolicy?.unknown || restartPolicy?.value === 'NotRequired') continue;
    const at = restartPolicy?.origin ?? origin;
    if (restartPolicy?.value !== 'RestartContainer') {
      const message = 'A resize policy needs restartPolicy: NotRequired or RestartContainer.';
      yield { code: 'resize', origin: at, message };
    } else if (pod.neverRestarts) {
      const message = 'A pod with restartPolicy: Never can only resize with NotRequired.';
      yield { code: 'resize', origin: at, message };
    }
  }
}

export function validateClaim({ origin, requests, partlyUnknown }: ClaimSpec): Problem[] {
  const storage = requests.get('storage');
  if (!storage) {
    const message = 'A PersistentVolumeClaim needs resources.requests.storage.';
    return partlyUnknown ? [] : [{ code: 'storage', origin, onKey: true, message }];
  }
  if (!storage.quantity || storage.quantity.nanos > 0n) return [];
  return [
    {
      code: 'storage',
      origin: storage.origin,
      message: 'The storage request of a PersistentVolumeClaim must be greater than 0.',
    },
  ];
}

/** Checks a pod's `resourceClaims`, and the `resources.claims` of its containers that refer to them. */
function validateDeviceClaims({ containers, resourceClaims }: PodSpec): Problem[] {
  if (resourceClaims === 'unknown') return [];
  return [
    ...validatePodClaims(resourceClaims),
    ...containers.flatMap((container) => [...validateClaimUses(container, resourceClaims)]),
  ];
}

function toClaimProblem(origin: Origin, message: string): Problem {
  return { code: 'claim', origin, message };
}

function* validatePodClaims(claims: readonly PodClaim[]): Generator<Problem> {
  const seenNames = new Set<string>();
  for (const { origin, name, sources } of claims) {
    const at = name?.origin ?? origin;
    if (!name || (!name.unknown && !isDnsLabel(name.value))) {
      yield toClaimProblem(at, 'A resource claim needs a name made of lower-case letters, digits and hyphens.');
    } else if (seenNames.has(name.value)) {
      yield toClaimProblem(at, `The pod already has a resource claim named ${name.value}.`);
    } else if (sources !== 1) {
      yield toClaimProblem(at, `${name.value} needs exactly one of resourceClaimName and resourceClaimTemplateName.`);
    }
    seenNames.add(name?.value ?? '');
  }
}

function* validateClaimUses({ claims }: Container, declared: readonly PodClaim[]): Generator<Problem> {
  const requestsByClaim = new Map<string, string[]>();
  for (const { origin, name, request } of claims) {
    if (!name) {
      yield toClaimProblem(origin, "A claim needs the name of an entry in the pod's resourceClaims.");
      continue;
    }
    // An entry without a `request` uses the whole claim, so it conflicts with any other use of that claim.
    const requestName = request?.value ?? '';
    const usedNames = requestsByClaim.get(name.value) ?? [];
    requestsByClaim.set(name.value, [...usedNames, requestName]);
    if (!name.unknown && !declared.some((claim) => claim.name?.unknown || claim.name?.value === name.value)) {
      yield toClaimProblem(name.origin, `${name.value} is not listed in the pod's resourceClaims.`);
    } else if (usedNames.some((used) => used === requestName || used === '' || requestName === '')) {
      yield toClaimProblem(name.origin, `This container already uses the claim ${name.value}.`);
    } else if (request && !request.unknown && !isDnsLabel(request.value)) {
      yield toClaimProblem(
        request.origin,
        "A claim's request must be a name made of lower-case letters, digits and hyphens.",
      );
    }
  }
}

const CPU_DIVISORS = ['1m', '1'];
const SIZE_DIVISORS = ['1', '1k', '1M', '1G', '1T', '1P', '1E', '1Ki', '1Mi', '1Gi', '1Ti', '1Pi', '1Ei'];

/** Returns the request or limit that a `resourceFieldRef` names, or undefined if the name is invalid. */
export function parseResourceReference({ resource }: ResourceReference): { side: Side; resource: string } | undefined {
  const side = SIDES.find((candidate) => resource?.value.startsWith(`${candidate}.`));
  const name = resource?.value.slice(`${side ?? ''}.`.length) ?? '';
  return side && (CONTAINER_RESOURCES.includes(name) || isHugePages(name)) ? { side, resource: name } : undefined;
}

function validateReference(reference: ResourceReference): Problem[] {
  const { origin, resource, containerName, divisor, envContainerName } = reference;
  const reportOnKey = (message: string): Problem[] => [{ code: 'reference', origin, onKey: true, message }];
  if (!containerName && envContainerName === undefined)
    return reportOnKey('In a volume, resourceFieldRef needs a containerName.');
  if (!resource) return reportOnKey('resourceFieldRef needs a resource, such as limits.memory.');
  if (resource.unknown) return [];
  const referenced = parseResourceReference(reference);
  if (referenced) return divisor ? checkDivisor(divisor, referenced.resource) : [];
  const [, side, name] = /^(?:resources\.)?(limit|request)s?[./_-](.+)$/.exec(resource.value.toLowerCase()) ?? [];
  const meant = name && CONTAINER_RESOURCES.includes(name) ? [`${side ?? ''}s.${name}`] : [];
  const message = `resourceFieldRef does not support ${resource.value}. Use limits.NAME or requests.NAME, where NAME is cpu, memory, ephemeral-storage or hugepages-SIZE.`;
  return [{ code: 'reference', origin: resource.origin, message, remedies: suggestChanges(resource.origin, meant) }];
}

/** The API server compares a divisor's canonical text, so 1024Ki passes and 1048576 does not. */
function checkDivisor({ origin, text, quantity }: Amount, resource: string): Problem[] {
  const unrounded = tryParseQuantity(text);
  const allowed = resource === 'cpu' ? CPU_DIVISORS : SIZE_DIVISORS;
  if (!quantity || !unrounded || unrounded.nanos === 0n || allowed.includes(formatQuantity(unrounded))) return [];
  const equalDivisors = allowed.filter((divisor) => tryParseQuantity(divisor)?.nanos === unrounded.nanos);
  const usualDivisors = resource === 'cpu' ? CPU_DIVISORS : ['1Mi', '1'];
  const choices = resource === 'cpu' ? joinWords(allowed, 'or') : '1, or 1 with a unit such as 1Mi';
  const message = `Kubernetes rejects the divisor ${text}. The divisor for ${resourceNoun(resource)} must be ${choices}.`;
  const remedies = suggestChanges(origin, equalDivisors.length > 0 ? equalDivisors : usualDivisors);
  return [{ code: 'reference', origin, resource, message, remedies }];
}
