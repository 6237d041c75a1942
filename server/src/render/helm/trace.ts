import { startsWith, uniqueBy } from '../../base/collections';
import { MAY_HOLD_FLAG } from '../../kubernetes/heaps/runtimes';
import { SIDES } from '../../kubernetes/objects/amount';
import { containersOf } from '../../kubernetes/objects/objects';
import { isSameOrigin, isWithin, type FieldPath } from '../../kubernetes/objects/origin';
import type { FieldError, Manifest } from '../../manifest/manifest';
import { isNull } from '../../syntax/parse/scalars';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { setByPatches } from '../kustomize/trace';
import { markedTwinOf, placeOfMarker, sizeKindOf, type Marked } from '../markers';
import type { Renderable, RunView } from '../renderer';
import { inexact, isSameLiteral, objectAt, onlyOne, setAt, type Trace, type Tracer } from '../trace';
import type { Release } from './release';
import { traceInTemplate } from './template-trace';
import { valuesOf, type Values, type ValuesLayer } from './values';

/** A template passes on what is below one of these keys whole, so a marker there shows the source of its neighbours too. */
const COPIED_WHOLE: readonly unknown[] = ['resources', 'annotations', 'hard', 'values', 'valuesObject', 'values.yaml'];

export function helmTracer({ settings: release, file }: Renderable<Release>, run: RunView): Tracer {
  const values = valuesOf(release, run);
  const postRenderers = (release.postRenderers ?? []).flatMap(({ address }) => run.originAt(address) ?? []);

  const byMarker: Tracer = (rendered, path) => {
    // The values are not to blame for where a template puts them.
    const isMisplaced = ({ kind, origin }: FieldError): boolean =>
      kind === 'misplaced' && isSameOrigin(origin, { document: rendered, path });
    if (path.at(-1) === 'resources' && rendered.fieldErrors.some(isMisplaced)) return undefined;
    const twin = run.marked && markedTwinOf(run.marked, rendered, run.output?.manifestOf(rendered)?.index);
    const place = twin && placeByMarkers(run.marked, twin, path);
    return twin && place && traceToValue(values, place, { rendered, twin, path }, run.isStale);
  };
  const byTemplate: Tracer = (rendered, path) => {
    const source = /^# Source: [^/]+\/((?:charts\/[^/]+\/)*)(.+?)\r?$/m.exec(rendered.text);
    const keys = (source?.[1] ?? '').split('/').filter((_, index) => index % 2 === 1);
    const folder = release.parts.find((part) => part.keys.join('/') === keys.join('/'))?.folder;
    const template = source && folder !== undefined ? run.fileAt(`${folder}/${source[2] ?? ''}`) : undefined;
    const found =
      template && traceInTemplate(template, (inChart) => values.lookUp([...keys, ...inChart])?.node, rendered, path);
    if (!found) return undefined;
    if (found.exact) return setAt(found.origin, values.layers.length);
    const valuePath = found.valuePath && [...keys, ...found.valuePath];
    const layer = valuePath && values.lookUp(valuePath)?.layer;
    return (layer && traceInLayer(values, layer, valuePath, false)) ?? inexact(found.origin);
  };

  return (rendered, path) => {
    const patched = setByPatches(postRenderers, rendered, path);
    const trace = byMarker(rendered, path) ?? byTemplate(rendered, path);
    if (patched) return { ...setAt(patched, -1), places: [patched, ...(trace?.places ?? [])] };
    if (trace?.exact) return trace;
    // With no template to point at, a container is best known by its block.
    const container = containersOf(objectAt(rendered, path)).find(
      ({ origin }) => origin.path.length === path.length && isWithin({ document: rendered, path }, origin),
    );
    const ofBlock = container && byMarker(rendered, container.resources.origin.path);
    const document = run.fileAt(file)?.manifests[0]?.manifest;
    return ofBlock ?? trace ?? (document && inexact({ document, path: [] }));
  };
}

/** The path in the values that a field takes its value from, or would. */
function placeByMarkers(marked: Marked, twin: Manifest, path: FieldPath): FieldPath | undefined {
  const own = placeOfMarker(marked, nodeAt(twin.root, path));
  const top = path.findIndex((key) => COPIED_WHOLE.includes(key)) + 1;
  for (let depth = path.length; !own && top > 0 && depth >= top; depth--) {
    const node = nodeAt(twin.root, path.slice(0, depth));
    // A number in the place of a marker is the template's own.
    if (node?.kind === 'scalar' && /^\d/.test(node.text) && sizeKindOf(node, path.slice(0, depth))) return undefined;
    const sources = markersBelow(marked, node, []).flatMap(([inner, place]) => {
      const around = place.slice(0, place.length - inner.length);
      return startsWith(place.slice(around.length), inner) ? [around] : [];
    });
    if (sources.length === 0) continue;
    const source = onlyOne(uniqueBy(sources, (one) => one.join('\0')));
    return source && [...source, ...path.slice(depth)];
  }
  return own;
}

function markersBelow(marked: Marked, node: TreeNode | undefined, inner: FieldPath): [FieldPath, FieldPath][] {
  const place = placeOfMarker(marked, node);
  if (!node || node.kind === 'scalar') return place ? [[inner, place]] : [];
  return [...node.entries.values()].flatMap(({ key, value, alias }) =>
    alias ? [] : markersBelow(marked, value, [...inner, key]),
  );
}

interface MarkedField {
  readonly rendered: Manifest;
  readonly twin: Manifest;
  readonly path: FieldPath;
}

function traceToValue(values: Values, place: FieldPath, field: MarkedField, isStale: boolean): Trace | undefined {
  const node = nodeAt(field.rendered.root, field.path);
  const written = values.writtenAt(place);
  if (node?.kind === 'scalar' && !isNull(node)) {
    // A null does not always remove a subchart's value.
    const setter = written.find((one) => !isNull(one.node));
    const trace = setter && traceInLayer(values, setter.layer, place, false);
    // A template often writes the flag, and takes only its size from the values.
    const isInFlag =
      setter?.node.kind === 'scalar' && MAY_HOLD_FLAG.test(node.text) && node.text.includes(setter.node.text);
    return (
      trace &&
      (isStale || isInFlag || isSameLiteral(setter.node, node)
        ? trace
        : inexact(trace.origin, { places: trace.places }))
    );
  }
  const blockDepth = place.length - (field.path.length - field.path.lastIndexOf('resources') - 1);
  const block = field.path.includes('resources') ? place.slice(0, blockDepth) : place;
  const nearest = [...place.keys()].reverse().map((index) => values.lookUp(place.slice(0, index + 1)));
  const layer = nearest.find((one) => one && one.layer.kind !== 'parameter')?.layer ?? values.layers.at(-1);
  const trace = layer && traceInLayer(values, layer, place, !node);
  // To fill in the block would switch off a preset, or bury what was meant to be in it.
  const hasStray = SIDES.some((side) => holdsValues(values.lookUp([...block.slice(0, -1), side])?.node));
  const isBlocked = field.path.includes('resources') && (usesPreset(values, block, field) || (!node && hasStray));
  return trace && isBlocked ? inexact(trace.origin, { places: trace.places }) : trace;
}

function usesPreset(values: Values, block: FieldPath, { rendered, path }: MarkedField): boolean {
  const own = nodeAt(rendered.root, path.slice(0, path.lastIndexOf('resources') + 1));
  const isSet = values.layers.some(({ mount }) => startsWith(mount, block) && mount.length > block.length);
  return holdsValues(own) && !isSet && !values.writtenAt(block).some(({ node }) => holdsValues(node));
}

function holdsValues(node: TreeNode | undefined): boolean {
  if (node?.kind === 'scalar') return !isNull(node);
  return [...(node?.entries.values() ?? [])].some(({ value }) => holdsValues(value));
}

function traceInLayer(values: Values, layer: ValuesLayer, path: FieldPath, isAbsent: boolean): Trace | undefined {
  const position = values.layers.indexOf(layer);
  // Helm merges maps, but replaces a list whole.
  const places = values.layers.map((one) =>
    path.every((key) => typeof key === 'string') ? values.placeIn(one, path) : undefined,
  );
  const origin = values.placeIn(layer, path);
  const overrides = places.slice(0, position).filter((place) => place !== undefined);
  const all = places.filter((place) => place !== undefined);
  if (!origin) return undefined;
  const trace = { ...setAt(origin, position), overrides, suppliers: isAbsent ? all : [] };
  return all.length > 0 ? { ...trace, places: all } : trace;
}
