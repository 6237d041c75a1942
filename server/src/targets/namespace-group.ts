import { getOrCreate } from '../base/collections';
import type { Memo } from '../base/memo';
import { PersistentMap } from '../base/persistent-map';
import {
  getPodSets,
  type KubernetesObject,
  type ObjectReference,
  type PolicyObject,
} from '../kubernetes/objects/objects';
import { listPossibleAdopters } from '../kubernetes/quota/charges';
import { getCurrentGroup } from '../manifest/kinds';
import { getNearestIndex } from './nearest-index';
import { compareObjects, getNameKey, isOfType, isSameTarget, type Target, type TargetObject } from './target-object';

export interface ObjectChanges<T extends TargetObject = TargetObject> {
  readonly added: readonly T[];
  readonly removed: readonly T[];
}

/** Sorted lists of objects, by key. A list that a change does not touch keeps its identity. */
export type ObjectLists = PersistentMap<readonly TargetObject[]>;

export const NO_OBJECTS: readonly never[] = [];

/** The objects of one target that share a namespace, and so share policy and totals. */
export interface NamespaceGroup {
  readonly target: Target;
  readonly key: string;
  /** A memo key that is the same in every version of the group. */
  readonly slot: object;
  /** The definitions of each object, by name key. */
  readonly definitions: ObjectLists;
  /** Autoscalers, Rollouts and PVCs, by the name key of the workload that they refer to. */
  readonly referrers: ObjectLists;
  /** The group's LimitRanges and ResourceQuotas. */
  readonly policy: readonly TargetObject<PolicyObject>[];
  /** The definitions of the Namespace object that have labels or annotations for a sidecar injector. */
  readonly namespaces: readonly TargetObject[];
}

/** Returns the group after the changes, or undefined if no object is left in it. */
export function updateGroup(
  group: NamespaceGroup | undefined,
  key: string,
  changes: ObjectChanges,
): NamespaceGroup | undefined {
  const noLists: ObjectLists = PersistentMap.empty();
  const definitions = updateLists(group?.definitions ?? noLists, changes, ({ nameKey }) => [nameKey]);
  const [added] = changes.added;
  const newTarget = added && toSharedTarget(added.binding.target);
  // The group keeps its target object while that is unchanged, so that memoised results stay valid.
  const target = group && (!newTarget || isSameTarget(group.target, newTarget)) ? group.target : newTarget;
  if (!target || definitions.size === 0) return undefined;
  return {
    target,
    key,
    slot: group?.slot ?? {},
    definitions,
    referrers: updateLists(group?.referrers ?? noLists, changes, (targetObject) =>
      listReferences(targetObject.object).map((reference) => getNameKey(targetObject, reference)),
    ),
    policy: updateList(group?.policy ?? NO_OBJECTS, {
      added: changes.added.filter(isPolicy),
      removed: changes.removed.filter(isPolicy),
    }),
    namespaces: updateList(group?.namespaces ?? NO_OBJECTS, {
      added: changes.added.filter(isLabelledNamespace),
      removed: changes.removed.filter(isLabelledNamespace),
    }),
  };
}

/** The plain files of one group may differ in whether they are deployed, unless they are all examples. */
function toSharedTarget(target: Target): Target {
  const isMixed = target.kind === 'plain' && target.notDeployed !== undefined && target.notDeployed !== 'example';
  return isMixed ? { ...target, notDeployed: undefined } : target;
}

/** Returns the name keys of the objects that changed, and of those linked to a changed object by a reference. */
export function listChangedNames(before: NamespaceGroup, after: NamespaceGroup): Set<string> {
  const redefined = after.definitions.changedSince(before.definitions);
  const referring = redefined.flatMap((name) => after.referrers.get(name) ?? []).map(({ nameKey }) => nameKey);
  return new Set([...redefined, ...referring, ...after.referrers.changedSince(before.referrers)]);
}

/** Returns the definitions that a reference points to: those in the referrer's file, or else the nearest ones. */
export function resolveReference(
  memo: Memo,
  group: NamespaceGroup,
  referrer: TargetObject,
  reference: ObjectReference | undefined,
): readonly TargetObject[] {
  if (!reference) return NO_OBJECTS;
  const named = group.definitions.get(getNameKey(referrer, reference)) ?? NO_OBJECTS;
  const apiGroup = getCurrentGroup(reference.group ?? '', reference.kind);
  const isOfGroup = ({ object }: TargetObject): boolean =>
    reference.group === undefined ||
    object.group === reference.group ||
    getCurrentGroup(object.group, object.kind) === apiGroup;
  const candidates = named.every(isOfGroup) ? named : named.filter(isOfGroup);
  return candidates.length < 2 ? candidates : getNearestIndex(memo, candidates).inSourceOrNearest(referrer.binding);
}

function isPolicy(targetObject: TargetObject): targetObject is TargetObject<PolicyObject> {
  return isOfType(targetObject, 'limit-range') || isOfType(targetObject, 'quota');
}

function isLabelledNamespace({ object }: TargetObject): boolean {
  const metadata = object.type === 'other' ? object.metadata : undefined;
  return metadata !== undefined && metadata.labels.size + metadata.annotations.size > 0;
}

function listReferences(object: KubernetesObject): ObjectReference[] {
  if (object.type === 'claim') return listPossibleAdopters(object);
  if ('scales' in object) return object.scales ? [object.scales] : [];
  return getPodSets(object).flatMap(({ templateFrom }) => templateFrom ?? []);
}

function updateList<T extends TargetObject>(list: readonly T[], { added, removed }: ObjectChanges<T>): readonly T[] {
  if (added.length + removed.length === 0) return list;
  const gone = new Set(removed);
  return [...list.filter((object) => !gone.has(object)), ...added].sort(compareObjects);
}

export function updateLists(
  lists: ObjectLists,
  changes: ObjectChanges,
  getKeys: (object: TargetObject) => readonly string[],
): ObjectLists {
  let result = lists;
  for (const [key, listChanges] of groupChanges(changes, getKeys)) {
    const list = updateList(lists.get(key) ?? NO_OBJECTS, listChanges);
    result = result.with(key, list.length > 0 ? list : undefined);
  }
  return result;
}

export function groupChanges(
  changes: ObjectChanges,
  getKeys: (object: TargetObject) => readonly string[],
): Map<string, ObjectChanges> {
  const byKey = new Map<string, { added: TargetObject[]; removed: TargetObject[] }>();
  for (const side of ['added', 'removed'] as const) {
    for (const object of changes[side])
      for (const key of getKeys(object)) getOrCreate(byKey, key, () => ({ added: [], removed: [] }))[side].push(object);
  }
  return byKey;
}
