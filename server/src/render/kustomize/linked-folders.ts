import { isInside, resolveFrom } from '../../base/paths';
import { pathFrom } from './imports';
import type { Kustomization } from './kustomization';

/** Where a base is reached through a symbolic link, Kustomize resolves `..` from the base's real folder. */
export function resolveFromRealFolder(written: Kustomization, realFolder: string | undefined): Kustomization {
  if (realFolder === undefined) return written;
  const { folder, imports } = written;
  const resolve = (path: string): string =>
    isInside(path, folder) ? path : resolveFrom(realFolder, pathFrom(folder, path));
  return {
    ...written,
    realFolder,
    resources: written.resources.map(resolve),
    patches: written.patches.map(resolve),
    targetedPatches: written.targetedPatches.map(resolve),
    inputs: written.inputs.map(resolve),
    dataFiles: written.dataFiles.map(resolve),
    valuesFiles: written.valuesFiles.map(resolve),
    imports: imports.map((one) => (one.home === undefined ? one : { ...one, home: resolve(one.home) })),
  };
}
