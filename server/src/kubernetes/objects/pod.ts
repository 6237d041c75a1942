import type { RuntimeSetting } from '../heaps/settings';
import type { Amount, ResourceList } from './amount';
import type { Origin, Text } from './origin';

/** A `resources` block. */
export interface Requirements {
  readonly origin: Origin;
  readonly requests: ResourceList;
  readonly limits: ResourceList;
  /** Part of it is a placeholder or malformed, so nothing can be said to be absent. */
  readonly open: boolean;
  /** For a block that no manifest holds, and whose origin only names it: where values such as `limits.cpu` can be set, and the `name` of a new container for them. */
  readonly fields?: ReadonlyMap<string, Origin>;
  /** Its tool drops all its defaults once any value is written. */
  readonly dropsDefaults?: boolean;
}

export interface Container {
  readonly name: string;
  /** For one that a tool adds, the field that stands for it. */
  readonly origin: Origin;
  readonly addedBy?: { readonly tool: string; readonly isInjected: boolean } | undefined;
  /** It has the very block of a later container, which answers for both. */
  readonly isCopy?: boolean;
  readonly role: 'regular' | 'init' | 'sidecar';
  readonly resources: Requirements;
  /** The sizes that its runtime is started with. */
  readonly settings: readonly RuntimeSetting[];
  /** The names of the ConfigMaps that may hold more such sizes, as variables or as mounted files. */
  readonly configMaps?: readonly string[] | undefined;
  readonly claims: readonly ClaimUse[];
  readonly resizePolicy: readonly ResizeRule[];
}

/** A `resourceFieldRef`, which tells a process of a request or a limit. */
export interface ResourceReference {
  readonly origin: Origin;
  readonly resource: Text | undefined;
  readonly containerName: Text | undefined;
  readonly divisor: Amount | undefined;
  /** The container whose variable it fills; undefined for a file in a volume. */
  readonly reader: string | undefined;
}

/** An `emptyDir` that is kept in memory. */
export interface MemoryVolume {
  readonly name: string;
  readonly sizeLimit: Amount;
  /** The containers that can write to it. */
  readonly writers: readonly string[];
}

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

export interface PodClaim {
  readonly origin: Origin;
  readonly name: Text | undefined;
  /** How many of resourceClaimName and resourceClaimTemplateName it sets. */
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
  /** Matches the node's name rather than a label. */
  readonly field: boolean;
}

/** What narrows the nodes that a pod may use. */
export interface NodeConstraints {
  readonly nodeName: Text | undefined;
  readonly selector: ReadonlyMap<string, string>;
  /** Alternatives, each a list of requirements that must all hold. */
  readonly affinity: readonly (readonly NodeRequirement[])[] | undefined;
  readonly tolerations: readonly Toleration[];
  readonly hostNetwork: boolean;
  /** A placeholder was left out of the above. */
  readonly open: boolean;
}

/** Of a pod or a namespace, the labels and annotations that injectors look at. */
export interface Metadata {
  readonly labels: ReadonlyMap<string, Text>;
  readonly annotations: ReadonlyMap<string, Text>;
  /** Undefined where the pod's annotations cannot be set. */
  readonly annotationsOrigin?: Origin | undefined;
}

export interface PodSpec {
  readonly origin: Origin;
  readonly metadata: Metadata;
  /** Init containers first, in their order. */
  readonly containers: readonly Container[];
  /** A placeholder stands for some containers. */
  readonly open: boolean;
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

/** It has a block of its own in the manifest, or could have. */
export function isWritten({ addedBy, isCopy }: Container): boolean {
  return !addedBy && !isCopy;
}

/** Without the copies, about which all would be said twice. */
export function distinctContainersOf({ containers }: PodSpec): readonly Container[] {
  return containers.some(({ isCopy }) => isCopy) ? containers.filter(({ isCopy }) => !isCopy) : containers;
}

export function isEmptyBlock({ requests, limits }: Requirements): boolean {
  return requests.size + limits.size === 0;
}

export function hasPodLevelValues({ resources }: PodSpec): boolean {
  return resources !== undefined && !isEmptyBlock(resources);
}

/** A pod has a ceiling only if every container has one, or the pod itself. */
export function isCapped(pod: PodSpec, resource: string): boolean {
  const caps = (limits: ResourceList | undefined): boolean =>
    limits?.has(resource) === true && limits.get(resource)?.quantity?.nanos !== 0n;
  return caps(pod.resources?.limits) || pod.containers.every(({ resources }) => caps(resources.limits));
}
