import { isDeepEqual } from '../base/collections';
import { isNamespace, type KubernetesObject, type ObjectReference } from '../kubernetes/objects/objects';
import { currentGroupOf } from '../manifest/kinds';
import type { PathRule, Project } from './project';
import type { SnapshotHeader } from './snapshot';

/** A set of objects that are applied together. */
export interface Target {
  readonly id: string;
  /**
   * `listed` holds what one kustomization lists, as it is before overlays. `configured` and `deployed` are whole
   * environments: one that the config names, and one that only Argo CD, Flux or a guess does.
   */
  readonly kind: 'plain' | 'listed' | 'rendered' | 'configured' | 'deployed' | 'snapshot';
  readonly project: Project;
  readonly folder: string;
  readonly name?: string | undefined;
  readonly snapshot?: SnapshotHeader;
}

export type ManagedMetadata = Readonly<Record<'labels' | 'annotations', readonly (readonly [string, string])[]>>;

/** How the objects of one file, or of one render, join one target. */
export interface TargetBinding {
  readonly target: Target;
  /** The file's path, or the render's id. */
  readonly source: string;
  /** Where the objects count as being, for finding what is nearest. */
  readonly folder: string;
  readonly forcedNamespace?: string | undefined;
  readonly defaultNamespace?: string | undefined;
  /** From the other objects of the folder or the render. */
  readonly guessedNamespace?: string | undefined;
  /** Helm writes `default` when it was given no namespace. */
  readonly defaultIsNone?: boolean;
  readonly context?: string | undefined;
  /** What its deployer puts on the default namespace. */
  readonly managedMetadata?: ManagedMetadata | undefined;
  /** As the config gives it. */
  readonly kubernetesVersion?: string | undefined;
  readonly pathRule?: PathRule | undefined;
  /** In an environment, the name of the part that these objects are. */
  readonly label?: string | undefined;
  /** Why they may not be applied like this, as a sentence. */
  readonly doubt?: string | undefined;
  /** Its position among the sources of one Application. */
  readonly rank?: number | undefined;
  readonly isByArgo?: boolean | undefined;
}

/** One object in one target. */
export interface TargetObject<T extends KubernetesObject = KubernetesObject> {
  readonly object: T;
  readonly binding: TargetBinding;
  readonly namespace: string | undefined;
  readonly isNamespaceGuessed: boolean;
  /** Names what shares policy and totals: a namespace, or for plain files without one, a folder. */
  readonly namespaceKey: string;
  /** What a reference finds it by: context, namespace, kind and name. */
  readonly nameKey: string;
  /** Equal for two definitions of one object: the above, and the API group. */
  readonly identity: string;
  /** How many objects of the same name stand before it in its file. */
  readonly occurrence: number;
  /** In a document with a syntax error, so it is known only to exist. */
  readonly broken: boolean;
}

export function targetObjectOf(
  object: KubernetesObject,
  binding: TargetBinding,
  occurrence: number,
  broken: boolean,
): TargetObject {
  const { target, source, folder, forcedNamespace, defaultNamespace, defaultIsNone } = binding;
  const written = defaultIsNone && object.namespace?.value === 'default' ? undefined : object.namespace;
  // A Namespace is filed with the objects in it.
  const stated = forcedNamespace ?? (isNamespace(object) ? object.name : written?.value) ?? defaultNamespace;
  const namespace = stated ?? binding.guessedNamespace;
  const isNamed = namespace !== undefined && (forcedNamespace !== undefined || !written?.unknown);
  const namespaceKey = isNamed ? namespace : `\0${target.kind === 'plain' ? folder : ''}\0${namespace ?? ''}`;
  const { group, kind, name = `\0${source}\0${occurrence}` } = object;
  const nameKey = nameKeyOf({ binding, namespace }, { group, kind, name });
  const identity = `${nameKey}\0${currentGroupOf(group, kind)}`;
  const isNamespaceGuessed = namespace !== stated;
  return { object, binding, namespace, isNamespaceGuessed, namespaceKey, nameKey, identity, occurrence, broken };
}

/** The name key of the object that another refers to. */
export function nameKeyOf(
  { binding, namespace }: Pick<TargetObject, 'binding' | 'namespace'>,
  { kind, name }: ObjectReference,
): string {
  return `${binding.context ?? ''}\0${namespace ?? ''}\0${kind}\0${name}`;
}

export function isOfType<K extends KubernetesObject['type']>(
  targetObject: TargetObject,
  type: K,
): targetObject is TargetObject<Extract<KubernetesObject, { type: K }>> {
  return targetObject.object.type === type;
}

export function isSameTarget(left: Target, right: Target): boolean {
  const isSameProject = left.project.grouping === right.project.grouping;
  return left.id === right.id && isSameProject && isDeepEqual(left.snapshot, right.snapshot);
}
