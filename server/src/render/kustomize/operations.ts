import { folderOf, resolveFrom } from '../../base/paths';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { rootFieldOf, type Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import { unescapePointer } from '../../manifest/readers/fragments';
import { isKustomizationFile } from './kustomization';

/** A JSON 6902 operation, or an entry of a kustomization's `replicas`. */
export interface Operation {
  readonly pointer: readonly string[];
  readonly value: Field;
  readonly target: Field;
}

/** An entry of a kustomization's `patches`. */
export interface PatchEntry {
  /** The documents of its file, or its inline text. */
  readonly bodies: readonly Field[];
  readonly target: Field;
}

export function patchEntriesIn(manifest: Manifest, all: readonly Manifest[]): PatchEntry[] {
  if (!isKustomizationFile(manifest.file)) return [];
  const root = rootFieldOf(manifest);
  return [...root.get('patches').items(), ...root.get('patchesJson6902').items()].map((entry) => {
    const path = entry.get('path').string();
    const file = path && resolveFrom(folderOf(manifest.file), path);
    const bodies = file ? all.filter((one) => one.file === file).map(rootFieldOf) : [entry.get('patch')];
    return { bodies, target: entry.get('target') };
  });
}

export function operationsOf({ bodies, target }: PatchEntry): Operation[] {
  return bodies
    .flatMap((list) => list.items())
    .filter((operation) => operation.get('value').node)
    .map((operation) => ({
      pointer: (operation.get('path').string() ?? '').split('/').slice(1).map(unescapePointer),
      value: operation.get('value'),
      target,
    }));
}

export function replicaCountsIn(manifest: Manifest): Operation[] {
  const entries = isKustomizationFile(manifest.file) ? rootFieldOf(manifest).get('replicas').items() : [];
  return entries.map((entry) => ({ pointer: ['spec', 'replicas'], value: entry.get('count'), target: entry }));
}

/** Whether a text has a JSON pointer to a field or into it. Its operation fails the build once the field has gone. */
export function hasPointerThrough(text: string, path: FieldPath): boolean {
  const pointer = path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  return text
    .split(pointer)
    .slice(1)
    .some((rest) => !/^[\w-]/.test(rest));
}
