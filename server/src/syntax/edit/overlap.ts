import { isNull } from '../parse/scalars';
import { entryOf, type TreeNode } from '../tree';

/** Whether both set one field, so that merging them would lose a value. */
export function haveOverlap(own: TreeNode | undefined, taken: TreeNode): boolean {
  if (own?.kind !== 'map' || taken.kind !== 'map') return own?.kind !== 'map' || !isNull(taken);
  return [...taken.entries].some(
    ([key, { value }]) => own.entries.has(key) && haveOverlap(entryOf(own, key)?.value, value),
  );
}
