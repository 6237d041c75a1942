import { getOrCreate } from '../base/collections';
import type { PersistentMap } from '../base/persistent-map';
import { compareObjects } from './definitions';
import type { TargetObject } from './target-object';

export interface ObjectChanges<T extends TargetObject = TargetObject> {
  readonly added: readonly T[];
  readonly removed: readonly T[];
}

/** Sorted lists of objects, by key. A list that a change does not touch keeps its identity. */
export type ObjectLists = PersistentMap<readonly TargetObject[]>;

export const NO_OBJECTS: readonly never[] = [];

export function updateList<T extends TargetObject>(
  list: readonly T[],
  { added, removed }: ObjectChanges<T>,
): readonly T[] {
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
