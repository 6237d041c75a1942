// From a pod to its workload, by owners alone: names may start alike, and do not say whose they are.
import type { WorkloadName } from '../../usage/measurement';

export type Owner = Omit<WorkloadName, 'namespace'>;

/** The controller of each object of one namespace, by `KIND/NAME`. Null for one that has none. */
export type Owners = ReadonlyMap<string, Owner | null>;

/** A workload makes these on the way to its pods. */
export const GO_BETWEENS: readonly string[] = ['ReplicaSet', 'ReplicationController', 'Job'];

export function keyOfOwner({ kind, name }: Owner): string {
  return `${kind}/${name}`;
}

/** `run` is the pod's own controller. Undefined where a link is not known. */
export function workloadOf(pod: string, owners: Owners): (Owner & { readonly run: string }) | undefined {
  const direct = owners.get(`Pod/${pod}`);
  if (direct === undefined) return undefined;
  // The owner of a static pod is its node.
  if (direct === null || direct.kind === 'Node') return { kind: 'Pod', name: pod, run: pod };
  const above = GO_BETWEENS.includes(direct.kind) ? owners.get(keyOfOwner(direct)) : null;
  // A Job often stands alone, and a ReplicaSet hardly ever.
  if (above === undefined && direct.kind !== 'Job') return undefined;
  return { ...(above ?? direct), run: direct.name };
}
