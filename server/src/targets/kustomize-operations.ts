import { Field, Notes } from '../manifest/field';
import type { Manifest } from '../manifest/manifest';
import { unescapePointer } from '../manifest/read-fragments';
import { isKustomizationFile } from './kustomization';
import { folderOf, resolveFrom } from './paths';

/** A JSON 6902 operation, or an entry of a kustomization's `replicas`. */
export interface Operation {
  readonly pointer: readonly string[];
  readonly value: Field;
  readonly kind: string | undefined;
  readonly name: string | undefined;
}

export function rootFieldOf(manifest: Manifest): Field {
  return new Field(new Notes(manifest), manifest.root);
}

export function operationsIn(manifest: Manifest, all: readonly Manifest[]): Operation[] {
  if (!isKustomizationFile(manifest.file)) return [];
  const root = rootFieldOf(manifest);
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
    const lists = file ? all.filter((one) => one.file === file).map(rootFieldOf) : [patch.get('patch')];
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
