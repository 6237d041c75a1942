import { isDeepEqual, startsWith } from '../../base/collections';
import { resolveScalar } from '../parse/scalars';
import { entryOf, type CollectionNode, type Entry, type Key, type TreeNode } from '../tree';
import { pathsOf, type FieldChange } from './changes';

// Through an anchor, one piece of text is the value of several fields. A change to one of them must spare the others.

/** Where a `*name` is written. */
export interface AliasUse {
  readonly parent: CollectionNode;
  readonly entry: Entry;
  /** The field that it fills. For `<<`, that is the map around it. */
  readonly path: readonly Key[];
  /** For `<<`, the map around it, whose own keys hide what comes in. */
  readonly mergedInto?: CollectionNode;
}

export interface SharingPlan {
  /** The aliases that must give way to a copy of what they stand for. */
  readonly copied: readonly AliasUse[];
  /** The changes that are left. One that is also made at the anchor need not be made again. */
  readonly changes: readonly FieldChange[];
}

/** Undefined for a document without aliases. */
export function planSharing(root: TreeNode, changes: readonly FieldChange[]): SharingPlan | undefined {
  const { uses, writtenAt } = survey(root);
  if (uses.length === 0) return undefined;
  const copied: AliasUse[] = [];
  const implied = new Set<FieldChange>();
  for (const use of uses) {
    const anchor = writtenAt.get(use.entry.value);
    const [here, there] = [changesInside(use.path, use, changes), anchor ? changesInside(anchor, use, changes) : NONE];
    const effectsOf = (found: typeof here): string => [...new Set(found.values())].sort().join('\n');
    if (effectsOf(here) === effectsOf(there)) for (const change of here.keys()) implied.add(change);
    // A value can be set on top of an alias, with no need to copy all of it.
    else if (there.size > 0 || [...here.keys()].some(({ kind }) => kind !== 'set')) copied.push(use);
  }
  return { copied, changes: changes.filter((change) => !implied.has(change)) };
}

const NONE: ReadonlyMap<FieldChange, string> = new Map();

/** The changes to the shared value as it is seen at a path, each with its effect in words that leave out that path. */
function changesInside(
  path: readonly Key[],
  { mergedInto }: AliasUse,
  changes: readonly FieldChange[],
): ReadonlyMap<FieldChange, string> {
  const isHidden = (key: Key | undefined): boolean => key !== undefined && entryOf(mergedInto, key)?.merged === false;
  return new Map(
    changes.flatMap((change) => {
      // To rename, move or remove the field itself leaves its value as it is.
      const least = path.length + Number(change.kind !== 'set');
      const isInside = (one: readonly Key[]): boolean =>
        one.length >= least && startsWith(one, path) && !isHidden(one[path.length]);
      const paths = pathsOf(change);
      const effect = [
        change.kind,
        'value' in change && change.value,
        paths.map((one) => (isInside(one) ? one.slice(path.length) : ['', ...one])),
      ];
      return paths.some(isInside) ? [[change, JSON.stringify(effect)] as const] : [];
    }),
  );
}

function survey(root: TreeNode): { uses: AliasUse[]; writtenAt: Map<TreeNode, readonly Key[]> } {
  const uses: AliasUse[] = [];
  const writtenAt = new Map<TreeNode, readonly Key[]>();
  const visit = (node: TreeNode, path: readonly Key[]): void => {
    writtenAt.set(node, path);
    if (node.kind === 'scalar') return;
    for (const merge of node.merges ?? []) {
      const { value, alias } = merge;
      const [parent, entries] =
        value.kind === 'list' && !alias ? [value, [...value.entries.values()]] : [node, [merge]];
      for (const entry of entries) if (entry.alias) uses.push({ parent, entry, path, mergedInto: node });
    }
    for (const entry of node.entries.values()) {
      if (entry.merged) continue;
      if (entry.alias) uses.push({ parent: node, entry, path: [...path, entry.key] });
      else visit(entry.value, [...path, entry.key]);
    }
  };
  visit(root, []);
  return { uses, writtenAt };
}

/** Whether two trees differ in no field but those that the changes name. */
export function differOnlyIn(
  changes: readonly FieldChange[],
  before: TreeNode | undefined,
  after: TreeNode | undefined,
  path: readonly Key[] = [],
): boolean {
  const named = changes.flatMap(pathsOf);
  if (named.some((one) => startsWith(path, one))) return true;
  const below = changes.filter((change) => pathsOf(change).some((one) => startsWith(one, path)));
  if (below.length === 0 && before?.kind !== after?.kind) return false;
  if (before?.kind === 'scalar' && after?.kind === 'scalar')
    return isDeepEqual(resolveScalar(before), resolveScalar(after));
  const keys = new Set(
    [before, after].flatMap((node) => (node && node.kind !== 'scalar' ? [...node.entries.keys()] : [])),
  );
  return [...keys].every((key) =>
    differOnlyIn(below, entryOf(before, key)?.value, entryOf(after, key)?.value, [...path, key]),
  );
}
