// A custom resource that makes pods, in the form in which the config takes it.
import type { BySideAndResource } from '../../kubernetes/estimates/defaults';
import type { Pattern } from '../../kubernetes/estimates/patterns';
import type { Container } from '../../kubernetes/objects/pod';
import type { Path } from './paths';

/** It holds where the field at each path matches its pattern. */
export type Condition = Readonly<Record<Path, Pattern>>;

export interface ContainerDefinition {
  /** A container of this name in the pod's own spec is laid over this one, value by value. */
  readonly name: string;
  readonly role?: Container['role'];
  /** It is the first of the pod's own containers, whatever that is called. */
  readonly isFirst?: boolean;
  readonly when?: Condition;
  readonly resources?: Path;
  /** That block is laid over the pod's own container, and not under it. A fix prefers the container. */
  readonly resourcesWin?: boolean;
  readonly defaults?: BySideAndResource;
  /** Each default fills its own gap, unless they apply only to a block that is empty, or that is absent. */
  readonly defaultsOnlyIf?: 'empty' | 'absent';
  /** A map from a runtime's flags, such as -Xmx, to their values. */
  readonly runtimeOptions?: Path;
  /** It gets the block of the container of this name. */
  readonly sameAs?: string;
  /** Another object may size it. */
  readonly unknownWhen?: Condition;
}

/** One for each pod. */
export interface ClaimDefinition {
  readonly each?: Path;
  readonly when?: Condition;
  readonly size: Path;
  readonly storageClass?: Path;
}

export interface PodSetDefinition {
  readonly name?: string;
  /** A list, with one set of pods for each item. In the other paths, `[]` stands for that item. */
  readonly each?: Path;
  readonly nameFrom?: Path;
  readonly when?: Condition;
  /** Under any of these it has no pods. */
  readonly stoppedWhen?: readonly Condition[];

  /** The object that holds the pod's `metadata` and `spec`. */
  readonly template?: Path;
  /** A map with some of a pod spec's fields. Its `resources` is not the pod's. */
  readonly spec?: Path;
  /** Where `nodeSelector`, `tolerations` and `affinity` are, if not in the spec. */
  readonly scheduling?: Path;
  readonly labels?: readonly Path[];
  readonly annotations?: readonly Path[];
  readonly moreContainers?: Path;
  /** The name that a container without one is given. */
  readonly unnamed?: string;

  /** Short for one container with this block. */
  readonly resources?: Path;
  readonly containers?: readonly ContainerDefinition[];
  /** Init containers that set nothing get the block of the container of this name. */
  readonly initContainersCopy?: string;
  readonly claims?: readonly ClaimDefinition[];

  readonly replicas?: Path;
  readonly minReplicas?: Path;
  readonly maxReplicas?: Path;
  /** It may grow to `maxReplicas` only where this holds. */
  readonly scalesWhen?: Condition;
  /** Each replica is this many pods, less `minus`. */
  readonly times?: Path;
  readonly minus?: number;
  /** Caps `times`, as a Job's `completions` does. */
  readonly atMost?: Path;
}

/** Without `podSets`, it describes its one set of pods itself. */
export interface KindDefinition extends Omit<PodSetDefinition, 'name'> {
  readonly kind: string;
  readonly group?: string;
  readonly operator?: string;
  /** The release of the operator that this was read from. */
  readonly version?: string;
  readonly shape?: 'replicated' | 'batch' | 'daemon';
  /** Below these, its schema takes a quantity only as text or as a whole number. */
  readonly refusesDecimals?: readonly Path[];
  readonly podSets?: readonly PodSetDefinition[];
}

export function podSetDefinitionsOf(definition: KindDefinition): PodSetDefinition[] {
  return (definition.podSets ?? [definition]).map(({ resources, containers = [], ...rest }) => ({
    ...rest,
    containers: [...containers, ...(resources ? [{ name: definition.kind.toLowerCase(), resources }] : [])],
  }));
}
