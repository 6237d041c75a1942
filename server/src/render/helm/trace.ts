import { startsWith, uniqueBy } from '../../base/collections';
import { MAY_HOLD_FLAG } from '../../kubernetes/heaps/runtimes';
import { SIDES } from '../../kubernetes/objects/amount';
import { getContainers } from '../../kubernetes/objects/objects';
import { isSameOrigin, isWithin, type FieldPath } from '../../kubernetes/objects/origin';
import type { FieldError, Manifest } from '../../manifest/manifest';
import { isNull } from '../../syntax/parse/scalars';
import { getNode, type TreeNode } from '../../syntax/tree';
import { findSettingPatch, listPostRenderPatches } from '../kustomize/patches';
import { findMarkedDocument, findMarkerSource, getSizeKind, type MarkedOutput } from '../markers';
import type { Renderable, RunView } from '../renderer';
import {
  exactTrace,
  findNode,
  findObjectAt,
  getSoleItem,
  inexactTrace,
  isSameLiteral,
  type Trace,
  type Tracer,
} from '../trace';
import type { Release } from './release';
import { traceInTemplate } from './template-trace';
import { readValues, type Values, type ValuesLayer } from './values';

/** Templates copy the maps under these keys whole, so a marker in such a map shows the source of its siblings too. */
const COPIED_WHOLE: readonly unknown[] = ['resources', 'annotations', 'hard', 'values', 'valuesObject', 'values.yaml'];

/** Traces a field to a post-renderer's patch, or by markers (stand-ins for sizes) to the values, or to a template. */
export function createHelmTracer({ settings: release, file }: Renderable<Release>, run: RunView): Tracer {
  const values = readValues(release, run);
  const postRenderPatches = listPostRenderPatches(release.postRenderers ?? [], run);

  const traceByMarker: Tracer = (rendered, path) => {
    // A misplaced block is the template's mistake, and not a mistake in the values.
    const isMisplaced = ({ kind, origin }: FieldError): boolean =>
      kind === 'misplaced' && isSameOrigin(origin, { document: rendered, path });
    if (path.at(-1) === 'resources' && rendered.fieldErrors.some(isMisplaced)) return undefined;
    const markedDocument =
      run.marked && findMarkedDocument(run.marked, rendered, run.output?.findManifest(rendered)?.index);
    const place = markedDocument && findValuePath(run.marked, markedDocument, path);
    return markedDocument && place && traceToValue(values, place, { rendered, path }, run.isStale);
  };
  const traceByTemplate: Tracer = (rendered, path) => {
    const source = /^# Source: [^/]+\/((?:charts\/[^/]+\/)*)(.+?)\r?$/m.exec(rendered.text);
    const keys = (source?.[1] ?? '').split('/').filter((_, index) => index % 2 === 1);
    const folder = release.parts.find((part) => part.keys.join('/') === keys.join('/'))?.folder;
    const template = source && folder !== undefined ? run.getFile(`${folder}/${source[2] ?? ''}`) : undefined;
    const findValue = (inChart: FieldPath): TreeNode | undefined => values.lookUp([...keys, ...inChart])?.node;
    const found = template && traceInTemplate({ template, findValue, memo: run.memo }, rendered, path);
    if (found?.exact) return exactTrace(found.origin, values.layers.length);
    const node = getNode(rendered.root, path);
    const isScalar = node?.kind === 'scalar' && !isNull(node);
    const hasRenderedValue = (place: FieldPath): boolean =>
      !isScalar || isSameLiteral(values.lookUp(place)?.node, node);
    const referenced = found?.valuePaths?.map((inChart) => [...keys, ...inChart]).filter(hasRenderedValue) ?? [];
    // A fix must know which unmarked releases take a size from the same place, even through a helper.
    const isGuessed = referenced.length === 0 && isScalar && !run.marked;
    const place = findSolePath(isGuessed ? values.listQuantitiesEndingLike(path).filter(hasRenderedValue) : referenced);
    const trace = place && traceToValue(values, place, { rendered, path }, run.isStale);
    return trace?.exact ? trace : found && inexactTrace(found.origin);
  };

  return (rendered, path) => {
    const patched = findSettingPatch(postRenderPatches, { document: rendered, path }, run.memo);
    const trace = traceByMarker(rendered, path) ?? traceByTemplate(rendered, path);
    if (patched) return { ...exactTrace(patched, -1), places: [patched, ...(trace?.places ?? [])] };
    if (trace?.exact) return trace;
    // If a container is not found in a template, its `resources` block in the values represents it best.
    const container = getContainers(findObjectAt(rendered, path)).find(
      ({ origin }) => origin.path.length === path.length && isWithin({ document: rendered, path }, origin),
    );
    const blockTrace = container && traceByMarker(rendered, container.resources.origin.path);
    const document = run.getFile(file)?.manifests[0]?.manifest;
    return blockTrace ?? trace ?? (document && inexactTrace({ document, path: [] }));
  };
}

/** Returns the path of the value that sets a field of a marked document, or that would set it if it were written. */
function findValuePath(marked: MarkedOutput, markedDocument: Manifest, path: FieldPath): FieldPath | undefined {
  const direct = findMarkerSource(marked, getNode(markedDocument.root, path));
  const copiedMapDepth = path.findIndex((key) => COPIED_WHOLE.includes(key)) + 1;
  for (let depth = path.length; !direct && copiedMapDepth > 0 && depth >= copiedMapDepth; depth--) {
    const node = getNode(markedDocument.root, path.slice(0, depth));
    // A size that has no marker is a literal of the template.
    if (node?.kind === 'scalar' && /^\d/.test(node.text) && getSizeKind(node, path.slice(0, depth))) return undefined;
    // A marker shows where the map came from if the path of its value ends with its path inside the map.
    const sources = listMarkers(marked, node, []).flatMap(([inner, place]) => {
      const parentPath = place.slice(0, place.length - inner.length);
      return startsWith(place.slice(parentPath.length), inner) ? [parentPath] : [];
    });
    if (sources.length === 0) continue;
    const source = findSolePath(sources);
    return source && [...source, ...path.slice(depth)];
  }
  return direct;
}

function findSolePath(paths: readonly FieldPath[]): FieldPath | undefined {
  return getSoleItem(uniqueBy(paths, (keys) => keys.join('\0')));
}

/** Lists the markers in a node, each as its path below the node and the path of its value. */
function listMarkers(marked: MarkedOutput, node: TreeNode | undefined, inner: FieldPath): [FieldPath, FieldPath][] {
  const place = findMarkerSource(marked, node);
  if (!node || node.kind === 'scalar') return place ? [[inner, place]] : [];
  return [...node.entries.values()].flatMap(({ key, value, alias }) =>
    alias ? [] : listMarkers(marked, value, [...inner, key]),
  );
}

interface TracedField {
  readonly rendered: Manifest;
  readonly path: FieldPath;
}

/** Traces a field to the layer that sets the value at `place`. The trace is inexact if an edit there would not do. */
function traceToValue(values: Values, place: FieldPath, field: TracedField, isStale: boolean): Trace | undefined {
  const node = getNode(field.rendered.root, field.path);
  const written = values.listWritten(place);
  if (node?.kind === 'scalar' && !isNull(node)) {
    // A null does not always remove a subchart's value.
    const setter = written.find((value) => !isNull(value.node));
    const trace = setter && traceInLayer(values, setter.layer, place, false);
    // A template often writes the flag, and takes only its size from the values.
    const isInFlag =
      setter?.node.kind === 'scalar' && MAY_HOLD_FLAG.test(node.text) && node.text.includes(setter.node.text);
    return (
      trace &&
      (isStale || isInFlag || isSameLiteral(setter.node, node)
        ? trace
        : inexactTrace(trace.origin, { places: trace.places }))
    );
  }
  // The field is a map or is absent, so it belongs to the layer that writes the longest part of its path.
  const blockDepth = place.length - (field.path.length - field.path.lastIndexOf('resources') - 1);
  const block = field.path.includes('resources') ? place.slice(0, blockDepth) : place;
  const nearest = [...place.keys()].reverse().map((index) => values.lookUp(place.slice(0, index + 1)));
  const layer = nearest.find((value) => value && value.layer.kind !== 'parameter')?.layer ?? values.layers.at(-1);
  const trace = layer && traceInLayer(values, layer, place, !node);
  // Filling in the block would disable the chart's preset, or hide requests or limits that were misplaced beside it.
  const hasStray = SIDES.some((side) => holdsValues(values.lookUp([...block.slice(0, -1), side])?.node));
  const isBlocked = field.path.includes('resources') && (usesPreset(values, block, field) || (!node && hasStray));
  return trace && isBlocked ? inexactTrace(trace.origin, { places: trace.places }) : trace;
}

/** Whether the chart supplies a preset: the output has a `resources` block although the values leave it empty. */
function usesPreset(values: Values, block: FieldPath, { rendered, path }: TracedField): boolean {
  const renderedBlock = getNode(rendered.root, path.slice(0, path.lastIndexOf('resources') + 1));
  const isSet = values.layers.some(({ mount }) => startsWith(mount, block) && mount.length > block.length);
  return holdsValues(renderedBlock) && !isSet && !values.listWritten(block).some(({ node }) => holdsValues(node));
}

function holdsValues(node: TreeNode | undefined): boolean {
  if (node?.kind === 'scalar') return !isNull(node);
  return [...(node?.entries.values() ?? [])].some(({ value }) => holdsValues(value));
}

function traceInLayer(values: Values, layer: ValuesLayer, path: FieldPath, isAbsent: boolean): Trace | undefined {
  const position = values.layers.indexOf(layer);
  // Helm merges maps, but replaces a list whole.
  const places = values.layers.map((candidate) =>
    path.every((key) => typeof key === 'string') ? values.findPlace(candidate, path) : undefined,
  );
  const origin = values.findPlace(layer, path);
  const overrides = places.slice(0, position).filter((place) => place !== undefined);
  const settable = places.filter((place) => place !== undefined);
  if (!origin) return undefined;
  const trace = {
    ...exactTrace(origin, position),
    overrides,
    suppliers: isAbsent ? settable : values.listOperands(path),
  };
  // A template that copies a value may write the key itself.
  const keyPlace = layer.copiedBy && values.findPlace(layer.copiedBy, path);
  const keyTrace =
    layer.copiedBy && keyPlace && findNode(keyPlace) && traceInLayer(values, layer.copiedBy, path, isAbsent);
  return { ...trace, ...(settable.length > 0 && { places: settable }), ...(keyTrace && { keyTrace }) };
}
