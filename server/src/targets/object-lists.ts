import { getOrCreate } from '../base/collections';
import type { PersistentMap } from '../base/persistent-map';
import { compareObjects } from './definitions';
import type { TargetObject } from './target-object';

/** Objects that came and went. */
export interface ObjectChanges<T extends TargetObject = TargetObject> {
  readonly added: readonly T[];
  readonly removed: readonly T[];
}

/** Lists of objects by a key, each in stable order. A list that a change does not touch stays the very same. */
export type ObjectLists = PersistentMap<readonly TargetObject[]>;

export const NO_OBJECTS: readonly never[] = [];

export function withChanges<T extends TargetObject>(
  list: readonly T[],
  { added, removed }: ObjectChanges<T>,
): readonly T[] {
  if (added.length + removed.length === 0) return list;
  const gone = new Set(removed);
  return [...list.filter((one) => !gone.has(one)), ...added].sort(compareObjects);
}

export function listsWithChanges(
  lists: ObjectLists,
  changes: ObjectChanges,
  keysOf: (one: TargetObject) => readonly string[],
): ObjectLists {
  let result = lists;
  for (const [key, own] of changesBy(changes, keysOf)) {
    const list = withChanges(lists.get(key) ?? NO_OBJECTS, own);
    result = result.with(key, list.length > 0 ? list : undefined);
  }
  return result;
}

export function changesBy(
  changes: ObjectChanges,
  keysOf: (one: TargetObject) => readonly string[],
): Map<string, ObjectChanges> {
  const byKey = new Map<string, { added: TargetObject[]; removed: TargetObject[] }>();
  for (const side of ['added', 'removed'] as const) {
    for (const one of changes[side])
      for (const key of keysOf(one)) getOrCreate(byKey, key, () => ({ added: [], removed: [] }))[side].push(one);
  }
  return byKey;
}
