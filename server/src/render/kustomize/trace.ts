import { groupBy, groupByEach } from '../../base/collections';
import type { Memo } from '../../base/memo';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { isWithin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { getCurrentGroup } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { getNode, type TreeNode } from '../../syntax/tree';
import { findMarkedDocument, findMarkerSource } from '../markers';
import type { Renderable, RunView } from '../renderer';
import {
  exactTrace,
  findNode,
  findObjectAt,
  followField,
  getSoleItem,
  inexactTrace,
  isSameLiteral,
  type SourceField,
  type Trace,
  type Tracer,
} from '../trace';
import type { Build } from './build';
import { followOperation, getLiteralName, indexByName, listOperations, selects, type PatchEntry } from './patches';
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

/** Traces a field by its path and literal value, or else by markers, the unique numbers that replace sizes. */
export function createKustomizeTracer(build: Renderable<Build>, run: RunView): Tracer {
  const sources = readBuildSources(build, run);
  const findCandidates = createCandidateFinder(build.settings, sources, run.memo);
  const layers = numberLayers(build.settings.closure);
  const getLayer = ({ origin }: Pick<SourceField, 'origin'>): number =>
    sources.added && isWithin(origin, sources.added) ? -1 : (layers.get(origin.document.file) ?? Infinity);
  const traceByText: Tracer = (rendered, path) => {
    const object = findObjectAt(rendered, path);
    const candidates = object && findCandidates(object, path);
    if (candidates) return selectSource(candidates, getNode(rendered.root, path), path, getLayer);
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

/** The returned function gives undefined for an object that no source file defines, such as a generated ConfigMap. */
function createCandidateFinder(
  { closure }: Build,
  { manifests, holders, entries, added, listEarlierNames }: BuildSources,
  memo: Memo,
): (object: KubernetesObject, path: FieldPath) => Candidates | undefined {
  const resources = manifests.flatMap(({ objects }) => objects);
  const byName = groupBy(resources, (object) => toObjectKey(object, object.name ?? ''));
  const findTargets = indexTargets(entries);
  const patches = [
    ...manifests.flatMap(({ objects, parts }) => (objects.length === 0 ? parts : [])),
    ...(added?.document.parts.filter(({ origin }) => isWithin(origin, added)) ?? []),
  ].map((patch) => ({ patch, origin: patch.origin, targets: findTargets(patch.origin) }));
  const findPatches = indexByName(patches, ({ patch, targets }) => {
    if (targets.length > 0) return targets.map(getLiteralName);
    // If no resource has the patch's name, that name includes a prefix or a suffix, and may belong to any object.
    return [byName.has(toObjectKey(patch, patch.name ?? '')) ? patch.name : undefined];
  });
  const counts = holders
    .flatMap((holder) => holder.get('replicas').items())
    .map((entry) => ({ pointer: ['spec', 'replicas'], value: entry.get('count'), target: entry }));
  const operations = [...counts, ...entries.flatMap(listOperations)];
  const findOperations = indexByName(operations, ({ target }) => [getLiteralName(target)]);
  const findAncestry = createAncestryFinder(closure, holders);

  return (object, path) => {
    const names = object.name === undefined ? [] : listEarlierNames(object.name);
    const namesakes = names.flatMap((name) => byName.get(toObjectKey(object, name)) ?? []);
    const ancestry = findAncestry(object, names[0] ?? '', namesakes);
    const inNamespace = ancestry.bases.filter((base) => base.namespace?.value === object.namespace?.value);
    const bases = inNamespace.length > 0 ? inNamespace : ancestry.bases;
    if (!bases[0]) return undefined;
    const isSelected = (target: Field): boolean => selects(target, { object, names }, memo);
    const applies = ({ patch, targets }: (typeof patches)[number]): boolean =>
      patch.kind === object.kind &&
      ancestry.isInScope(patch.origin.document.file) &&
      (targets.length === 0 || targets.some(isSelected));
    const followAll = (list: readonly { origin: Origin }[]): SourceField[] =>
      list.map((source) => followField(source, object, path)).filter(({ reachable }) => reachable);
    return {
      base: bases[0].origin,
      bases: followAll(bases),
      patches: followAll(findPatches([...names, object.name]).filter(applies)),
      operations: findOperations([...names, object.name])
        .filter(({ target, value }) => ancestry.isInScope(value.origin.document.file) && isSelected(target))
        .flatMap((operation) => followOperation(operation, object.origin.document as Manifest, path)),
    };
  };
}

/** Returns a function that lists the targets of the entries that use a patch. */
function indexTargets(entries: readonly PatchEntry[]): (patch: Origin) => Field[] {
  const toPlaceKey = ({ document }: Origin, path: FieldPath): string => [document.file, ...path].join('\0');
  const byBody = groupByEach(
    entries.filter(({ target }) => target.present),
    ({ bodies }) => bodies.map(({ origin }) => toPlaceKey(origin, origin.path)),
  );
  return (patch) =>
    [0, ...patch.path.map((_, index) => index + 1)]
      .flatMap((depth) => byBody.get(toPlaceKey(patch, patch.path.slice(0, depth))) ?? [])
      .filter(({ bodies }) => bodies.some((body) => isWithin(patch, body.origin)))
      .map(({ target }) => target);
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

function toObjectKey({ group, kind }: KubernetesObject, name: string): string {
  return `${getCurrentGroup(group, kind)}\0${kind}\0${name}`;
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
  return getSoleItem([setters, matching(bases), variables].find((list) => list.length > 0) ?? []);
}

/** Selects the source of a map or an absent field: the base, unless only a patch has the `resources` block. */
function selectByStructure({ bases, patches, operations }: Candidates, path: FieldPath): SourceField | undefined {
  if (operations.length > 0) return getSoleItem(operations);
  const depthInBlock = path.includes('resources') ? path.length - path.lastIndexOf('resources') - 1 : 0;
  // Tests whether a source has a non-empty value `depth` levels above the field.
  const hasContent = ({ origin }: SourceField, depth: number): boolean => {
    const value = findNode({ ...origin, path: origin.path.slice(0, origin.path.length - depth) });
    return value?.kind === 'scalar' ? depth === 0 && value.text !== '' : (value?.entries.size ?? 0) > 0;
  };
  const holders = [0, depthInBlock].flatMap((depth) =>
    [bases, patches].map((list) => list.filter((at) => hasContent(at, depth))),
  );
  return getSoleItem(holders.find((list) => list.length > 0) ?? bases);
}

/** Finds the source of a field by its marker, provided that the source still has the rendered value. */
function findSourceByMarker(run: RunView, rendered: Manifest, path: FieldPath): Origin | undefined {
  const { marked, output, getFile } = run;
  const markedDocument = marked && findMarkedDocument(marked, rendered, output?.findManifest(rendered)?.index);
  const [file, index, ...rest] = (markedDocument && findMarkerSource(marked, getNode(markedDocument.root, path))) ?? [];
  const document = getFile(String(file))?.manifests[Number(index)]?.manifest;
  return document && isSameLiteral(getNode(document.root, rest), getNode(rendered.root, path))
    ? { document, path: rest }
    : undefined;
}
