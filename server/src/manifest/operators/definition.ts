// Describes how an operator turns a custom resource into pods. The config declares further kinds in the same form.
import type { BySideAndResource } from '../../kubernetes/estimates/defaults';
import type { Pattern } from '../../kubernetes/estimates/patterns';
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Container } from '../../kubernetes/objects/pod';

/** A condition is met if the field at each path matches its pattern. */
export type Condition = Readonly<Record<Path, Pattern>>;

export interface ContainerDefinition {
  /** If the custom resource has a container of this name, that container's values override these one by one. */
  readonly name: string;
  readonly role?: Container['role'];
  /** The definition applies to the pod's first regular container, whatever its name. */
  readonly isFirst?: boolean;
  readonly when?: Condition;
  readonly resources?: Path;
  /** The block at `resources` overrides the pod's own container, not the reverse. A fix still prefers the container. */
  readonly resourcesWin?: boolean;
  readonly defaults?: BySideAndResource;
  /** By default each absent value gets its default. This restricts the defaults to a block that is empty, or absent. */
  readonly defaultsOnlyIf?: 'empty' | 'absent';
  /** A map from a runtime's flags, such as -Xmx, to their values. */
  readonly runtimeOptions?: Path;
  /** An init container without values shares the block of the container of this name. */
  readonly sameAs?: string;
  /** Under this condition another object may set the container's resources, so they are unknown. */
  readonly unknownWhen?: Condition;
}

/** A PVC that is created for each pod. */
export interface ClaimDefinition {
  readonly each?: Path;
  readonly when?: Condition;
  readonly size: Path;
  readonly storageClass?: Path;
}

export interface PodSetDefinition {
  readonly name?: string;
  /** A list that has one pod set for each item. In the other paths, `[]` refers to that item. */
  readonly each?: Path;
  readonly nameFrom?: Path;
  readonly when?: Condition;
  /** The set has no pods if any of these conditions is met. */
  readonly stoppedWhen?: readonly Condition[];

  /** The object that holds the pod's `metadata` and `spec`. */
  readonly template?: Path;
  /** A map with some of a pod spec's fields. Its `resources` is not read as pod-level resources. */
  readonly spec?: Path;
  /** The map that holds `nodeSelector`, `tolerations` and `affinity`, if that is not the spec. */
  readonly scheduling?: Path;
  readonly labels?: readonly Path[];
  readonly annotations?: readonly Path[];
  readonly moreContainers?: Path;
  /** The name that is given to a container without a name. */
  readonly unnamed?: string;

  /** Shorthand for a single container with the block at this path. */
  readonly resources?: Path;
  readonly containers?: readonly ContainerDefinition[];
  /** Init containers without values share the block of the container of this name. */
  readonly initContainersCopy?: string;
  readonly claims?: readonly ClaimDefinition[];

  readonly replicas?: Path;
  readonly minReplicas?: Path;
  readonly maxReplicas?: Path;
  /** The set may scale up to `maxReplicas` only if this condition is met. */
  readonly scalesWhen?: Condition;
  /** Each replica consists of this many pods, less `minus`. */
  readonly times?: Path;
  readonly minus?: number;
  /** Caps `times`, as a Job's `completions` does. */
  readonly atMost?: Path;
}

/** A kind without `podSets` has one pod set, which the inherited fields describe. */
export interface KindDefinition extends Omit<PodSetDefinition, 'name'> {
  readonly kind: string;
  readonly group?: string;
  readonly operator?: string;
  /** The release of the operator that this definition describes. */
  readonly version?: string;
  readonly shape?: 'replicated' | 'batch' | 'daemon';
  /** Below these paths, the CRD's schema accepts a quantity only as a string or an integer. */
  readonly refusesDecimals?: readonly Path[];
  readonly podSets?: readonly PodSetDefinition[];
}

export function listPodSetDefinitions(definition: KindDefinition): PodSetDefinition[] {
  return (definition.podSets ?? [definition]).map(({ resources, containers = [], ...rest }) => ({
    ...rest,
    containers: [...containers, ...(resources ? [{ name: definition.kind.toLowerCase(), resources }] : [])],
  }));
}

export function defineResources(
  cpu: string,
  memory: string,
  limits: readonly [string, string] = [cpu, memory],
): BySideAndResource {
  return { requests: { cpu, memory }, limits: { cpu: limits[0], memory: limits[1] } };
}

/** Defines a PVC from a field that has the shape of a PersistentVolumeClaim. */
export function defineClaim(path: Path): ClaimDefinition {
  return { size: `${path}.spec.resources.requests.storage`, storageClass: `${path}.spec.storageClassName` };
}

export function defineClaimList(list: Path): ClaimDefinition {
  return { each: list, ...defineClaim(`${list}[]`) };
}

/**
 * The path of a field, as keys joined by dots: `spec.nodeSets[].count` or `metadata.annotations[example.com/size]`.
 * Alternatives are joined by `|`, and the first that is present is used. A last alternative that is a number is the
 * default.
 */
export type Path = string;

const ONE_PATH = String.raw`[A-Za-z_][\w-]*(\.[\w-]+|\[[^\]|]*\])*`;
export const PATH_PATTERN = String.raw`^(${ONE_PATH}(\|${ONE_PATH})*(\|\d[\w.]*)?|[\w-]+(\.[\w-]+)*)$`;

/** The key that means "an item of this list". */
export const ITEM = '[]';

interface ParsedPath {
  readonly alternatives: readonly FieldPath[];
  readonly fallback: string | undefined;
}

export function parsePath(path: Path): ParsedPath {
  const pathTexts = path.split('|');
  const fallback = /^\d/.test(pathTexts.at(-1) ?? '') ? pathTexts.pop() : undefined;
  const splitKeys = (alternative: string): FieldPath =>
    [...alternative.matchAll(/\[(\d+)\]|\[([^\]]+)\]|\[\]|[^.[]+/g)].map(([whole, index, key]) =>
      index === undefined ? (key ?? whole) : Number(index),
    );
  return { alternatives: pathTexts.map(splitKeys), fallback };
}

export function isBelow(field: FieldPath, prefix: FieldPath): boolean {
  return prefix.every((key, depth) => (key === ITEM ? typeof field[depth] === 'number' : key === field[depth]));
}
