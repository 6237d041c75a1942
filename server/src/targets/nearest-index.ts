import { groupBy, groupByEach } from '../base/collections';
import type { Memo } from '../base/memo';
import { listAncestors } from '../base/paths';
import { hashString } from '../base/persistent-map';
import { compareObjects, filterByContext, type TargetBinding, type TargetObject } from './target-object';

const NONE: readonly never[] = [];

/** Finds the objects that share the deepest ancestor folder with a given folder, without scanning the rest. */
export class NearestIndex<T extends TargetObject = TargetObject> {
  private readonly byAncestor: ReadonlyMap<string, readonly T[]>;
  private readonly byFolder: ReadonlyMap<string, readonly T[]>;
  private readonly bySource: ReadonlyMap<string, readonly T[]>;

  constructor(readonly all: readonly T[]) {
    this.byAncestor = groupByEach(all, ({ binding }) => listAncestors(binding.folder));
    this.byFolder = groupBy(all, ({ binding }) => binding.folder);
    this.bySource = groupBy(all, ({ binding }) => binding.source);
  }

  inSource({ source }: TargetBinding): readonly T[] {
    return this.bySource.get(source) ?? NONE;
  }

  /** Unrelated folders often reuse a name, so only the objects in the same file, or else the nearest ones, count. */
  inSourceOrNearest(binding: TargetBinding): readonly T[] {
    return this.bySource.get(binding.source) ?? this.nearestTo(binding.folder);
  }

  /** Returns the objects that are directly in the folder or in one of its ancestors. */
  inOrAbove(folder: string): readonly T[] {
    const lists = [...listAncestors(folder)]
      .map((path) => this.byFolder.get(path))
      .filter((list) => list !== undefined);
    return lists.length > 1 ? lists.flat().sort(compareObjects) : (lists[0] ?? NONE);
  }

  nearestTo(folder: string): readonly T[] {
    for (const ancestor of this.all.length > 0 ? listAncestors(folder) : []) {
      const objects = this.byAncestor.get(ancestor);
      if (objects) return objects;
    }
    return NONE;
  }
}

export function getNearestIndex<T extends TargetObject>(
  memo: Memo,
  objects: readonly T[],
  context?: string,
): NearestIndex<T> {
  return memo.get(memo.slot(objects, context ?? ''), buildIndex<T>, { objects, context });
}

function buildIndex<T extends TargetObject>(inputs: { objects: readonly T[]; context?: string }): NearestIndex<T> {
  return new NearestIndex(filterByContext(inputs.objects, inputs.context));
}

/** Returns a key that identifies a list of objects, and stays the same while only their values are edited. */
export function getSelectionKey(memo: Memo, objects: readonly TargetObject[]): string {
  return memo.get(objects, describeSelection, { objects });
}

function describeSelection({ objects }: { objects: readonly TargetObject[] }): string {
  const names = objects.map(({ binding, identity }) => `${binding.source} ${identity}`);
  return `${names[0] ?? ''} ${names.length} ${hashString(names.join())}`;
}
