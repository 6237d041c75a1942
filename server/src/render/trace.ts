// Neither Kustomize nor Helm reports where a field came from. Tracers infer it from markers, paths and literal values.
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { childOrigin, isWithin, type FieldPath, type Origin, type RenderId } from '../kubernetes/objects/origin';
import { tryParseQuantity } from '../kubernetes/quantity';
import type { Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import { resolveScalar } from '../syntax/parse/scalars';
import { getEntry, getNode, type Key, type TreeNode } from '../syntax/tree';
import type { AddressLookup } from './address';
import type { Renderable } from './renderer';

export type FileLookup = (path: string) => SourceFile | undefined;

/** The source of a rendered field. */
export interface Trace {
  readonly origin: Origin;
  /** False if `origin` is only the source of the enclosing object, and so is no place for a fix. */
  readonly exact: boolean;
  /** The rank of the source file. An overlay's patch or a release's values have a lower rank than a base or a chart. */
  readonly layer: number;
  /** The places where a more specific file could set the field instead, most specific first. */
  readonly overrides: readonly Origin[];
  /** If the output lacks the field, every place that could supply it. */
  readonly suppliers: readonly Origin[];
  /** Every place that sets the field or could set it, including those that are overridden. */
  readonly places: readonly Origin[];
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
  return nanos !== undefined && nanos === tryParseQuantity(second.text)?.nanos && !/[a-df-z]/i.test(second.text);
}

export function getSoleItem<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

interface Upstream {
  readonly resolveAddress: AddressLookup;
  /** Returns the tracer of another render, which leads all the way to a file. */
  readonly getTracer: (id: RenderId) => Tracer | undefined;
  readonly isFetched: (path: string) => boolean;
}

const LONE_VARIABLE = /^\$\{(\w+)(?::?[=-][^}]*)?\}$|^\{\{-?\s*\.?([\w.]+)\s*-?\}\}$/;
/** Scales the layers of a parent render so that they all fall between two layers of its child. */
const PARENT_LAYER = 1e-3;

/** Extends `direct`, which leads to a render's own sources, so that it leads to a file that the user can edit. */
export function chainTracer(direct: Tracer, { deployment, file }: Renderable, upstream: Upstream): Tracer {
  if (!deployment?.by && !upstream.isFetched(file))
    return (rendered, path) => moveToEditableFile(direct(rendered, path), upstream) ?? direct(rendered, path);
  const deployer = deployment?.by && upstream.resolveAddress(deployment.by.address);
  const variables = { ...deployment?.parameters, ...deployment?.substitution?.variables };
  const followVariable = (trace: Trace): Trace => {
    const node = findNode(trace.origin);
    if (node?.kind !== 'scalar' || !node.placeholder || trace.origin.path.at(-1) === 'name') return trace;
    const [, first, second] = LONE_VARIABLE.exec(node.text) ?? [];
    const address = variables[first ?? second ?? '']?.address;
    const origin = address && upstream.resolveAddress(address);
    return origin ? { ...trace, origin, layer: -1, places: [origin, ...trace.places] } : { ...trace, exact: false };
  };
  return (rendered, path) => {
    const found = direct(rendered, path);
    const editable = moveToEditableFile(
      found?.exact && Object.keys(variables).length > 0 ? followVariable(found) : found,
      upstream,
    );
    // A deployer identifies an object better than a Chart.yaml or a kustomization does.
    const isVague =
      !editable || (!editable.exact && editable.origin.document.file === file && !editable.origin.document.render);
    const trace = isVague && deployer ? inexactTrace(childOrigin(deployer, 'metadata', 'name')) : editable;
    return trace && followParents(trace, upstream);
  };
}

/** Moves a trace that ends in a fetched chart to the least specific of the user's files that can override the value. */
function moveToEditableFile(trace: Trace | undefined, { isFetched }: Upstream): Trace | undefined {
  const isEditable = ({ document }: Origin): boolean => document.render !== undefined || !isFetched(document.file);
  if (!trace || isEditable(trace.origin)) return trace;
  const overrides = trace.overrides.filter(isEditable);
  const origin = overrides.pop();
  return origin && { ...trace, origin, overrides, suppliers: trace.suppliers.filter(isEditable) };
}

/** Continues a trace through the renders that produced its deployer. */
function followParents(trace: Trace, { getTracer: tracerFor }: Upstream): Trace | undefined {
  const traceOnward = ({ document, path }: Origin): Trace | undefined =>
    document.render === undefined
      ? exactTrace({ document, path }, 0)
      : tracerFor(document.render)?.(document as Manifest, path);
  const listEditablePlaces = (origin: Origin): Origin[] => {
    const place = traceOnward(origin);
    return place?.exact ? [...place.overrides, place.origin] : [];
  };
  const last = traceOnward(trace.origin);
  if (!last) return undefined;
  const exact = trace.exact && last.exact;
  return {
    origin: last.origin,
    exact,
    layer: exact ? trace.layer + last.layer * PARENT_LAYER : Infinity,
    overrides: [...trace.overrides.flatMap(listEditablePlaces), ...last.overrides],
    suppliers: [...trace.suppliers.flatMap(listEditablePlaces), ...last.suppliers],
    places: trace.places.flatMap((place) => traceOnward(place)?.places ?? []),
  };
}
