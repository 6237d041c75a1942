import type { KubernetesObject, ObjectReference } from '../kubernetes/objects/objects';
import type { PathRule, Project } from './project';
import type { SnapshotHeader } from './snapshot';

/** A set of objects that are applied together. */
export interface Target {
  readonly id: string;
  /** `listed` holds what one kustomization lists, as it is before overlays. */
  readonly kind: 'plain' | 'listed' | 'rendered' | 'configured' | 'snapshot';
  readonly project: Project;
  readonly folder: string;
  readonly name?: string | undefined;
  readonly snapshot?: SnapshotHeader;
}

/** How the objects of one file join one target. */
export interface Membership {
  readonly target: Target;
  /** Where the file counts as being, for finding what is nearest. */
  readonly folder: string;
  readonly forcedNamespace?: string | undefined;
  readonly defaultNamespace?: string | undefined;
  /** Helm writes `default` when it was given no namespace. */
  readonly defaultIsNone?: boolean;
  readonly context?: string | undefined;
  readonly pathRule?: PathRule | undefined;
}

/** One object in one target. */
export interface Member<T extends KubernetesObject = KubernetesObject> extends Pick<
  Membership,
  'target' | 'folder' | 'context' | 'pathRule'
> {
  readonly object: T;
  readonly file: string;
  readonly namespace: string | undefined;
  /** Names what shares policy and totals: a namespace, or for plain files without one, a folder. */
  readonly scope: string;
  /** Equal for two definitions of one object. */
  readonly identity: string;
  /** In a document with a syntax error, so it is known only to exist. */
  readonly broken: boolean;
  /** The present position of its document in the file. */
  readonly position: () => number;
}

export function memberOf(
  object: KubernetesObject,
  membership: Membership,
  broken: boolean,
  position: () => number,
): Member {
  const { target, folder, forcedNamespace, defaultNamespace, defaultIsNone, context } = membership;
  const { file } = object.origin.document;
  const written = defaultIsNone && object.namespace?.value === 'default' ? undefined : object.namespace;
  const namespace = forcedNamespace ?? written?.value ?? defaultNamespace;
  const isNamed = namespace !== undefined && (forcedNamespace !== undefined || !written?.unknown);
  const scope = isNamed ? namespace : `\0${target.kind === 'plain' ? folder : ''}\0${namespace ?? ''}`;
  const name = object.name ?? `\0${file}\0${idOf(object)}`;
  const identity = identityOf({ context, namespace }, { kind: object.kind, name });
  return {
    target,
    folder,
    context,
    pathRule: membership.pathRule,
    object,
    file,
    namespace,
    scope,
    identity,
    broken,
    position,
  };
}

export function identityOf(
  { context, namespace }: Pick<Member, 'context' | 'namespace'>,
  { kind, name }: ObjectReference,
): string {
  return `${context ?? ''}\0${namespace ?? ''}\0${kind}\0${name}`;
}

export function isOfType<K extends KubernetesObject['type']>(
  member: Member,
  type: K,
): member is Member<Extract<KubernetesObject, { type: K }>> {
  return member.object.type === type;
}

const ids = new WeakMap<object, number>();
let nextId = 0;

/** A number that stands for an object in a cache key. */
export function idOf(object: object): number {
  let id = ids.get(object);
  if (id === undefined) ids.set(object, (id = nextId++));
  return id;
}
