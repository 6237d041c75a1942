// Which objects the `target` of a kustomization's patch selects. What is not understood here rules nothing out.
import { getOrCreate } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import { parse } from '../../syntax/parse/parse';
import { nodeAt, type TreeNode } from '../../syntax/tree';

/** A rendered object, and the names that it may have had when a patch was applied. */
export interface Patched {
  readonly manifest: Manifest;
  readonly object: KubernetesObject;
  readonly names: readonly string[];
}

/** Words, alternatives and up to two `.*`, which cannot take long to match. */
const SIMPLE_PATTERN = /^[\w|^$.-]*(?:(?<=\.)\*[\w|^$.-]*){0,2}$/;
const EQUALITY = /^\s*([\w./-]+)\s*(!=|==?)\s*([\w.-]*)\s*$/;

const wholeTrees = new WeakMap<Manifest, { root: TreeNode | undefined }>();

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

function meetsSelector(selector: string | undefined, map: string, { manifest, object }: Patched): boolean {
  return (selector?.split(',') ?? []).every((term) => {
    const [, key, operator, value] = EQUALITY.exec(term) ?? [];
    if (key === undefined) return true;
    // The manifest's own tree has dropped the labels.
    const { root } = getOrCreate(wholeTrees, manifest, () => parse(manifest.text));
    const node = nodeAt(root, [...object.origin.path, 'metadata', map, key]);
    return (node?.kind === 'scalar' && node.text === value) !== (operator === '!=');
  });
}
