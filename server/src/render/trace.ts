// Neither kustomize nor helm says where a field came from. Markers show it, and so do its path and its literal.
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { isWithin, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import { quantityOf } from '../kubernetes/quantity';
import type { Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import { resolveScalar } from '../syntax/parse/scalars';
import { entryOf, nodeAt, type Key, type TreeNode } from '../syntax/tree';

export type FileLookup = (path: string) => SourceFile | undefined;

export interface Trace {
  readonly origin: Origin;
  /** False when this is only the source of the object, and so no place for a fix. */
  readonly exact: boolean;
  /** How far its file is from the environment: an overlay's patch or a release's values come before a base or a chart. */
  readonly layer: number;
  /** Where a more specific file could set the field instead, the most specific first. */
  readonly overrides: readonly Origin[];
  /** For a field that the output lacks, every place that could supply it. */
  readonly suppliers: readonly Origin[];
  /** Every place that has a say in the field, or would if it were written, whichever wins. */
  readonly places: readonly Origin[];
}

/** For a field whose own source was not found. */
export function inexact(origin: Origin, { suppliers = [], places = [] }: Partial<Trace> = {}): Trace {
  return { origin, exact: false, layer: Infinity, overrides: [], suppliers, places };
}

/** For a field that one place alone decides. */
export function setAt(origin: Origin, layer: number): Trace {
  return { origin, exact: true, layer, overrides: [], suppliers: [], places: [origin] };
}

/** Leads from a field of a rendered document to the place where the user must edit it. */
export type Tracer = (rendered: Manifest, path: FieldPath) => Trace | undefined;

/** An object in a source file. */
export interface SourceObject {
  readonly manifest: Manifest;
  readonly object: KubernetesObject;
}

export interface Followed {
  readonly origin: Origin;
  /** Undefined when the source does not have the field. */
  readonly node: TreeNode | undefined;
  /** Whether the source has every list item on the way, so that the field could be added. */
  readonly reachable: boolean;
}

export function objectAt(manifest: Manifest, path: FieldPath): KubernetesObject | undefined {
  return manifest.objects.find(({ origin }) => isWithin({ document: manifest, path }, origin));
}

/** Follows a rendered field into a source object. List items are matched by name, since their order may differ. */
export function follow(
  source: { readonly manifest: Manifest; readonly object: { readonly origin: Origin } },
  rendered: Manifest,
  renderedObject: KubernetesObject,
  path: FieldPath,
): Followed {
  const sourcePath = [...source.object.origin.path];
  let node = nodeAt(source.manifest.root, sourcePath);
  let renderedNode = nodeAt(rendered.root, renderedObject.origin.path);
  for (const key of path.slice(renderedObject.origin.path.length)) {
    renderedNode = entryOf(renderedNode, key)?.value;
    const sourceKey = typeof key === 'number' ? matchingItem(node, renderedNode, key) : key;
    if (sourceKey === undefined) return { origin: source.object.origin, node: undefined, reachable: false };
    sourcePath.push(sourceKey);
    node = entryOf(node, sourceKey)?.value;
  }
  return { origin: { document: source.manifest, path: sourcePath }, node, reachable: true };
}

function matchingItem(list: TreeNode | undefined, renderedItem: TreeNode | undefined, index: number): Key | undefined {
  if (list?.kind !== 'list') return undefined;
  const nameOf = (item: TreeNode | undefined): TreeNode | undefined =>
    nodeAt(item, ['name']) ?? nodeAt(item, ['metadata', 'name']) ?? nodeAt(item, ['type']);
  const wanted = nameOf(renderedItem);
  if (!wanted) return list.entries.has(index) ? index : undefined;
  const items = [...list.entries.values()].map(({ key, value }) => ({ key, name: nameOf(value) }));
  const templated = items.filter(({ name }) => name?.kind === 'scalar' && name.placeholder);
  return (items.find(({ name }) => isSameLiteral(name, wanted)) ?? (templated.length === 1 ? templated[0] : undefined))
    ?.key;
}

/** Rendering may change quotes, and respell a plain number. */
export function isSameLiteral(left: TreeNode | undefined, right: TreeNode | undefined): boolean {
  if (left?.kind !== 'scalar' || right?.kind !== 'scalar') return false;
  if (left.text === right.text) return true;
  const [first, second] = [resolveScalar(left), resolveScalar(right)];
  if (first.type === 'null' || second.type === 'null') return first.type === second.type;
  if (first.type !== 'number' || !('text' in second)) return false;
  const nanos = quantityOf(first.text)?.nanos;
  return nanos !== undefined && nanos === quantityOf(second.text)?.nanos && !/[a-df-z]/i.test(second.text);
}

export function onlyOne<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}
