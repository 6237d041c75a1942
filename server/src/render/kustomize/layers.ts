import { folderOf } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import { isKustomizationFile, readKustomization } from './kustomization';

/** For each file of a build, how far it is from the root. What is applied later, and so wins, has the lower number. */
export function layerNumbersOf(root: SourceFile | undefined, sources: readonly SourceFile[]): Map<string, number> {
  const byFolder = new Map(
    sources.filter(({ path }) => isKustomizationFile(path)).map((one) => [folderOf(one.path), one]),
  );
  const layers = new Map<string, number>();
  let next = 0;
  const add = (paths: readonly string[]): void => {
    for (const path of paths) if (!layers.has(path)) layers.set(path, next);
    next++;
  };
  const visit = (source: SourceFile | undefined): void => {
    const kustomization = source && !layers.has(source.path) ? readKustomization(source) : undefined;
    if (!kustomization) return;
    const { file, patches, inputs, resources } = kustomization;
    add([file, ...patches, ...inputs]);
    add(resources);
    // Components are listed last, and change all that is listed before them.
    for (const path of resources.toReversed()) visit(byFolder.get(path));
  };
  visit(root);
  return layers;
}
