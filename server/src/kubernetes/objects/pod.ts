import type { RuntimeSetting } from '../heaps/settings';
import type { Amount, ResourceList } from './amount';
import type { Origin, Text } from './origin';

/** A `resources` block. */
export interface Requirements {
  readonly origin: Origin;
  readonly requests: ResourceList;
  readonly limits: ResourceList;
  /** Part of the block is a placeholder or malformed, so no value can be assumed to be absent. */
  readonly partlyUnknown: boolean;
  /**
   * Set for a block that a tool adds and no manifest contains. Maps keys such as `limits.cpu` to the field that can set
   * them, and `name` to the field for the name of a new container.
   */
  readonly fields?: ReadonlyMap<string, Origin>;
  /** The operator or injector drops all its defaults as soon as any value is written. */
  readonly dropsDefaults?: boolean;
}

export interface Container {
  readonly name: string;
  /** For a container that a tool adds, this is the field on which its findings are reported. */
  readonly origin: Origin;
  readonly addedBy?: { readonly tool: string; readonly isInjected: boolean } | undefined;
  /** The container shares its `resources` block with a later container, and findings are reported only for that one. */
  readonly isCopy?: boolean;
  readonly role: 'regular' | 'init' | 'sidecar';
  readonly resources: Requirements;
  /** The heap sizes and similar options that the container's runtime is started with. */
  readonly settings: readonly RuntimeSetting[];
  /** The names of the ConfigMaps that may hold more such sizes, as variables or as mounted files. */
  readonly configMaps?: readonly string[] | undefined;
  readonly claims: readonly ClaimUse[];
  readonly resizePolicy: readonly ResizeRule[];
}

/** A `resourceFieldRef`, which exposes a request or a limit through the downward API. */
export interface ResourceReference {
  readonly origin: Origin;
  readonly resource: Text | undefined;
  readonly containerName: Text | undefined;
  readonly divisor: Amount | undefined;
  /** The container whose environment variable gets the value. It is undefined for a file in a volume. */
  readonly envContainerName: string | undefined;
}

/** An `emptyDir` with `medium: Memory`. */
export interface MemoryVolume {
  readonly name: string;
  readonly sizeLimit: Amount;
  /** The containers that mount the volume writable. */
  readonly writers: readonly string[];
}

/** An entry of a container's `resources.claims`. */
export interface ClaimUse {
  readonly origin: Origin;
  readonly name: Text | undefined;
  readonly request: Text | undefined;
}

export interface ResizeRule {
  readonly origin: Origin;
  readonly resource: Text | undefined;
  readonly restartPolicy: Text | undefined;
}

/** An entry of a pod's `resourceClaims`. */
export interface PodClaim {
  readonly origin: Origin;
  readonly name: Text | undefined;
  /** How many of resourceClaimName and resourceClaimTemplateName the entry sets. */
  readonly sources: number;
}

export interface Toleration {
  readonly key: string;
  readonly operator: string;
  readonly value: string;
  readonly effect: string;
}

export interface NodeRequirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
  /** The requirement is in `matchFields`, so it tests the node's name and not a label. */
  readonly field: boolean;
}

/** The parts of a pod spec that restrict which nodes the pod may use. */
export interface NodeConstraints {
  readonly nodeName: Text | undefined;
  readonly selector: ReadonlyMap<string, string>;
  /** The required node affinity: a list of terms, of which one must have all its requirements met. */
  readonly affinity: readonly (readonly NodeRequirement[])[] | undefined;
  readonly tolerations: readonly Toleration[];
  readonly hostNetwork: boolean;
  /** Some constraint is a placeholder, and is missing from the fields above. */
  readonly partlyUnknown: boolean;
}

/** The labels and annotations of a pod or a namespace, limited to those that injectors read. */
export interface Metadata {
  readonly labels: ReadonlyMap<string, Text>;
  readonly annotations: ReadonlyMap<string, Text>;
  /** Undefined if there is no field in which the pod's annotations can be set. */
  readonly annotationsOrigin?: Origin | undefined;
}

export interface PodSpec {
  readonly origin: Origin;
  readonly metadata: Metadata;
  /** The init containers in their order, followed by the regular containers. */
  readonly containers: readonly Container[];
  /** A placeholder may hide further containers. */
  readonly partlyUnknown: boolean;
  readonly resources: Requirements | undefined;
  readonly podLevelClaims: Origin | undefined;
  readonly overhead: ResourceList;
  readonly references: readonly ResourceReference[];
  readonly memoryVolumes: readonly MemoryVolume[];
  readonly resourceClaims: readonly PodClaim[] | 'unknown';
  readonly runtimeClassName: Text | undefined;
  readonly priorityClassName: Text | undefined;
  readonly neverRestarts: boolean;
  readonly windows: boolean;
  readonly hasDeadline: boolean;
  readonly crossNamespaceAffinity: boolean;
  readonly constraints: NodeConstraints;
}

/** Whether the container has, or could have, a `resources` block of its own in the manifest. */
export function isWritten({ addedBy, isCopy }: Container): boolean {
  return !addedBy && !isCopy;
}

/** Returns the containers without those marked `isCopy`, whose findings would be duplicates. */
export function getDistinctContainers({ containers }: PodSpec): readonly Container[] {
  return containers.some(({ isCopy }) => isCopy) ? containers.filter(({ isCopy }) => !isCopy) : containers;
}

export function isEmptyBlock({ requests, limits }: Requirements): boolean {
  return requests.size + limits.size === 0;
}

export function hasPodLevelValues({ resources }: PodSpec): boolean {
  return resources !== undefined && !isEmptyBlock(resources);
}

/** Whether the pod's use of a resource is bounded, by a pod-level limit or by a limit on every container. */
export function isCapped(pod: PodSpec, resource: string): boolean {
  const hasLimit = (limits: ResourceList | undefined): boolean =>
    limits?.has(resource) === true && limits.get(resource)?.quantity?.nanos !== 0n;
  return hasLimit(pod.resources?.limits) || pod.containers.every(({ resources }) => hasLimit(resources.limits));
}
