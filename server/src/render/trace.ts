// Neither Kustomize nor Helm reports where a field came from. Tracers infer it from markers, paths and literal values.
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { isWithin, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import { tryParseQuantity } from '../kubernetes/quantity';
import type { Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import { resolveScalar } from '../syntax/parse/scalars';
import { getEntry, getNode, type Key, type TreeNode } from '../syntax/tree';

export type FileLookup = (path: string) => SourceFile | undefined;

/** The source of a rendered field. */
export interface Trace {
  readonly origin: Origin;
  /** False if `origin` is only the source of the enclosing object, and so is no place for a fix. */
  readonly exact: boolean;
  /** If `origin` is a pin, the place in the pinned revision that it represents. */
  readonly pinned?: Origin | undefined;
  /** The rank of the source file. An overlay's patch or a release's values have a lower rank than a base or a chart. */
  readonly layer: number;
  /** The places where a more specific file could set the field instead, most specific first. */
  readonly overrides: readonly Origin[];
  /** Every place that could supply an absent field, or from which a template computes the field. */
  readonly suppliers: readonly Origin[];
  /** Every place that sets the field or could set it, including those that are overridden. */
  readonly places: readonly Origin[];
  /** The trace of the field's key, if `origin` supplies only the value. A field is renamed or removed there. */
  readonly keyTrace?: Trace;
}

/** Returns the trace of a field whose own source was not found. */
export function inexactTrace(origin: Origin, { suppliers = [], places = [] }: Partial<Trace> = {}): Trace {
  return { origin, exact: false, layer: Infinity, overrides: [], suppliers, places };
}

/** Returns the trace of a field that only one place sets. */
export function exactTrace(origin: Origin, layer: number): Trace {
  return { origin, exact: true, layer, overrides: [], suppliers: [], places: [origin] };
}

/** Leads from a field of a rendered document to the place where the user must edit it. */
export type Tracer = (rendered: Manifest, path: FieldPath) => Trace | undefined;

/** The place in a source object that corresponds to a rendered field. */
export interface SourceField {
  readonly origin: Origin;
  /** Undefined when the source does not have the field. */
  readonly node: TreeNode | undefined;
  /** The source has every list item along the path, so the field could be added. */
  readonly reachable: boolean;
}

export function findNode({ document, path }: Origin): TreeNode | undefined {
  return getNode((document as Manifest).root, path);
}

export function findObjectAt(manifest: Manifest, path: FieldPath): KubernetesObject | undefined {
  return manifest.objects.find(({ origin }) => isWithin({ document: manifest, path }, origin));
}

/** Follows a rendered field into a source object. List items are matched by name, since their order may differ. */
export function followField({ origin }: { origin: Origin }, rendered: KubernetesObject, path: FieldPath): SourceField {
  const sourcePath = [...origin.path];
  let node = findNode(origin);
  let renderedNode = findNode(rendered.origin);
  for (const key of path.slice(rendered.origin.path.length)) {
    renderedNode = getEntry(renderedNode, key)?.value;
    const sourceKey = typeof key === 'number' ? findMatchingItem(node, renderedNode, key) : key;
    if (sourceKey === undefined) return { origin, node: undefined, reachable: false };
    sourcePath.push(sourceKey);
    node = getEntry(node, sourceKey)?.value;
  }
  return { origin: { document: origin.document, path: sourcePath }, node, reachable: true };
}

function findMatchingItem(
  list: TreeNode | undefined,
  renderedItem: TreeNode | undefined,
  index: number,
): Key | undefined {
  if (list?.kind !== 'list') return undefined;
  const getName = (item: TreeNode | undefined): TreeNode | undefined =>
    getNode(item, ['name']) ?? getNode(item, ['metadata', 'name']) ?? getNode(item, ['type']);
  const wanted = getName(renderedItem);
  if (!wanted) return list.entries.has(index) ? index : undefined;
  const items = [...list.entries.values()].map(({ key, value }) => ({ key, name: getName(value) }));
  const templated = items.filter(({ name }) => name?.kind === 'scalar' && name.placeholder);
  // If no name is equal, the only item with a templated name is taken.
  return (items.find(({ name }) => isSameLiteral(name, wanted)) ?? (templated.length === 1 ? templated[0] : undefined))
    ?.key;
}

/** Whether two scalars have the same value, given that rendering may change quotes and respell a plain number. */
export function isSameLiteral(left: TreeNode | undefined, right: TreeNode | undefined): boolean {
  if (left?.kind !== 'scalar' || right?.kind !== 'scalar') return false;
  if (left.text === right.text) return true;
  const [first, second] = [resolveScalar(left), resolveScalar(right)];
  if (first.type === 'null' || second.type === 'null') return first.type === second.type;
  if (first.type !== 'number' || !('text' in second)) return false;
  const nanos = tryParseQuantity(first.text)?.nanos;
  // A rendered number may have an exponent, but any other letter is a unit, which makes it a different literal.
  return nanos !== undefined && nanos === tryParseQuantity(second.text)?.nanos && !/[a-df-z]/i.test(second.text);
}

export function getSoleItem<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}
