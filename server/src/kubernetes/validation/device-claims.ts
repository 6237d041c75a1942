import type { Origin } from '../objects/origin';
import type { Container, PodClaim, PodSpec } from '../objects/pod';
import { isDnsLabel } from '../objects/resource-names';
import type { Problem } from './problem';

/** The rules that tie a container's `resources.claims` to the pod's `resourceClaims`. */
export function validateDeviceClaims({ containers, resourceClaims }: PodSpec): Problem[] {
  if (resourceClaims === 'unknown') return [];
  return [...validateDeclared(resourceClaims), ...containers.flatMap((one) => [...validateUses(one, resourceClaims)])];
}

function problem(origin: Origin, message: string): Problem {
  return { code: 'claim', origin, message };
}

function* validateDeclared(claims: readonly PodClaim[]): Generator<Problem> {
  const seen = new Set<string>();
  for (const { origin, name, sources } of claims) {
    const at = name?.origin ?? origin;
    if (!name || (!name.unknown && !isDnsLabel(name.value))) {
      yield problem(at, 'A resource claim needs a name of lower-case letters, digits and hyphens.');
    } else if (seen.has(name.value)) {
      yield problem(at, `The pod already has a resource claim named ${name.value}.`);
    } else if (sources !== 1) {
      yield problem(at, `${name.value} needs exactly one of resourceClaimName and resourceClaimTemplateName.`);
    }
    seen.add(name?.value ?? '');
  }
}

function* validateUses({ claims }: Container, declared: readonly PodClaim[]): Generator<Problem> {
  const requestsByClaim = new Map<string, string[]>();
  for (const { origin, name, request } of claims) {
    if (!name) {
      yield problem(origin, "A claim needs a name, one of those in the pod's resourceClaims.");
      continue;
    }
    const part = request?.value ?? '';
    const earlier = requestsByClaim.get(name.value) ?? [];
    requestsByClaim.set(name.value, [...earlier, part]);
    if (!name.unknown && !declared.some((claim) => claim.name?.unknown || claim.name?.value === name.value)) {
      yield problem(name.origin, `${name.value} is not listed in the pod's resourceClaims.`);
    } else if (earlier.some((other) => other === part || other === '' || part === '')) {
      yield problem(name.origin, `This container already uses the claim ${name.value}.`);
    } else if (request && !request.unknown && !isDnsLabel(request.value)) {
      yield problem(request.origin, "A claim's request is a name of lower-case letters, digits and hyphens.");
    }
  }
}
