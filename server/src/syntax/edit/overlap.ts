import { isNull } from '../parse/scalars';
import { getEntry, type TreeNode } from '../tree';

/** Whether two values set the same field, so that merging `source` into `destination` would lose a value. */
export function haveOverlap(source: TreeNode | undefined, destination: TreeNode): boolean {
  if (source?.kind !== 'map' || destination.kind !== 'map') return source?.kind !== 'map' || !isNull(destination);
  return [...destination.entries].some(
    ([key, { value }]) => source.entries.has(key) && haveOverlap(getEntry(source, key)?.value, value),
  );
}
