import type { PersistentMap } from '../../base/persistent-map';

/** The paths in a map that lie in a folder, at any depth, in order. */
export function pathsBelow(files: PersistentMap<unknown>, folder: string): string[] {
  const sorted = files.sortedKeys();
  const firstFrom = (start: string): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle] ?? '') < start) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  // 0 is the character after the slash.
  return sorted.slice(firstFrom(`${folder}/`), firstFrom(`${folder}0`));
}
