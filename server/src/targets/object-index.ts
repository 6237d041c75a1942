import { compareText, splitIntoChunks } from '../base/collections';
import { PersistentMap } from '../base/persistent-map';
import type { Task } from '../base/task';
import { isDaemonSet, type KubernetesObject } from '../kubernetes/objects/objects';
import { getPlainTargetId } from './bindings';
import { listObjectsMissingFrom, type BoundSource } from './bound-source';
import {
  groupChanges,
  updateGroup,
  updateLists,
  type NamespaceGroup,
  type ObjectChanges,
  type ObjectLists,
} from './namespace-group';
import type { Target, TargetObject } from './target-object';

type Groups = PersistentMap<NamespaceGroup>;

/** The namespace groups of one target. */
export interface TargetGroups {
  /** A memo key that is the same in every version of the target. */
  readonly slot: object;
  readonly groups: Groups;
}

/** Every object in every target, indexed so that the cost of a change depends only on what it touches. */
export interface ObjectIndex {
  /** The namespace groups, by target id. */
  readonly targets: PersistentMap<TargetGroups>;
  /** The same groups, by project and namespace, and then by target id. */
  readonly namespaces: PersistentMap<Groups>;
  /** Nodes, RuntimeClasses and PriorityClasses, by `getClusterObjectsKey`. */
  readonly clusterObjects: ObjectLists;
  /** The DaemonSets, by target id. */
  readonly daemonSets: ObjectLists;
  /** The objects that have requests or limits which no total includes, by target id. */
  readonly uncounted: ObjectLists;
  /** LimitRanges whose namespace is a placeholder, by target id. */
  readonly unplacedRanges: ObjectLists;
  /** The snapshots (files of imported cluster objects), by project root. A snapshot is listed even if it is empty. */
  readonly snapshots: PersistentMap<readonly Target[]>;
}

/** One version of a file or a render's output, and the next. */
export type Replacement = readonly [before: BoundSource | undefined, after: BoundSource | undefined];

export const EMPTY_INDEX: ObjectIndex = {
  targets: PersistentMap.empty(),
  namespaces: PersistentMap.empty(),
  clusterObjects: PersistentMap.empty(),
  daemonSets: PersistentMap.empty(),
  uncounted: PersistentMap.empty(),
  unplacedRanges: PersistentMap.empty(),
  snapshots: PersistentMap.empty(),
};

const OBJECTS_PER_STEP = 200;

export function* updateIndex(index: ObjectIndex, replacements: readonly Replacement[]): Task<ObjectIndex> {
  const changes = {
    added: replacements.flatMap(([before, after]) => listObjectsMissingFrom(before, after)),
    removed: replacements.flatMap(([before, after]) => listObjectsMissingFrom(after, before)),
  };
  const byTargetWhere =
    (isIncluded: (object: KubernetesObject) => boolean) =>
    ({ object, binding }: TargetObject) =>
      isIncluded(object) ? [binding.target.id] : [];
  return {
    ...(yield* updateGroups(index, changes)),
    clusterObjects: updateLists(index.clusterObjects, changes, ({ object, binding }) =>
      isClusterObject(object) ? [getClusterObjectsKey(binding.target)] : [],
    ),
    daemonSets: updateLists(index.daemonSets, changes, byTargetWhere(isDaemonSet)),
    uncounted: updateLists(
      index.uncounted,
      changes,
      byTargetWhere(({ uncountedBlock, uncharged }) => uncountedBlock !== undefined && !uncharged),
    ),
    unplacedRanges: updateLists(
      index.unplacedRanges,
      changes,
      byTargetWhere(({ type, namespace }) => type === 'limit-range' && namespace?.unknown === true),
    ),
    snapshots: replacements.reduce(updateSnapshots, index.snapshots),
  };
}

export function getGroup({ targets }: ObjectIndex, targetId: string, namespaceKey: string): NamespaceGroup | undefined {
  return targets.get(targetId)?.groups.get(namespaceKey);
}

/** Returns the groups of the same namespace in every target of the project. */
export function listGroupsInSameNamespace({ namespaces }: ObjectIndex, group: NamespaceGroup): NamespaceGroup[] {
  return namespaces.get(getNamespaceId(group))?.values() ?? [];
}

/** Nodes and classes in unrendered files serve the whole project. Others serve only their own target. */
function getClusterObjectsKey({ id, kind, project, notDeployed }: Target): string {
  return kind === 'plain' || kind === 'listed' ? getPlainTargetId(project, notDeployed === 'example') : id;
}

export function isClusterObject({ type }: KubernetesObject): boolean {
  return type === 'node' || type === 'runtime-class' || type === 'priority-class';
}

function getNamespaceId({ target, key }: NamespaceGroup): string {
  return `${target.project.root}\0${key}`;
}

function* updateGroups(
  { targets, namespaces }: ObjectIndex,
  changes: ObjectChanges,
): Task<Pick<ObjectIndex, 'targets' | 'namespaces'>> {
  for (const [id, inTarget] of groupChanges(changes, ({ object, binding }) =>
    isClusterObject(object) ? [] : [binding.target.id],
  )) {
    const { slot = {}, groups: earlier = PersistentMap.empty<NamespaceGroup>() } = targets.get(id) ?? {};
    let groups = earlier;
    for (const [key, { added, removed }] of groupChanges(inTarget, ({ namespaceKey }) => [namespaceKey])) {
      let group = groups.get(key);
      // Additions go first, so that a group whose every object is replaced keeps its slot.
      for (const step of [
        ...splitIntoChunks(added, OBJECTS_PER_STEP).map((chunk) => ({ added: chunk, removed: [] })),
        ...splitIntoChunks(removed, OBJECTS_PER_STEP).map((chunk) => ({ added: [], removed: chunk })),
      ]) {
        group = updateGroup(group, key, step);
        yield;
      }
      const lastVersion = group ?? groups.get(key);
      if (!lastVersion) continue;
      const byTarget = (namespaces.get(getNamespaceId(lastVersion)) ?? PersistentMap.empty()).with(id, group);
      namespaces = namespaces.with(getNamespaceId(lastVersion), byTarget.size > 0 ? byTarget : undefined);
      groups = groups.with(key, group);
    }
    targets = targets.with(id, groups.size > 0 ? { slot, groups } : undefined);
  }
  return { targets, namespaces };
}

function updateSnapshots(snapshots: ObjectIndex['snapshots'], replacement: Replacement): ObjectIndex['snapshots'] {
  const [before, after] = replacement.map((bound) => bound?.bindings.find(({ target }) => target.snapshot)?.target);
  if (before === after) return snapshots;
  const listOthers = (from: typeof snapshots, { project }: Target): Target[] =>
    (from.get(project.root) ?? []).filter((snapshot) => snapshot !== before);
  const withoutOld = before ? snapshots.with(before.project.root, listOthers(snapshots, before)) : snapshots;
  if (!after) return withoutOld;
  const sorted = [...listOthers(withoutOld, after), after].sort((left, right) => compareText(left.id, right.id));
  return withoutOld.with(after.project.root, sorted);
}
