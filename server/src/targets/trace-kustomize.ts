import type { KubernetesObject } from '../kubernetes/objects';
import { childOf, type FieldPath, type Origin } from '../kubernetes/origin';
import { Field, Notes } from '../manifest/field';
import type { Manifest } from '../manifest/manifest';
import { unescapePointer } from '../manifest/read-fragments';
import type { SourceFile } from '../manifest/source-file';
import { nodeAt, type TreeNode } from '../syntax/tree';
import { groupBy } from './collections';
import { isKustomizationFile } from './kustomization';
import { folderOf, resolveFrom } from './paths';
import { follow, isSameLiteral, objectAt, onlyOne, type SourceObject, type Tracer } from './trace';

/** A JSON 6902 operation, or an entry of a kustomization's `replicas`. */
interface Operation {
  readonly pointer: readonly string[];
  readonly value: Field;
  readonly kind: string | undefined;
  readonly name: string | undefined;
}

export function kustomizeTracer(sources: readonly SourceFile[], rootFile: SourceFile | undefined): Tracer {
  const manifests = sources.flatMap((file) => file.manifests.map(({ manifest }) => manifest));
  const collect = (pick: (manifest: Manifest) => readonly KubernetesObject[]): SourceObject[] =>
    manifests.flatMap((manifest) => pick(manifest).map((object) => ({ manifest, object })));
  const resources = groupBy(
    collect(({ objects }) => objects),
    ({ object }) => object.kind,
  );
  const byName = groupBy([...resources.values()].flat(), ({ object }) => `${object.kind}\0${object.name ?? ''}`);
  const patches = groupBy(
    collect(({ objects, parts }) => (objects.length === 0 ? parts : [])),
    ({ object }) => object.kind,
  );
  const operations = manifests.flatMap((manifest) => operationsIn(manifest, manifests));
  const fallback = rootFile?.manifests[0]?.manifest;

  return (rendered, path) => {
    const object = objectAt(rendered, path);
    const bases = object
      ? basesOf(object, byName.get(`${object.kind}\0${object.name ?? ''}`) ?? resources.get(object.kind) ?? [])
      : [];
    const [base] = bases;
    if (!object || !base) return fallback && { origin: { document: fallback, path: [] }, exact: false };

    const names = [object.name, base.object.name];
    // A patch that is aimed by a selector carries a name that no resource has.
    const applies = ({ object: { name } }: SourceObject): boolean =>
      names.includes(name) || !byName.has(`${object.kind}\0${name ?? ''}`);
    const followed = [...bases, ...(patches.get(object.kind) ?? []).filter(applies)].map((source) =>
      follow(source, rendered, object, path),
    );
    const operated = operations
      .filter(({ kind, name }) => (kind ?? object.kind) === object.kind && (name === undefined || names.includes(name)))
      .flatMap((operation) => throughOperation(operation, path));

    const node = nodeAt(rendered.root, path);
    const match =
      node?.kind === 'scalar' && path.at(-1) !== 'name' && path.at(-1) !== 'kind'
        ? onlyOne([...followed, ...operated].filter((one) => isSameLiteral(one.node, node)))
        : (onlyOne(operated) ??
          (bases.length === 1 && operated.length === 0 ? followed.find(({ reachable }) => reachable) : undefined));
    return match ? { origin: match.origin, exact: true } : { origin: base.object.origin, exact: false };
  };
}

/** Overlays may add a prefix and a suffix to a name, and set the namespace. */
function basesOf(rendered: KubernetesObject, candidates: readonly SourceObject[]): SourceObject[] {
  const lengthOf = ({ object }: SourceObject): number => object.name?.length ?? 0;
  const contained = candidates.filter(({ object }) => rendered.name?.includes(object.name ?? '\0'));
  const longest = contained.reduce((most, one) => Math.max(most, lengthOf(one)), 0);
  const named = contained.filter((one) => lengthOf(one) === longest);
  const inNamespace = named.filter(({ object }) => object.namespace?.value === rendered.namespace?.value);
  return inNamespace.length > 0 ? inNamespace : named;
}

function throughOperation(
  { pointer, value }: Operation,
  path: FieldPath,
): { origin: Origin; node: TreeNode | undefined }[] {
  if (pointer.length > path.length || !pointer.every((key, index) => key === String(path[index]))) return [];
  const rest = path.slice(pointer.length);
  return [{ origin: childOf(value.origin, ...rest), node: nodeAt(value.node, rest) }];
}

function operationsIn(manifest: Manifest, all: readonly Manifest[]): Operation[] {
  if (!isKustomizationFile(manifest.file)) return [];
  const rootOf = (one: Manifest): Field => new Field(new Notes(one), one.root);
  const root = rootOf(manifest);
  const counts = root
    .get('replicas')
    .items()
    .map((entry) => ({
      pointer: ['spec', 'replicas'],
      value: entry.get('count'),
      kind: undefined,
      name: entry.get('name').string(),
    }));
  const patched = [...root.get('patches').items(), ...root.get('patchesJson6902').items()].flatMap((patch) => {
    const path = patch.get('path').string();
    const file = path && resolveFrom(folderOf(manifest.file), path);
    const lists = file ? all.filter((one) => one.file === file).map(rootOf) : [patch.get('patch')];
    const name = patch.at(['target', 'name']).string();
    return lists
      .flatMap((list) => list.items())
      .filter((operation) => operation.get('value').node)
      .map((operation) => ({
        pointer: (operation.get('path').string() ?? '').split('/').slice(1).map(unescapePointer),
        value: operation.get('value'),
        kind: patch.at(['target', 'kind']).string(),
        // A target's name may be a pattern, which rules nothing out here.
        name: /^[\w-]+$/.test(name ?? '') ? name : undefined,
      }));
  });
  return [...counts, ...patched];
}
