import type { TreeNode } from '../tree';
import type { FieldChange, Splice } from './changes';
import { styleOf } from './draft';
import { CannotSplice, Splicer } from './splicer';

/** The smallest text edits for the changes, in order; undefined when they would lose or garble something. */
export function splice(
  text: string,
  root: TreeNode,
  changes: readonly FieldChange[],
  style = styleOf(text, root),
): Splice[] | undefined {
  try {
    const splices = new Splicer(text, style)
      .apply(root, changes)
      .sort((left, right) => left.start - right.start || left.end - right.end);
    return splices.some((one, index) => one.start < (splices[index - 1]?.end ?? 0)) ? undefined : splices;
  } catch (error) {
    if (error instanceof CannotSplice) return undefined;
    throw error;
  }
}
