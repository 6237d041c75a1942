import { folderOf, nameOf, resolveFrom } from '../../base/paths';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { FieldPath, Origin } from '../../kubernetes/objects/origin';
import type { Field } from '../../manifest/field';
import { onlyOne, type FileLookup } from '../trace';

/** For a field inside one key of a generated ConfigMap, its place in the file that the key was made from. */
export function inGeneratedFile(
  holders: readonly Field[],
  { kind, name = '' }: KubernetesObject,
  [data, key, ...rest]: FieldPath,
  fileAt: FileLookup,
): Origin | undefined {
  if (kind !== 'ConfigMap' || data !== 'data') return undefined;
  const generators = holders.flatMap((holder) => holder.get('configMapGenerator').items());
  const names = generators
    .flatMap((generator) => generator.get('name').string() ?? [])
    .filter((one) => name.includes(one));
  const longest = names.sort((left, right) => right.length - left.length)[0];
  const files = generators
    .filter((generator) => generator.get('name').string() === longest)
    .flatMap((generator) =>
      generator
        .get('files')
        .strings()
        .map((entry) => entry.split('='))
        .filter(([first = '']) => nameOf(first) === key)
        .map((parts) => resolveFrom(folderOf(generator.origin.document.file), parts.at(-1) ?? '')),
    );
  // An overlay's generator replaces the keys that it has, and overlays come first.
  const document = onlyOne(fileAt(files[0] ?? '')?.manifests ?? [])?.manifest;
  return document && { document, path: rest };
}
