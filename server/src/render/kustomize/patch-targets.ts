// Which objects the `target` of a kustomization's patch selects. What is not understood here rules nothing out.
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
const EQUALITY = /^\s*([\w./-]+)\s*(!=|==?)\s*([\w.-]*)\s*$/;

export function selects(target: Field, patched: Patched): boolean {
  return (
    matchesAny(target.get('kind').string(), [patched.object.kind]) &&
    matchesAny(target.get('name').string(), [...patched.names, patched.object.name ?? '']) &&
    meetsSelector(target.get('labelSelector').string(), 'labels', patched) &&
    meetsSelector(target.get('annotationSelector').string(), 'annotations', patched)
  );
}

function matchesAny(pattern: string | undefined, texts: readonly string[]): boolean {
  if (pattern === undefined || !SIMPLE_PATTERN.test(pattern)) return true;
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
