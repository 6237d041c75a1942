import type { Origin } from '../objects/origin';
import type { Container, PodClaim, PodSpec } from '../objects/pod';
import { isDnsLabel } from '../objects/resource-names';
import type { Problem } from './problem';

/** Checks a pod's `resourceClaims`, and the `resources.claims` of its containers that refer to them. */
export function validateDeviceClaims({ containers, resourceClaims }: PodSpec): Problem[] {
  if (resourceClaims === 'unknown') return [];
  return [
    ...validatePodClaims(resourceClaims),
    ...containers.flatMap((container) => [...validateClaimUses(container, resourceClaims)]),
  ];
}

function createClaimProblem(origin: Origin, message: string): Problem {
  return { code: 'claim', origin, message };
}

function* validatePodClaims(claims: readonly PodClaim[]): Generator<Problem> {
  const seen = new Set<string>();
  for (const { origin, name, sources } of claims) {
    const at = name?.origin ?? origin;
    if (!name || (!name.unknown && !isDnsLabel(name.value))) {
      yield createClaimProblem(at, 'A resource claim needs a name of lower-case letters, digits and hyphens.');
    } else if (seen.has(name.value)) {
      yield createClaimProblem(at, `The pod already has a resource claim named ${name.value}.`);
    } else if (sources !== 1) {
      yield createClaimProblem(
        at,
        `${name.value} needs exactly one of resourceClaimName and resourceClaimTemplateName.`,
      );
    }
    seen.add(name?.value ?? '');
  }
}

function* validateClaimUses({ claims }: Container, declared: readonly PodClaim[]): Generator<Problem> {
  const requestsByClaim = new Map<string, string[]>();
  for (const { origin, name, request } of claims) {
    if (!name) {
      yield createClaimProblem(origin, "A claim needs a name, one of those in the pod's resourceClaims.");
      continue;
    }
    const part = request?.value ?? '';
    const earlier = requestsByClaim.get(name.value) ?? [];
    requestsByClaim.set(name.value, [...earlier, part]);
    if (!name.unknown && !declared.some((claim) => claim.name?.unknown || claim.name?.value === name.value)) {
      yield createClaimProblem(name.origin, `${name.value} is not listed in the pod's resourceClaims.`);
    } else if (earlier.some((earlierPart) => earlierPart === part || earlierPart === '' || part === '')) {
      yield createClaimProblem(name.origin, `This container already uses the claim ${name.value}.`);
    } else if (request && !request.unknown && !isDnsLabel(request.value)) {
      yield createClaimProblem(
        request.origin,
        "A claim's request is a name of lower-case letters, digits and hyphens.",
      );
    }
  }
}
