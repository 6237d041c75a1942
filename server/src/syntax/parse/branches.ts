// In a template of values, the branches of an `if` often set the same key. YAML keeps only the last of equal keys, so
// each earlier one gets a key of its own, by which a path can name it.
import { getEntry, type Entry, type Key, type TreeNode } from '../tree';

const BRANCH_PREFIX = /^\{\{\d+\}\}/;

/** Whether a tree holds values or settings, as opposed to a Kubernetes object. */
export function isUntyped(root: TreeNode | undefined): boolean {
  return getEntry(root, 'apiVersion') === undefined;
}

/** Adds each overridden duplicate of a key to its map, as `{{1}}key`, `{{2}}key` and so on. The tree is changed in place. */
export function exposeBranches(node: TreeNode): void {
  if (node.kind === 'scalar') return;
  if ([...node.entries.values()].some(({ overrides }) => overrides)) {
    const entries = [...node.entries.values()].flatMap(listBranches);
    node.entries = new Map(entries.map((entry) => [entry.key, entry]));
  }
  for (const { value, alias, merged } of node.entries.values()) if (!alias && !merged) exposeBranches(value);
}

/** Returns a key as it is written in the text. */
export function toWrittenKey(key: Key | undefined): string {
  const text = String(key ?? '');
  return text.startsWith('{{') ? text.replace(BRANCH_PREFIX, '') : text;
}

function listBranches(last: Entry): Entry[] {
  const earlier: Entry[] = [];
  for (let entry = last.overrides; entry; entry = entry.overrides) earlier.push(entry);
  return [...earlier.reverse().map((entry, index) => ({ ...entry, key: `{{${index + 1}}}${entry.key}` })), last];
}
