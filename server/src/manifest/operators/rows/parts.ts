// What the definitions of several kinds have in common.
import type { BySideAndResource } from '../../../kubernetes/estimates/defaults';
import type { ClaimDefinition } from '../definition';
import type { Path } from '../paths';

export function sized(
  cpu: string,
  memory: string,
  limits: readonly [string, string] = [cpu, memory],
): BySideAndResource {
  return { requests: { cpu, memory }, limits: { cpu: limits[0], memory: limits[1] } };
}

/** For a field that has the shape of a PersistentVolumeClaim. */
export function claimAt(path: Path): ClaimDefinition {
  return { size: `${path}.spec.resources.requests.storage`, storageClass: `${path}.spec.storageClassName` };
}

export function claimsIn(list: Path): ClaimDefinition {
  return { each: list, ...claimAt(`${list}[]`) };
}
