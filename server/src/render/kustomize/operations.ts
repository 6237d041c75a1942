import { folderOf, resolveFrom } from '../../base/paths';
import type { FieldPath, Origin } from '../../kubernetes/objects/origin';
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
  readonly allowsNameChange: boolean;
}

/** The maps that may hold `patches` and `replicas`: each kustomization, and what a deployer adds to the first. */
export function holdersAmong(manifests: readonly Manifest[], added: readonly Origin[]): Field[] {
  return [
    ...manifests.filter(({ file }) => isKustomizationFile(file)).map(rootFieldOf),
    ...added.map(({ document, path }) => rootFieldOf(document as Manifest).at(path)),
  ];
}

export function patchEntriesIn(holder: Field, all: readonly Manifest[]): PatchEntry[] {
  return ['patches', 'patchesJson6902', 'patchesStrategicMerge']
    .flatMap((key) => holder.get(key).items())
    .map((entry) => {
      const path = entry.get('path').string() ?? entry.string();
      const file = path && resolveFrom(folderOf(holder.origin.document.file), path);
      const inline = entry.get('kind').present ? entry : entry.get('patch');
      const bodies = file ? all.filter((one) => one.file === file).map(rootFieldOf) : [inline];
      const allowsNameChange = entry.at(['options', 'allowNameChange']).boolean() === true;
      return { bodies, target: entry.get('target'), allowsNameChange };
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

export function replicaCountsIn(holder: Field): Operation[] {
  const entries = holder.get('replicas').items();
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
