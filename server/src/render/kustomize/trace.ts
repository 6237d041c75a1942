import { getOrCreate, groupBy } from '../../base/collections';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { childOf, isWithin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import { rootFieldOf } from '../../manifest/field';
import { currentGroupOf } from '../../manifest/kinds';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { parse, type ParsedDocument } from '../../syntax/parse/parse';
import { entriesAlong, nodeAt, type TreeNode } from '../../syntax/tree';
import {
  follow,
  inexact,
  isSameLiteral,
  objectAt,
  onlyOne,
  type Followed,
  type SourceObject,
  type Tracer,
} from '../trace';
import { isKustomizationFile } from './kustomization';
import { layerNumbersOf } from './layers';
import { operationsOf, patchEntriesIn, replicaCountsIn, type Operation } from './operations';
import { selects } from './patch-targets';

interface Candidates {
  readonly bases: readonly Followed[];
  readonly patches: readonly Followed[];
  readonly operations: readonly Followed[];
}

export function kustomizeTracer(sources: readonly SourceFile[], rootFile: SourceFile | undefined): Tracer {
  const manifests = sources.flatMap((file) => file.manifests.map(({ manifest }) => manifest));
  const collect = (pick: (manifest: Manifest) => readonly KubernetesObject[]): SourceObject[] =>
    manifests.flatMap((manifest) => pick(manifest).map((object) => ({ manifest, object })));
  const byName = groupBy(
    collect(({ objects }) => objects),
    ({ object }) => keyOf(object, object.name ?? ''),
  );
  const patches = groupBy(
    collect(({ objects, parts }) => (objects.length === 0 ? parts : [])),
    ({ object }) => object.kind,
  );
  const entries = manifests.flatMap((manifest) => patchEntriesIn(manifest, manifests));
  const aimed = entries.filter(({ target }) => target.present);
  const operations = [...manifests.flatMap(replicaCountsIn), ...entries.flatMap(operationsOf)];
  const fallback = rootFile?.manifests[0]?.manifest;
  const namesBefore = unaffixer(manifests, fallback);
  const wholeTrees = new WeakMap<Manifest, ParsedDocument>();

  const layers = layerNumbersOf(rootFile, sources);
  const layerOf = ({ origin }: Pick<Followed, 'origin'>): number => layers.get(origin.document.file) ?? Infinity;
  return (rendered, path) => {
    const object = objectAt(rendered, path);
    const names = object?.name === undefined ? [] : namesBefore(object.name);
    const bases = object
      ? basesOf(
          object,
          names.flatMap((name) => byName.get(keyOf(object, name)) ?? []),
        )
      : [];
    const [base] = bases;
    if (!object || !base) return fallback && inexact({ document: fallback, path: [] });

    const wholeTree = (): TreeNode | undefined => getOrCreate(wholeTrees, rendered, () => parse(rendered.text)).root;
    const patched = { wholeTree, object, names };
    const applies = ({ object: { origin, name = '' } }: SourceObject): boolean => {
      const own = aimed.filter(({ bodies }) => bodies.some((body) => isWithin(origin, body.origin)));
      if (own.length > 0) return own.some(({ target }) => selects(target, patched));
      // A name that no resource has is one from between two prefixes.
      return names.includes(name) || !byName.has(keyOf(object, name));
    };
    const followed = (list: readonly SourceObject[]): Followed[] =>
      list.map((source) => follow(source, rendered, object, path)).filter(({ reachable }) => reachable);
    const candidates = {
      bases: followed(bases),
      patches: followed((patches.get(object.kind) ?? []).filter(applies)),
      operations: operations
        .filter(({ target }) => selects(target, patched))
        .flatMap((operation) => throughOperation(operation, rendered, path)),
    };
    const node = nodeAt(rendered.root, path);
    const isValue = node?.kind === 'scalar' && path.at(-1) !== 'name' && path.at(-1) !== 'kind';
    const match = isValue ? byLiteral(candidates, node) : byStructure(candidates, path);
    const suppliers = node ? [] : [...candidates.bases, ...candidates.patches].map(({ origin }) => origin);
    if (!match) return inexact(base.object.origin, suppliers);
    return {
      origin: match.origin,
      exact: true,
      layer: layerOf(match),
      overrides: overridesOf(match, candidates, layerOf),
      suppliers,
    };
  };
}

function keyOf({ group, kind }: KubernetesObject, name: string): string {
  return `${currentGroupOf(group, kind)}\0${kind}\0${name}`;
}

/** The names that an object may have had before prefixes and suffixes. Those of the root are sure to be there. */
function unaffixer(manifests: readonly Manifest[], root: Manifest | undefined): (name: string) => string[] {
  const strippers = manifests
    .filter(({ file }) => isKustomizationFile(file))
    .map((manifest) => {
      const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map((key) =>
        rootFieldOf(manifest).get(key).string(),
      );
      const strip = (name: string): string =>
        name.startsWith(prefix) && name.endsWith(suffix)
          ? name.slice(prefix.length, name.length - suffix.length)
          : name;
      return { strip, isRoot: manifest === root, changes: prefix + suffix !== '' };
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
  return onlyOne(setters.length > 0 ? setters : matching(bases));
}

/** A map, or a field that is absent, belongs to the base unless only a patch has its `resources` block. */
function byStructure({ bases, patches, operations }: Candidates, path: FieldPath): Followed | undefined {
  if (operations.length > 0) return onlyOne(operations);
  const below = path.includes('resources') ? path.length - path.lastIndexOf('resources') - 1 : 0;
  const holds =
    (depth: number) =>
    ({ origin }: Followed): boolean => {
      const entries = entriesAlong((origin.document as Manifest).root, origin.path);
      const value = entries[origin.path.length - depth - 1]?.value;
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
