import { getOrCreate, groupBy } from '../base/collections';
import { ancestorsOf } from '../base/paths';
import type { Member } from './target-object';

const NONE: readonly Member[] = [];

/** Finds the members that share the deepest folder with a place, without looking at the others. */
export class NearestIndex {
  private readonly below = new Map<string, Member[]>();

  private readonly byFolder: Map<string, Member[]>;

  constructor(members: readonly Member[]) {
    this.byFolder = groupBy(members, ({ folder }) => folder);
    for (const member of members) {
      for (const folder of ancestorsOf(member.folder)) getOrCreate(this.below, folder, (): Member[] => []).push(member);
    }
  }

  in(folder: string): readonly Member[] {
    return this.byFolder.get(folder) ?? NONE;
  }

  /** The same array for every folder with the same answer. */
  at(folder: string): readonly Member[] {
    if (this.below.size === 0) return NONE;
    for (const ancestor of ancestorsOf(folder)) {
      const members = this.below.get(ancestor);
      if (members) return members;
    }
    return NONE;
  }
}
