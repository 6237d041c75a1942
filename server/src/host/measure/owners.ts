// Finds a pod's workload by following owner references. Name prefixes are ambiguous, so they are not used.
import type { WorkloadName } from '../../usage/measurement';

export type Owner = Omit<WorkloadName, 'namespace'>;

/** The controller of each object in one namespace, by `KIND/NAME`. Null means that the object has no controller. */
export type Owners = ReadonlyMap<string, Owner | null>;

/** The kinds that sit between a workload and its pods in the chain of owners. */
export const INTERMEDIATE_KINDS: readonly string[] = ['ReplicaSet', 'ReplicationController', 'Job'];

export function getOwnerKey({ kind, name }: Owner): string {
  return `${kind}/${name}`;
}

/** Returns the pod's workload, with the direct controller's name as `run`, or undefined if an owner is unknown. */
export function findWorkload(pod: string, owners: Owners): (Owner & { readonly run: string }) | undefined {
  const direct = owners.get(`Pod/${pod}`);
  if (direct === undefined) return undefined;
  // The owner of a static pod is its node.
  if (direct === null || direct.kind === 'Node') return { kind: 'Pod', name: pod, run: pod };
  const indirect = INTERMEDIATE_KINDS.includes(direct.kind) ? owners.get(getOwnerKey(direct)) : null;
  // A Job often has no owner, whereas a ReplicaSet nearly always has one.
  if (indirect === undefined && direct.kind !== 'Job') return undefined;
  return { ...(indirect ?? direct), run: direct.name };
}
