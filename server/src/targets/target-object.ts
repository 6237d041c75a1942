import { compareText, isDeepEqual, uniqueBy } from '../base/collections';
import { getBaseName, isInside, relativeTo } from '../base/paths';
import { isNamespace, type KubernetesObject, type ObjectReference } from '../kubernetes/objects/objects';
import { getCurrentGroup } from '../manifest/kinds';
import type { Pin } from './pins';
import type { PathRule, Project } from './project';
import type { SnapshotHeader } from './snapshot';

/**
 * Why a target is checked, but is no environment and adds to no total:
 * - `defaults`: the default values of a chart that has real values;
 * - `base`: a base, a Component or a subchart that is seen by itself;
 * - `example`: an example or a test fixture;
 * - `unreached`: deployers say what is deployed, and none of them is known to deploy this target;
 * - `pinned`: the working tree's version of a source that is deployed from a tag or a commit;
 * - `configured`: the config says `deployed: false`.
 */
export type NotDeployedReason = 'defaults' | 'base' | 'example' | 'unreached' | 'pinned' | 'configured';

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
  /** Plain files share one target id, so for them only the target of each file's binding gives the reason. */
  readonly notDeployed?: NotDeployedReason | undefined;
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
  /** The labels and annotations that the deployer, such as an Argo CD Application, puts on `defaultNamespace`. */
  readonly managedMetadata?: ManagedMetadata | undefined;
  /** The version that the config gives. */
  readonly kubernetesVersion?: string | undefined;
  readonly pathRule?: PathRule | undefined;
  /** The name of the part of an environment that these objects form. */
  readonly label?: string | undefined;
  /** A sentence that states the assumption, if this binding is only a guess. */
  readonly assumption?: string | undefined;
  /** The position among the sources of one deployer. A later source replaces the objects of an earlier one. */
  readonly rank?: number | undefined;
  readonly skipsNonSyncHooks?: boolean | undefined;
  /** The tags and commits that the objects are deployed from. */
  readonly pins?: readonly Pin[] | undefined;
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
  // Without a known namespace, plain files share policy only within their folder. No real namespace starts with NUL.
  const namespaceKey = isNamed ? namespace : `\0${target.kind === 'plain' ? folder : ''}\0${namespace ?? ''}`;
  // An object without a name gets a unique one, so that it is never taken for a duplicate.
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
  const isSameRole = left.id === right.id && left.notDeployed === right.notDeployed;
  return isSameRole && isSameProject && isDeepEqual(left.snapshot, right.snapshot);
}

/** An object may be defined in several files. Drops each definition that means the same as an earlier one. */
export function dropEqualDefinitions<T extends TargetObject>(definitions: readonly T[]): T[] {
  return definitions.length < 2 ? [...definitions] : uniqueBy(definitions, ({ object }) => computeFingerprint(object));
}

/** Drops the definitions of an object that a later source of the same deployer replaces. */
export function dropReplacedDefinitions<T>(definitions: readonly T[], getObject: (definition: T) => TargetObject): T[] {
  const lastRank = definitions.reduce(
    (highest, definition) => Math.max(highest, getObject(definition).binding.rank ?? 0),
    0,
  );
  return definitions.filter((definition) => (getObject(definition).binding.rank ?? lastRank) === lastRank);
}

function computeFingerprint(object: KubernetesObject): string {
  return JSON.stringify(object, (key, value: unknown) => {
    const isOrigin = typeof value === 'object' && value !== null && 'document' in value;
    if (isOrigin || key === 'text' || key === 'binary') return undefined;
    if (value instanceof Map)
      return [...(value as Map<string, unknown>)].sort(([left], [right]) => compareText(left, right));
    return typeof value === 'bigint' ? String(value) : value;
  });
}

/** Sorts objects in an order that does not depend on which file was read or edited first. */
export function compareObjects(left: TargetObject, right: TargetObject): number {
  return (
    compareText(left.binding.source, right.binding.source) ||
    compareText(left.object.kind, right.object.kind) ||
    compareText(left.object.name ?? '', right.object.name ?? '') ||
    left.occurrence - right.occurrence ||
    compareText(left.binding.target.id, right.binding.target.id)
  );
}

/** Drops the objects that are mapped to another kubectl context, because they are in another cluster. */
export function filterByContext<T extends TargetObject>(objects: readonly T[], context: string | undefined): T[] {
  return objects.filter(({ binding }) => context === undefined || (binding.context ?? context) === context);
}

/** Returns a folder's path relative to `base`, or to the project's root if the folder is outside `base`. */
export function describeFolder(folder: string, { project }: Target, base = project.root): string {
  return relativeTo(isInside(folder, base) ? base : project.root, folder);
}

/** Returns a target's name for messages. Plain files have no name that a user would recognize. */
export function describeTarget(target: Target): string | undefined {
  if (target.name !== undefined) return target.name;
  if (target.kind !== 'rendered') return undefined;
  const label = describeFolder(target.folder, target);
  return label === '.' ? getBaseName(target.folder) : label;
}

/** Keeps the items that belong to an environment, or all items if none does. */
export function preferDeployed<T>(items: readonly T[], getTarget: (item: T) => Pick<Target, 'notDeployed'>): T[] {
  const deployed = items.filter((item) => !getTarget(item).notDeployed);
  return deployed.length > 0 ? deployed : [...items];
}
