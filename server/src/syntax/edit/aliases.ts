// With an anchor, one piece of text is the value of several fields. A change to one field must not change the others.
import { isDeepEqual, startsWith } from '../../base/collections';
import { resolveScalar } from '../parse/scalars';
import { getEntry, type CollectionNode, type Entry, type Key, type TreeNode } from '../tree';
import { listTouchedPaths, type FieldChange } from './changes';

/** One occurrence of an alias (`*name`). */
export interface AliasUse {
  readonly parent: CollectionNode;
  readonly entry: Entry;
  /** The path of the field whose value is the alias. For `<<`, this is the path of the enclosing map. */
  readonly path: readonly Key[];
  /** For `<<`, the enclosing map, whose own keys override the merged ones. */
  readonly mergedInto?: CollectionNode;
}

export interface AliasPlan {
  /** The aliases that must be replaced with a copy of their anchored value. */
  readonly inlined: readonly AliasUse[];
  /** The changes that remain to be made. A change that is also made at the anchor is left out. */
  readonly changes: readonly FieldChange[];
}

/** Decides which aliases to inline so that changes affect only their own fields. Returns undefined without aliases. */
export function planAroundAliases(root: TreeNode, changes: readonly FieldChange[]): AliasPlan | undefined {
  const { uses, writtenAt } = findAliases(root);
  if (uses.length === 0) return undefined;
  const aliasesToInline: AliasUse[] = [];
  const impliedChanges = new Set<FieldChange>();
  for (const use of uses) {
    const anchor = writtenAt.get(use.entry.value);
    const [atAlias, atAnchor] = [
      findChangesInside(use.path, use, changes),
      anchor ? findChangesInside(anchor, use, changes) : NO_CHANGES,
    ];
    const describeEffects = (effects: typeof atAlias): string => [...new Set(effects.values())].sort().join('\n');
    // If the alias and its anchor get the same changes, changing the anchor is enough.
    if (describeEffects(atAlias) === describeEffects(atAnchor))
      for (const change of atAlias.keys()) impliedChanges.add(change);
    // A value can be set on top of an alias through a merge key, with no need to copy the anchored value.
    else if (atAnchor.size > 0 || [...atAlias.keys()].some(({ kind }) => kind !== 'set')) aliasesToInline.push(use);
  }
  return { inlined: aliasesToInline, changes: changes.filter((change) => !impliedChanges.has(change)) };
}

const NO_CHANGES: ReadonlyMap<FieldChange, string> = new Map();

/**
 * Returns the changes that fall inside the shared value at `path`. Each maps to a description of its effect relative to
 * `path`, so that the effects at an alias and at its anchor can be compared.
 */
function findChangesInside(
  path: readonly Key[],
  { mergedInto }: AliasUse,
  changes: readonly FieldChange[],
): ReadonlyMap<FieldChange, string> {
  const isOverridden = (key: Key | undefined): boolean =>
    key !== undefined && getEntry(mergedInto, key)?.merged === false;
  return new Map(
    changes.flatMap((change) => {
      // Renaming, moving or removing the field at `path` itself does not change its value.
      const minLength = path.length + Number(change.kind !== 'set');
      const isInside = (touched: readonly Key[]): boolean =>
        touched.length >= minLength && startsWith(touched, path) && !isOverridden(touched[path.length]);
      const paths = listTouchedPaths(change);
      const effect = [
        change.kind,
        'value' in change && change.value,
        paths.map((touched) => (isInside(touched) ? touched.slice(path.length) : ['', ...touched])),
      ];
      return paths.some(isInside) ? [[change, JSON.stringify(effect)] as const] : [];
    }),
  );
}

/** Returns every alias, and the path at which each node is written. */
function findAliases(root: TreeNode): { uses: AliasUse[]; writtenAt: Map<TreeNode, readonly Key[]> } {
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
  const touchedPaths = changes.flatMap(listTouchedPaths);
  if (touchedPaths.some((touched) => startsWith(path, touched))) return true;
  const below = changes.filter((change) => listTouchedPaths(change).some((touched) => startsWith(touched, path)));
  if (below.length === 0 && before?.kind !== after?.kind) return false;
  if (before?.kind === 'scalar' && after?.kind === 'scalar')
    return isDeepEqual(resolveScalar(before), resolveScalar(after));
  const keys = new Set(
    [before, after].flatMap((node) => (node && node.kind !== 'scalar' ? [...node.entries.keys()] : [])),
  );
  return [...keys].every((key) =>
    differOnlyIn(below, getEntry(before, key)?.value, getEntry(after, key)?.value, [...path, key]),
  );
}
