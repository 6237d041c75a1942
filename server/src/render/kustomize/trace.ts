import { getOrCreate, groupBy, groupByEach } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import {
  childOf,
  isSameOrigin,
  isWithin,
  type FieldPath,
  type Origin,
  type SourceDocument,
} from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { currentGroupOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import { parse, type ParsedDocument } from '../../syntax/parse/parse';
import { nodeAt, type TreeNode } from '../../syntax/tree';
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
  type Tracer,
} from '../trace';
import type { Build } from './build';
import { originByMarker } from './mark';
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
import { createAncestryFinder, inGeneratedFile, layerNumbersOf, sourcesOfBuild } from './sources';

interface Candidates {
  readonly bases: readonly Followed[];
  readonly patches: readonly Followed[];
  readonly operations: readonly Followed[];
}

export function kustomizeTracer(build: Renderable<Build>, run: RunView): Tracer {
  const byText = literalTracer(build, run);
  const layers = layerNumbersOf(build.settings.closure);
  return (rendered, path) => {
    const trace = byText(rendered, path);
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
        .map((body) => follow(sourceObjectAt(body), rendered, object, path)),
    ])
    .findLast((one) => isSameLiteral(one.node, node))?.origin;
}

function sourceObjectAt({ origin }: Field): { manifest: Manifest; object: { origin: Origin } } {
  return { manifest: origin.document as Manifest, object: { origin } };
}

function literalTracer(build: Renderable<Build>, run: RunView): Tracer {
  const { manifests, holders, added } = sourcesOfBuild(build, run);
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
  const findAncestry = createAncestryFinder(build.settings.closure, holders);
  const fallback = run.fileAt(build.file)?.manifests[0]?.manifest;
  const namesBefore = unaffixer(holders, added ?? (fallback && { document: fallback, path: [] }));
  const wholeTrees = new WeakMap<Manifest, ParsedDocument>();

  const layers = layerNumbersOf(build.settings.closure);
  const layerOf = ({ origin }: Pick<Followed, 'origin'>): number =>
    added && isWithin(origin, added) ? -1 : (layers.get(origin.document.file) ?? Infinity);
  return (rendered, path) => {
    const object = objectAt(rendered, path);
    const names = object?.name === undefined ? [] : namesBefore(object.name);
    const named = object ? names.flatMap((name) => byName.get(keyOf(object, name)) ?? []) : [];
    const ancestry = object && findAncestry(object, names[0] ?? '', named);
    const bases = ancestry ? basesOf(object, ancestry.bases) : [];
    const [base] = bases;
    const generated = object && !base ? inGeneratedFile(holders, object, path, run.fileAt) : undefined;
    if (generated) return setAt(generated, layerOf({ origin: generated }));
    if (!ancestry || !base) return fallback && inexact({ document: fallback, path: [] });

    const wholeTree = (): TreeNode | undefined => getOrCreate(wholeTrees, rendered, () => parse(rendered.text)).root;
    const patched = { wholeTree, object, names };
    const applies = ({ manifest, object: { kind }, targets }: (typeof patches)[number]): boolean =>
      kind === object.kind &&
      ancestry.isInScope(manifest.file) &&
      (targets.length === 0 || targets.some((target) => selects(target, patched)));
    const followed = (list: readonly SourceObject[]): Followed[] =>
      list.map((source) => follow(source, rendered, object, path)).filter(({ reachable }) => reachable);
    const candidates = {
      bases: followed(bases),
      patches: followed(findPatches([...names, object.name]).filter(applies)),
      operations: findOperations([...names, object.name])
        .filter(({ target, value }) => ancestry.isInScope(value.origin.document.file) && selects(target, patched))
        .flatMap((operation) => throughOperation(operation, rendered, path)),
    };
    const node = nodeAt(rendered.root, path);
    const isValue = node?.kind === 'scalar' && path.at(-1) !== 'name' && path.at(-1) !== 'kind';
    const match = isValue ? byLiteral(candidates, node) : byStructure(candidates, path);
    const suppliers = node ? [] : [...candidates.bases, ...candidates.patches].map(({ origin }) => origin);
    const places = [...candidates.bases, ...candidates.patches, ...candidates.operations].map(({ origin }) => origin);
    if (!match) return inexact(base.object.origin, { suppliers, places });
    return {
      origin: match.origin,
      exact: true,
      layer: layerOf(match),
      overrides: overridesOf(match, candidates, layerOf),
      suppliers,
      places,
    };
  };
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

/** The names that an object may have had before prefixes and suffixes. Those of the root are sure to be there. */
export function unaffixer(holders: readonly Field[], root: Origin | undefined): (name: string) => string[] {
  const strippers = holders
    .map((holder) => {
      const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map((key) => holder.get(key).string());
      const strip = (name: string): string =>
        name.startsWith(prefix) && name.endsWith(suffix)
          ? name.slice(prefix.length, name.length - suffix.length)
          : name;
      return {
        strip,
        isRoot: root !== undefined && isSameOrigin(holder.origin, root),
        changes: prefix + suffix !== '',
      };
    })
    .filter(({ changes }) => changes);
  return (name) => {
    const names = new Set([strippers.find(({ isRoot }) => isRoot)?.strip(name) ?? name]);
    for (const known of names) for (const { strip, isRoot } of strippers) if (!isRoot) names.add(strip(known));
    return [...names];
  };
}

function basesOf(rendered: KubernetesObject, named: readonly SourceObject[]): readonly SourceObject[] {
  const inNamespace = named.filter(({ object }) => object.namespace?.value === rendered.namespace?.value);
  return inNamespace.length > 0 ? inNamespace : named;
}

/** The patches that come after all that sets the field. */
function overridesOf(
  match: Followed,
  { patches, operations }: Candidates,
  layerOf: (one: Followed) => number,
): Origin[] {
  const setters = [match, ...operations, ...patches.filter(({ node }) => node)];

  return patches
    .filter((patch) => setters.every((setter) => layerOf(patch) < layerOf(setter)))
    .sort((left, right) => layerOf(left) - layerOf(right))
    .map(({ origin }) => origin);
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
