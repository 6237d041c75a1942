import type { Kustomization } from './kustomization';

/** For each file of a build, how far it is from the root. What is applied later, and so wins, has the lower number. */
export function layerNumbersOf(closure: readonly Kustomization[]): Map<string, number> {
  const byFolder = new Map(closure.map((one) => [one.folder, one]));
  const layers = new Map<string, number>();
  let next = 0;
  const add = (paths: readonly string[]): void => {
    for (const path of paths) if (!layers.has(path)) layers.set(path, next);
    next++;
  };
  const visit = (kustomization: Kustomization | undefined): void => {
    if (!kustomization || layers.has(kustomization.file)) return;
    const { file, patches, inputs, valuesFiles, resources } = kustomization;
    add([file, ...patches, ...inputs, ...valuesFiles]);
    add(resources);
    // Components are listed last, and change all that is listed before them.
    for (const path of resources.toReversed()) visit(byFolder.get(path));
  };
  visit(closure[0]);
  return layers;
}
