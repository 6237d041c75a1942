import { getOrCreate, groupBy, groupByEach } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isWithin, type FieldPath, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { currentGroupOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { parse, type ParsedDocument } from '../../syntax/parse/parse';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { markedTwinOf, placeOfMarker } from '../markers';
import type { Renderable, RunView } from '../renderer';
import {
  follow,
  inexact,
  isSameLiteral,
  objectAt,
  onlyOne,
  setAt,
  type Followed,
  type SourceObject,
  type Trace,
  type Tracer,
} from '../trace';
import type { Build } from './build';
import {
  holdersAmong,
  indexByName,
  literalNameOf,
  operationsOf,
  patchEntriesIn,
  replicaCountsIn,
  selects,
  type Operation,
  type PatchEntry,
} from './patches';
import { createAncestryFinder, inGeneratedFile, layerNumbersOf, sourcesOfBuild, type BuildSources } from './sources';

/** The places in the sources that set a rendered field, or could set it. */
interface Candidates {
  /** The source object that the rendered object is built from. */
  readonly base: Origin;
  readonly bases: readonly Followed[];
  readonly patches: readonly Followed[];
  readonly operations: readonly Followed[];
}

/** Traces a field by its path and its literal value, and by markers where that is not conclusive. */
export function kustomizeTracer(build: Renderable<Build>, run: RunView): Tracer {
  const sources = sourcesOfBuild(build, run);
  const findCandidates = createCandidateFinder(build.settings, sources);
  const layers = layerNumbersOf(build.settings.closure);
  const getLayer = ({ origin }: Pick<Followed, 'origin'>): number =>
    sources.added && isWithin(origin, sources.added) ? -1 : (layers.get(origin.document.file) ?? Infinity);
  const traceByText: Tracer = (rendered, path) => {
    const object = objectAt(rendered, path);
    const candidates = object && findCandidates(rendered, object, path);
    if (candidates) return selectSource(candidates, nodeAt(rendered.root, path), path, getLayer);
    const generated = object && inGeneratedFile(sources.holders, object, path, run.fileAt);
    return generated ? setAt(generated, getLayer({ origin: generated })) : sources.root && inexact(sources.root);
  };
  return (rendered, path) => {
    const trace = traceByText(rendered, path);
    const origin = trace?.exact ? undefined : originByMarker(run, rendered, path);
    const layer = layers.get(origin?.document.file ?? '') ?? layers.size;
    return origin ? { ...setAt(origin, layer), places: [origin, ...(trace?.places ?? [])] } : trace;
  };
}

/** The last of some deployers' patches that gives a field the value that it has. */
export function setByPatches(holders: readonly Origin[], rendered: Manifest, path: FieldPath): Origin | undefined {
  const [object, node] = [holders.length > 0 ? objectAt(rendered, path) : undefined, nodeAt(rendered.root, path)];
  if (!object || path.at(-1) === 'name' || path.at(-1) === 'kind') return undefined;
  const patched = { wholeTree: () => parse(rendered.text).root, object, names: [] };
  return holdersAmong([], holders)
    .flatMap((holder) => patchEntriesIn(holder, []))
    .filter(({ target }) => selects(target, patched))
    .flatMap((entry) => [
      ...operationsOf(entry).flatMap((operation) => throughOperation(operation, rendered, path)),
      ...entry.bodies
        .filter((body) => entry.target.present || body.at(['metadata', 'name']).string() === object.name)
        .map((body) => follow({ manifest: body.origin.document as Manifest, object: body }, rendered, object, path)),
    ])
    .findLast((one) => isSameLiteral(one.node, node))?.origin;
}

/** The returned function gives undefined for an object that no source file defines, such as a generated ConfigMap. */
function createCandidateFinder(
  { closure }: Build,
  { manifests, holders, added, listEarlierNames }: BuildSources,
): (rendered: Manifest, object: KubernetesObject, path: FieldPath) => Candidates | undefined {
  const collect = (pick: (manifest: Manifest) => readonly KubernetesObject[]): SourceObject[] =>
    manifests.flatMap((manifest) => pick(manifest).map((object) => ({ manifest, object })));
  const byName = groupBy(
    collect(({ objects }) => objects),
    ({ object }) => keyOf(object, object.name ?? ''),
  );
  const entries = holders.flatMap((holder) => patchEntriesIn(holder, manifests));
  const findTargets = indexTargets(entries);
  const patches = [
    ...collect(({ objects, parts }) => (objects.length === 0 ? parts : [])),
    ...(added?.document.parts ?? [])
      .filter(({ origin }) => added && isWithin(origin, added))
      .map((object) => ({ manifest: object.origin.document as Manifest, object })),
  ].map((patch) => ({ ...patch, targets: findTargets(patch.object.origin) }));
  const findPatches = indexByName(patches, ({ object, targets }) => {
    if (targets.length > 0) return targets.map(literalNameOf);
    // A name that no resource has is one from between two prefixes.
    return [byName.has(keyOf(object, object.name ?? '')) ? object.name : undefined];
  });
  const findOperations = indexByName(
    [...holders.flatMap(replicaCountsIn), ...entries.flatMap(operationsOf)],
    ({ target }) => [literalNameOf(target)],
  );
  const findAncestry = createAncestryFinder(closure, holders);
  const wholeTrees = new WeakMap<Manifest, ParsedDocument>();

  return (rendered, object, path) => {
    const names = object.name === undefined ? [] : listEarlierNames(object.name);
    const ancestry = findAncestry(
      object,
      names[0] ?? '',
      names.flatMap((name) => byName.get(keyOf(object, name)) ?? []),
    );
    const inNamespace = ancestry.bases.filter((base) => base.object.namespace?.value === object.namespace?.value);
    const bases = inNamespace.length > 0 ? inNamespace : ancestry.bases;
    if (!bases[0]) return undefined;
    const wholeTree = (): TreeNode | undefined => getOrCreate(wholeTrees, rendered, () => parse(rendered.text)).root;
    const patched = { wholeTree, object, names };
    const applies = ({ manifest, object: { kind }, targets }: (typeof patches)[number]): boolean =>
      kind === object.kind &&
      ancestry.isInScope(manifest.file) &&
      (targets.length === 0 || targets.some((target) => selects(target, patched)));
    const followed = (list: readonly SourceObject[]): Followed[] =>
      list.map((source) => follow(source, rendered, object, path)).filter(({ reachable }) => reachable);
    return {
      base: bases[0].object.origin,
      bases: followed(bases),
      patches: followed(findPatches([...names, object.name]).filter(applies)),
      operations: findOperations([...names, object.name])
        .filter(({ target, value }) => ancestry.isInScope(value.origin.document.file) && selects(target, patched))
        .flatMap((operation) => throughOperation(operation, rendered, path)),
    };
  };
}

/** Selects the candidate that sets a field. `node` is the rendered value, and is undefined if the field is absent. */
function selectSource(
  candidates: Candidates,
  node: TreeNode | undefined,
  path: FieldPath,
  getLayer: (candidate: Followed) => number,
): Trace {
  const { base, bases, patches, operations } = candidates;
  const isValue = node?.kind === 'scalar' && path.at(-1) !== 'name' && path.at(-1) !== 'kind';
  const match = isValue ? byLiteral(candidates, node) : byStructure(candidates, path);
  const suppliers = node ? [] : [...bases, ...patches].map(({ origin }) => origin);
  const places = [...bases, ...patches, ...operations].map(({ origin }) => origin);
  if (!match) return inexact(base, { suppliers, places });
  // A patch can override the field only if it is applied after everything that sets the field.
  const setters = [match, ...operations, ...patches.filter((patch) => patch.node)];
  const overrides = patches
    .filter((patch) => setters.every((setter) => getLayer(patch) < getLayer(setter)))
    .sort((left, right) => getLayer(left) - getLayer(right))
    .map(({ origin }) => origin);
  return { ...setAt(match.origin, getLayer(match)), overrides, suppliers, places };
}

/** Gives the targets of the entries that a patch is the body of. */
function indexTargets(entries: readonly PatchEntry[]): (patch: Origin) => Field[] {
  const keyOfPlace = ({ file }: SourceDocument, path: FieldPath): string => [file, ...path].join('\0');
  const byBody = groupByEach(
    entries.filter(({ target }) => target.present),
    ({ bodies }) => bodies.map(({ origin }) => keyOfPlace(origin.document, origin.path)),
  );
  return (patch) =>
    [0, ...patch.path.map((_, index) => index + 1)]
      .flatMap((depth) => byBody.get(keyOfPlace(patch.document, patch.path.slice(0, depth))) ?? [])
      .filter(({ bodies }) => bodies.some((body) => isWithin(patch, body.origin)))
      .map(({ target }) => target);
}

function keyOf({ group, kind }: KubernetesObject, name: string): string {
  return `${currentGroupOf(group, kind)}\0${kind}\0${name}`;
}

/** A patch that repeats the base's value is still what sets it. */
function byLiteral({ bases, patches, operations }: Candidates, node: TreeNode): Followed | undefined {
  const matching = (list: readonly Followed[]): Followed[] => list.filter((one) => isSameLiteral(one.node, node));
  const setters = matching([...patches, ...operations]);
  // Flux may have put the value in for a variable.
  const variables = [...patches, ...operations, ...bases].filter(
    (one) => one.node?.kind === 'scalar' && one.node.text.startsWith('${'),
  );
  return onlyOne([setters, matching(bases), variables].find((list) => list.length > 0) ?? []);
}

/** A map, or a field that is absent, belongs to the base unless only a patch has its `resources` block. */
function byStructure({ bases, patches, operations }: Candidates, path: FieldPath): Followed | undefined {
  if (operations.length > 0) return onlyOne(operations);
  const below = path.includes('resources') ? path.length - path.lastIndexOf('resources') - 1 : 0;
  const holds =
    (depth: number) =>
    ({ origin }: Followed): boolean => {
      const value = nodeAt((origin.document as Manifest).root, origin.path.slice(0, origin.path.length - depth));
      return (
        value !== undefined && (value.kind === 'scalar' ? depth === 0 && value.text !== '' : value.entries.size > 0)
      );
    };
  const holders = [0, below].flatMap((depth) => [bases.filter(holds(depth)), patches.filter(holds(depth))]);
  return onlyOne(holders.find((list) => list.length > 0) ?? bases);
}

function throughOperation({ pointer, value }: Operation, rendered: Manifest, path: FieldPath): Followed[] {
  const isAppended = (index: number): boolean =>
    pointer[index] === '-' &&
    isSameLiteral(nodeAt(value.node, ['name']), nodeAt(rendered.root, [...path.slice(0, index + 1), 'name']));
  if (pointer.length > path.length || !pointer.every((key, index) => key === String(path[index]) || isAppended(index)))
    return [];
  const rest = path.slice(pointer.length);
  return [{ origin: childOf(value.origin, ...rest), node: nodeAt(value.node, rest), reachable: true }];
}

/** Finds the source of a field by its marker, provided that the source still has the rendered value. */
function originByMarker(run: RunView, rendered: Manifest, path: FieldPath): Origin | undefined {
  const { marked, output, fileAt } = run;
  const twin = marked && markedTwinOf(marked, rendered, output?.manifestOf(rendered)?.index);
  const [file, index, ...rest] = (twin && placeOfMarker(marked, nodeAt(twin.root, path))) ?? [];
  const document = fileAt(String(file))?.manifests[Number(index)]?.manifest;
  return document && isSameLiteral(nodeAt(document.root, rest), nodeAt(rendered.root, path))
    ? { document, path: rest }
    : undefined;
}
