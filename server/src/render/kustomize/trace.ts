import { getOrCreate, groupBy, groupByEach } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isWithin, type FieldPath, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { currentGroupOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { parse, type ParsedDocument } from '../../syntax/parse/parse';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { findMarkedDocument, findMarkerSource } from '../markers';
import type { Renderable, RunView } from '../renderer';
import {
  exactTrace,
  followField,
  inexactTrace,
  isSameLiteral,
  objectAt,
  onlyOne,
  type SourceField,
  type SourceObject,
  type Trace,
  type Tracer,
} from '../trace';
import type { Build } from './build';
import {
  getLiteralName,
  indexByName,
  listHolders,
  listOperations,
  listPatchEntries,
  listReplicaCounts,
  selects,
  type Operation,
  type PatchEntry,
} from './patches';
import {
  createAncestryFinder,
  numberLayers,
  readBuildSources,
  traceToGeneratorFile,
  type BuildSources,
} from './sources';

/** The places in the sources that set a rendered field, or could set it. */
interface Candidates {
  /** The source object that the rendered object is built from. */
  readonly base: Origin;
  readonly bases: readonly SourceField[];
  readonly patches: readonly SourceField[];
  readonly operations: readonly SourceField[];
}

/** Traces a field by its path and its literal value, and by markers where that is not conclusive. */
export function createKustomizeTracer(build: Renderable<Build>, run: RunView): Tracer {
  const sources = readBuildSources(build, run);
  const findCandidates = createCandidateFinder(build.settings, sources);
  const layers = numberLayers(build.settings.closure);
  const getLayer = ({ origin }: Pick<SourceField, 'origin'>): number =>
    sources.added && isWithin(origin, sources.added) ? -1 : (layers.get(origin.document.file) ?? Infinity);
  const traceByText: Tracer = (rendered, path) => {
    const object = objectAt(rendered, path);
    const candidates = object && findCandidates(rendered, object, path);
    if (candidates) return selectSource(candidates, nodeAt(rendered.root, path), path, getLayer);
    const generated = object && traceToGeneratorFile(sources.holders, object, path, run.getFile);
    return generated
      ? exactTrace(generated, getLayer({ origin: generated }))
      : sources.root && inexactTrace(sources.root);
  };
  return (rendered, path) => {
    const trace = traceByText(rendered, path);
    const origin = trace?.exact ? undefined : findSourceByMarker(run, rendered, path);
    const layer = layers.get(origin?.document.file ?? '') ?? layers.size;
    return origin ? { ...exactTrace(origin, layer), places: [origin, ...(trace?.places ?? [])] } : trace;
  };
}

/** Finds the last of a deployer's patches that gives a field its rendered value. */
export function findSettingPatch(holders: readonly Origin[], rendered: Manifest, path: FieldPath): Origin | undefined {
  const [object, node] = [holders.length > 0 ? objectAt(rendered, path) : undefined, nodeAt(rendered.root, path)];
  if (!object || path.at(-1) === 'name' || path.at(-1) === 'kind') return undefined;
  const patched = { wholeTree: () => parse(rendered.text).root, object, names: [] };
  return listHolders([], holders)
    .flatMap((holder) => listPatchEntries(holder, []))
    .filter(({ target }) => selects(target, patched))
    .flatMap((entry) => [
      ...listOperations(entry).flatMap((operation) => followOperation(operation, rendered, path)),
      ...entry.bodies
        .filter((body) => entry.target.present || body.at(['metadata', 'name']).string() === object.name)
        .map((body) =>
          followField({ manifest: body.origin.document as Manifest, object: body }, rendered, object, path),
        ),
    ])
    .findLast((field) => isSameLiteral(field.node, node))?.origin;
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
    ({ object }) => toObjectKey(object, object.name ?? ''),
  );
  const entries = holders.flatMap((holder) => listPatchEntries(holder, manifests));
  const findTargets = indexTargets(entries);
  const patches = [
    ...collect(({ objects, parts }) => (objects.length === 0 ? parts : [])),
    ...(added?.document.parts ?? [])
      .filter(({ origin }) => added && isWithin(origin, added))
      .map((object) => ({ manifest: object.origin.document as Manifest, object })),
  ].map((patch) => ({ ...patch, targets: findTargets(patch.object.origin) }));
  const findPatches = indexByName(patches, ({ object, targets }) => {
    if (targets.length > 0) return targets.map(getLiteralName);
    // If no resource has the patch's name, that name includes a prefix or a suffix, and may belong to any object.
    return [byName.has(toObjectKey(object, object.name ?? '')) ? object.name : undefined];
  });
  const findOperations = indexByName(
    [...holders.flatMap(listReplicaCounts), ...entries.flatMap(listOperations)],
    ({ target }) => [getLiteralName(target)],
  );
  const findAncestry = createAncestryFinder(closure, holders);
  const wholeTrees = new WeakMap<Manifest, ParsedDocument>();

  return (rendered, object, path) => {
    const names = object.name === undefined ? [] : listEarlierNames(object.name);
    const ancestry = findAncestry(
      object,
      names[0] ?? '',
      names.flatMap((name) => byName.get(toObjectKey(object, name)) ?? []),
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
    const followAll = (list: readonly SourceObject[]): SourceField[] =>
      list.map((source) => followField(source, rendered, object, path)).filter(({ reachable }) => reachable);
    return {
      base: bases[0].object.origin,
      bases: followAll(bases),
      patches: followAll(findPatches([...names, object.name]).filter(applies)),
      operations: findOperations([...names, object.name])
        .filter(({ target, value }) => ancestry.isInScope(value.origin.document.file) && selects(target, patched))
        .flatMap((operation) => followOperation(operation, rendered, path)),
    };
  };
}

/** Selects the candidate that sets a field. `node` is the rendered value, and is undefined if the field is absent. */
function selectSource(
  candidates: Candidates,
  node: TreeNode | undefined,
  path: FieldPath,
  getLayer: (candidate: SourceField) => number,
): Trace {
  const { base, bases, patches, operations } = candidates;
  const isValue = node?.kind === 'scalar' && path.at(-1) !== 'name' && path.at(-1) !== 'kind';
  const match = isValue ? selectByLiteral(candidates, node) : selectByStructure(candidates, path);
  const suppliers = node ? [] : [...bases, ...patches].map(({ origin }) => origin);
  const places = [...bases, ...patches, ...operations].map(({ origin }) => origin);
  if (!match) return inexactTrace(base, { suppliers, places });
  // A patch can override the field only if it is applied after everything that sets the field.
  const setters = [match, ...operations, ...patches.filter((patch) => patch.node)];
  const overrides = patches
    .filter((patch) => setters.every((setter) => getLayer(patch) < getLayer(setter)))
    .sort((left, right) => getLayer(left) - getLayer(right))
    .map(({ origin }) => origin);
  return { ...exactTrace(match.origin, getLayer(match)), overrides, suppliers, places };
}

/** Returns a function that lists the targets of the entries that use a patch. */
function indexTargets(entries: readonly PatchEntry[]): (patch: Origin) => Field[] {
  const toPlaceKey = ({ file }: SourceDocument, path: FieldPath): string => [file, ...path].join('\0');
  const byBody = groupByEach(
    entries.filter(({ target }) => target.present),
    ({ bodies }) => bodies.map(({ origin }) => toPlaceKey(origin.document, origin.path)),
  );
  return (patch) =>
    [0, ...patch.path.map((_, index) => index + 1)]
      .flatMap((depth) => byBody.get(toPlaceKey(patch.document, patch.path.slice(0, depth))) ?? [])
      .filter(({ bodies }) => bodies.some((body) => isWithin(patch, body.origin)))
      .map(({ target }) => target);
}

function toObjectKey({ group, kind }: KubernetesObject, name: string): string {
  return `${currentGroupOf(group, kind)}\0${kind}\0${name}`;
}

/** Selects the candidate that has the rendered value. A patch that repeats the base's value takes precedence. */
function selectByLiteral({ bases, patches, operations }: Candidates, node: TreeNode): SourceField | undefined {
  const matching = (list: readonly SourceField[]): SourceField[] =>
    list.filter((field) => isSameLiteral(field.node, node));
  const setters = matching([...patches, ...operations]);
  // A deployer may have substituted the value for a variable.
  const variables = [...patches, ...operations, ...bases].filter(
    (field) => field.node?.kind === 'scalar' && field.node.text.startsWith('${'),
  );
  return onlyOne([setters, matching(bases), variables].find((list) => list.length > 0) ?? []);
}

/** Selects the source of a map or an absent field: the base, unless only a patch has the `resources` block. */
function selectByStructure({ bases, patches, operations }: Candidates, path: FieldPath): SourceField | undefined {
  if (operations.length > 0) return onlyOne(operations);
  const below = path.includes('resources') ? path.length - path.lastIndexOf('resources') - 1 : 0;
  const holds =
    (depth: number) =>
    ({ origin }: SourceField): boolean => {
      const value = nodeAt((origin.document as Manifest).root, origin.path.slice(0, origin.path.length - depth));
      return (
        value !== undefined && (value.kind === 'scalar' ? depth === 0 && value.text !== '' : value.entries.size > 0)
      );
    };
  const holders = [0, below].flatMap((depth) => [bases.filter(holds(depth)), patches.filter(holds(depth))]);
  return onlyOne(holders.find((list) => list.length > 0) ?? bases);
}

/**
 * Finds a field in the value of a JSON patch operation. The list is empty if the operation does not reach the field.
 */
function followOperation({ pointer, value }: Operation, rendered: Manifest, path: FieldPath): SourceField[] {
  const isAppended = (index: number): boolean =>
    pointer[index] === '-' &&
    isSameLiteral(nodeAt(value.node, ['name']), nodeAt(rendered.root, [...path.slice(0, index + 1), 'name']));
  if (pointer.length > path.length || !pointer.every((key, index) => key === String(path[index]) || isAppended(index)))
    return [];
  const rest = path.slice(pointer.length);
  return [{ origin: childOf(value.origin, ...rest), node: nodeAt(value.node, rest), reachable: true }];
}

/** Finds the source of a field by its marker, provided that the source still has the rendered value. */
function findSourceByMarker(run: RunView, rendered: Manifest, path: FieldPath): Origin | undefined {
  const { marked, output, getFile } = run;
  const twin = marked && findMarkedDocument(marked, rendered, output?.manifestOf(rendered)?.index);
  const [file, index, ...rest] = (twin && findMarkerSource(marked, nodeAt(twin.root, path))) ?? [];
  const document = getFile(String(file))?.manifests[Number(index)]?.manifest;
  return document && isSameLiteral(nodeAt(document.root, rest), nodeAt(rendered.root, path))
    ? { document, path: rest }
    : undefined;
}
