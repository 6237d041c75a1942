// Which objects the `target` of a kustomization's patch selects. What is not understood here rules nothing out.
import { groupByEach } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Field } from '../../manifest/field';
import { nodeAt, type TreeNode } from '../../syntax/tree';

/** A rendered object, and the names that it may have had when a patch was applied. */
export interface Patched {
  /** The whole tree of its document, since the manifest's own has dropped the labels. */
  readonly wholeTree: () => TreeNode | undefined;
  readonly object: KubernetesObject;
  readonly names: readonly string[];
}

/** Words, alternatives and up to two `.*`, which cannot take long to match. */
const SIMPLE_PATTERN = /^[\w|^$.-]*(?:(?<=\.)\*[\w|^$.-]*){0,2}$/;
const LITERAL_NAME = /^[\w-]+$/;
const EQUALITY = /^\s*([\w./-]+)\s*(!=|==?)\s*([\w.-]*)\s*$/;

export function selects(target: Field, patched: Patched): boolean {
  return (
    matchesAny(target.get('kind').string(), [patched.object.kind]) &&
    matchesAny(target.get('name').string(), [...patched.names, patched.object.name ?? '']) &&
    meetsSelector(target.get('labelSelector').string(), 'labels', patched) &&
    meetsSelector(target.get('annotationSelector').string(), 'annotations', patched)
  );
}

/** The one name that a target selects. Undefined if it has a pattern or no name. */
export function literalNameOf(target: Field): string | undefined {
  const name = target.get('name').string();
  return name !== undefined && LITERAL_NAME.test(name) ? name : undefined;
}

/**
 * Gives the items that may concern an object with some names, in their original order, so that no object is compared
 * with every patch. An item for which `listNames` includes undefined may concern any object.
 */
export function indexByName<T>(
  items: readonly T[],
  listNames: (item: T) => readonly (string | undefined)[],
): (names: readonly (string | undefined)[]) => T[] {
  const byName = groupByEach(items.entries(), ([, item]) => listNames(item));
  return (names) =>
    [...new Set([undefined, ...names].flatMap((name) => byName.get(name) ?? []))]
      .sort(([left], [right]) => left - right)
      .map(([, item]) => item);
}

function matchesAny(pattern: string | undefined, texts: readonly string[]): boolean {
  if (pattern === undefined || !SIMPLE_PATTERN.test(pattern)) return true;
  if (LITERAL_NAME.test(pattern)) return texts.includes(pattern);
  return texts.some((text) => new RegExp(`^(?:${pattern})$`).test(text));
}

function meetsSelector(selector: string | undefined, map: string, { wholeTree, object }: Patched): boolean {
  return (selector?.split(',') ?? []).every((term) => {
    const [, key, operator, value] = EQUALITY.exec(term) ?? [];
    if (key === undefined) return true;
    const node = nodeAt(wholeTree(), [...object.origin.path, 'metadata', map, key]);
    return (node?.kind === 'scalar' && node.text === value) !== (operator === '!=');
  });
}
