import { isDeepEqual } from '../base/collections';
import { isNamespace, type KubernetesObject, type ObjectReference } from '../kubernetes/objects/objects';
import { getCurrentGroup } from '../manifest/kinds';
import type { PathRule, Project } from './project';
import type { SnapshotHeader } from './snapshot';

/** A set of objects that are applied together. */
export interface Target {
  readonly id: string;
  /**
   * `plain` holds the files that nothing lists or deploys, `listed` what one kustomization lists, before any overlay,
   * and `rendered` one render. `configured` (by the config) and `deployed` (by a deployer or a guess) are environments.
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
  /** The folder in which the objects count as located when the nearest policy is looked up. */
  readonly folder: string;
  readonly forcedNamespace?: string | undefined;
  readonly defaultNamespace?: string | undefined;
  /** The namespace that the other objects of the folder or the render suggest. */
  readonly guessedNamespace?: string | undefined;
  /** Whether the namespace `default` means none, because Helm writes it when it was given no namespace. */
  readonly defaultIsNone?: boolean;
  readonly context?: string | undefined;
  /** The labels and annotations that the deployer puts on `defaultNamespace`. */
  readonly managedMetadata?: ManagedMetadata | undefined;
  /** The version that the config gives. */
  readonly kubernetesVersion?: string | undefined;
  readonly pathRule?: PathRule | undefined;
  /** The name of the part of an environment that these objects form. */
  readonly label?: string | undefined;
  /** A sentence that states the assumption, if this binding is only a guess. */
  readonly doubt?: string | undefined;
  /** The position among the sources of one deployer. A later source replaces the objects of an earlier one. */
  readonly rank?: number | undefined;
  readonly skipsNonSyncHooks?: boolean | undefined;
}

/** One object in one target. */
export interface TargetObject<T extends KubernetesObject = KubernetesObject> {
  readonly object: T;
  readonly binding: TargetBinding;
  readonly namespace: string | undefined;
  readonly isNamespaceGuessed: boolean;
  /** Equal for objects that share policy and totals: their namespace or, for plain files without one, their folder. */
  readonly namespaceKey: string;
  /** The key by which a reference finds the object: context, namespace, kind and name. */
  readonly nameKey: string;
  /** The name key plus the API group. Two definitions of one object have the same identity. */
  readonly identity: string;
  /** The number of objects with the same name that come earlier in the file. */
  readonly occurrence: number;
  /** Whether the object's document has a syntax error, so that only its existence is known. */
  readonly broken: boolean;
}

export function createTargetObject(
  object: KubernetesObject,
  binding: TargetBinding,
  occurrence: number,
  broken: boolean,
): TargetObject {
  const { target, source, folder, forcedNamespace, defaultNamespace, defaultIsNone } = binding;
  const written = defaultIsNone && object.namespace?.value === 'default' ? undefined : object.namespace;
  // A Namespace object is grouped with the objects inside it.
  const stated = forcedNamespace ?? (isNamespace(object) ? object.name : written?.value) ?? defaultNamespace;
  const namespace = stated ?? binding.guessedNamespace;
  const isNamed = namespace !== undefined && (forcedNamespace !== undefined || !written?.unknown);
  const namespaceKey = isNamed ? namespace : `\0${target.kind === 'plain' ? folder : ''}\0${namespace ?? ''}`;
  const { group, kind, name = `\0${source}\0${occurrence}` } = object;
  const nameKey = getNameKey({ binding, namespace }, { group, kind, name });
  const identity = `${nameKey}\0${getCurrentGroup(group, kind)}`;
  const isNamespaceGuessed = namespace !== stated;
  return { object, binding, namespace, isNamespaceGuessed, namespaceKey, nameKey, identity, occurrence, broken };
}

/** Returns the name key of the object that a reference points to. */
export function getNameKey(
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
