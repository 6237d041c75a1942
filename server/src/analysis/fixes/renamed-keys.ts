// A file may have a misspelt key, such as `limit`, while another file of the same render has the right one.
// The fix is a plain rename in the source, but in the rendered output the two keys become one.
import { isSameOrigin, parentOf, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { Tracer } from '../../render/trace';
import { set, type Edit } from '../../rules/fix';
import { haveOverlap } from '../../syntax/edit/overlap';
import { isNull } from '../../syntax/parse/scalars';
import { nodeAt, type TreeNode } from '../../syntax/tree';

/** The key that an edit renames a field to, or merges it into beside itself. */
export function findNewKey(edit: Edit): string | undefined {
  if (edit.kind === 'rename') return edit.to;
  const isBeside = edit.kind === 'merge' && isSameOrigin(parentOf(edit), parentOf({ ...edit, path: edit.into }));
  return isBeside ? String(edit.into.at(-1)) : undefined;
}

/** A source is renamed if it lacks the new key, and merged if it has that key and no value would be lost. */
export function renameInSource(edit: Edit, origin: Origin, newKey: string): Edit | undefined {
  const { root } = origin.document as Manifest;
  const into = origin.path.with(-1, newKey);
  const taken = nodeAt(root, into);
  if (edit.kind === 'rename') return taken ? undefined : { ...edit, ...origin };
  return taken && !haveOverlap(nodeAt(root, origin.path), taken) ? { ...origin, kind: 'merge', into } : undefined;
}

/** What becomes of a rendered field when its key changes at `source`. Each value replaces one from a less specific file. */
export function renameInOutput(trace: Tracer, field: Origin, source: Origin, newKey: string): Edit[] {
  const document = field.document as Manifest;
  const into = field.path.with(-1, newKey);
  if (!nodeAt(document.root, into)) return [{ ...field, kind: 'rename', to: newKey }];
  const values = listScalars(nodeAt(document.root, field.path), []).flatMap(({ path, text }) => {
    const target = { document, path: [...into, ...path] };
    const overrides = nodeAt(document.root, target.path) ? trace(document, target.path)?.overrides : undefined;
    return (overrides?.some((place) => place.document === source.document) ?? true) ? [set(target, text)] : [];
  });
  return [{ ...field, kind: 'remove' }, ...values];
}

function listScalars(node: TreeNode | undefined, path: FieldPath): { path: FieldPath; text: string }[] {
  if (!node || node.kind === 'scalar') return node && !isNull(node) ? [{ path, text: node.text }] : [];
  return [...node.entries.values()].flatMap(({ key, value }) => listScalars(value, [...path, key]));
}
