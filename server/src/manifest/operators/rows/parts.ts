// Building blocks that the definitions of several kinds share.
import type { BySideAndResource } from '../../../kubernetes/estimates/defaults';
import type { ClaimDefinition } from '../definition';
import type { Path } from '../paths';

export function defineResources(
  cpu: string,
  memory: string,
  limits: readonly [string, string] = [cpu, memory],
): BySideAndResource {
  return { requests: { cpu, memory }, limits: { cpu: limits[0], memory: limits[1] } };
}

/** Defines a claim from a field that has the shape of a PersistentVolumeClaim. */
export function defineClaim(path: Path): ClaimDefinition {
  return { size: `${path}.spec.resources.requests.storage`, storageClass: `${path}.spec.storageClassName` };
}

export function defineClaimList(list: Path): ClaimDefinition {
  return { each: list, ...defineClaim(`${list}[]`) };
}
