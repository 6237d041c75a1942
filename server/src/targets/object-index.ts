import { compareText } from '../base/collections';
import { PersistentMap } from '../base/persistent-map';
import type { Task } from '../base/task';
import { isDaemonSet, type KubernetesObject } from '../kubernetes/objects/objects';
import { plainTargetIdOf } from './bindings';
import { objectsNotIn, type BoundSource } from './bound-source';
import { groupWithChanges, type NamespaceGroup } from './namespace-group';
import { changesBy, listsWithChanges, type ObjectChanges, type ObjectLists } from './object-lists';
import type { Target, TargetObject } from './target-object';

type Groups = PersistentMap<NamespaceGroup>;

/** The namespace groups of one target. */
export interface TargetGroups {
  /** The same in every version, for the memo. */
  readonly slot: object;
  readonly groups: Groups;
}

/** Every object in every target, indexed so that a change costs what it touches. */
export interface ObjectIndex {
  /** By target id. */
  readonly targets: PersistentMap<TargetGroups>;
  /** The same groups, by project and namespace, and then by target id. */
  readonly namespaces: PersistentMap<Groups>;
  /** Nodes and classes, by `clusterObjectsKeyOf`. */
  readonly clusterObjects: ObjectLists;
  /** By target id. */
  readonly daemonSets: ObjectLists;
  /** The objects that ask for resources that no total holds, by target id. */
  readonly uncounted: ObjectLists;
  /** LimitRanges whose namespace is a placeholder, by target id. */
  readonly unplacedRanges: ObjectLists;
  /** By project root. A snapshot counts even if it holds no object. */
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

export function* indexWith(index: ObjectIndex, replacements: readonly Replacement[]): Task<ObjectIndex> {
  const changes = {
    added: replacements.flatMap(([before, after]) => objectsNotIn(before, after)),
    removed: replacements.flatMap(([before, after]) => objectsNotIn(after, before)),
  };
  const byTargetWhere =
    (holds: (object: KubernetesObject) => boolean) =>
    ({ object, binding }: TargetObject) =>
      holds(object) ? [binding.target.id] : [];
  return {
    ...(yield* groupsWith(index, changes)),
    clusterObjects: listsWithChanges(index.clusterObjects, changes, ({ object, binding }) =>
      isClusterObject(object) ? [clusterObjectsKeyOf(binding.target)] : [],
    ),
    daemonSets: listsWithChanges(index.daemonSets, changes, byTargetWhere(isDaemonSet)),
    uncounted: listsWithChanges(
      index.uncounted,
      changes,
      byTargetWhere(({ uncountedBlock, uncharged }) => uncountedBlock !== undefined && !uncharged),
    ),
    unplacedRanges: listsWithChanges(
      index.unplacedRanges,
      changes,
      byTargetWhere(({ type, namespace }) => type === 'limit-range' && namespace?.unknown === true),
    ),
    snapshots: replacements.reduce(snapshotsWith, index.snapshots),
  };
}

export function groupAt({ targets }: ObjectIndex, targetId: string, namespaceKey: string): NamespaceGroup | undefined {
  return targets.get(targetId)?.groups.get(namespaceKey);
}

/** The groups of the same namespace in every target of the project. */
export function groupsLike({ namespaces }: ObjectIndex, group: NamespaceGroup): NamespaceGroup[] {
  return namespaces.get(namespaceIdOf(group))?.values() ?? [];
}

/** Written nodes and classes serve their whole project. Those of any other target serve that target alone. */
function clusterObjectsKeyOf({ id, kind, project }: Target): string {
  return kind === 'plain' || kind === 'listed' ? plainTargetIdOf(project) : id;
}

export function isClusterObject({ type }: KubernetesObject): boolean {
  return type === 'node' || type === 'runtime-class' || type === 'priority-class';
}

function namespaceIdOf({ target, key }: NamespaceGroup): string {
  return `${target.project.root}\0${key}`;
}

function* groupsWith(
  { targets, namespaces }: ObjectIndex,
  changes: ObjectChanges,
): Task<Pick<ObjectIndex, 'targets' | 'namespaces'>> {
  for (const [id, inTarget] of changesBy(changes, ({ object, binding }) =>
    isClusterObject(object) ? [] : [binding.target.id],
  )) {
    const { slot = {}, groups: earlier = PersistentMap.empty<NamespaceGroup>() } = targets.get(id) ?? {};
    let groups = earlier;
    for (const [key, { added, removed }] of changesBy(inTarget, ({ namespaceKey }) => [namespaceKey])) {
      let group = groups.get(key);
      // Additions go first, so that a group whose every object is replaced keeps its slot.
      for (const step of [
        ...inSteps(added).map((some) => ({ added: some, removed: [] })),
        ...inSteps(removed).map((some) => ({ added: [], removed: some })),
      ]) {
        group = groupWithChanges(group, key, step);
        yield;
      }
      const either = group ?? groups.get(key);
      if (!either) continue;
      const alike = (namespaces.get(namespaceIdOf(either)) ?? PersistentMap.empty()).with(id, group);
      namespaces = namespaces.with(namespaceIdOf(either), alike.size > 0 ? alike : undefined);
      groups = groups.with(key, group);
    }
    targets = targets.with(id, groups.size > 0 ? { slot, groups } : undefined);
  }
  return { targets, namespaces };
}

function inSteps(objects: readonly TargetObject[]): TargetObject[][] {
  const steps = Math.ceil(objects.length / OBJECTS_PER_STEP);
  return Array.from({ length: steps }, (_, step) =>
    objects.slice(step * OBJECTS_PER_STEP, (step + 1) * OBJECTS_PER_STEP),
  );
}

function snapshotsWith(snapshots: ObjectIndex['snapshots'], replacement: Replacement): ObjectIndex['snapshots'] {
  const [before, after] = replacement.map((bound) => bound?.bindings.find(({ target }) => target.snapshot)?.target);
  if (before === after) return snapshots;
  const others = (from: typeof snapshots, { project }: Target): Target[] =>
    (from.get(project.root) ?? []).filter((one) => one !== before);
  const without = before ? snapshots.with(before.project.root, others(snapshots, before)) : snapshots;
  return after
    ? without.with(
        after.project.root,
        [...others(without, after), after].sort((left, right) => compareText(left.id, right.id)),
      )
    : without;
}
