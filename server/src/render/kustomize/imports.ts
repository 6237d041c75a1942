// Rewrites a kustomization so that Kustomize finds everything in the staging folder and downloads nothing.
import { ancestorsOf, isInside, nameOf, relativeTo, resolveFrom, sharedFolder } from '../../base/paths';
import { isMap } from '../data';
import { STAGE, toStagedPath } from '../job';
import { formatChartEntry, isChartField, type Import, type Kustomization } from './kustomization';

/** Replaces a value that refers to an import which is not on disk. */
const MISSING = Symbol('missing');

/** Returns the path at which a build finds an import. Kustomize reads files only from the kustomization's folder. */
export function getImportPath(imported: Import, { folder, imports }: Kustomization): string {
  return imported.remote?.type === 'file'
    ? `${folder}/.remote-${imports.indexOf(imported) + 1}.yaml`
    : (imported.path ?? '');
}

/** Points each import at its local copy. Entries that need a missing import are dropped, so that the rest builds. */
export function localizeImports(
  written: Record<string, unknown>,
  kustomization: Kustomization,
  isOnDisk: (imported: Import) => boolean,
): Record<string, unknown> {
  const { folder, realFolder, imports } = kustomization;
  const isMissing = (entry: string): boolean =>
    imports.some((imported) => imported.entry === entry && !isOnDisk(imported));
  const replaceEntry = (entry: string): string | typeof MISSING => {
    // The staging folder has no links, so a path that leaves a linked folder must lead to the real folder.
    if (realFolder !== undefined && /^(?:\.\/)*\.\.(?:\/|$)/.test(entry))
      return getRelativePath(folder, resolveFrom(realFolder, entry));
    const imported = imports.find((candidate) => candidate.entry === entry && candidate.home === undefined);
    return isMissing(entry)
      ? MISSING
      : imported
        ? getRelativePath(folder, getImportPath(imported, kustomization))
        : entry;
  };
  // A generator's file may be written `key=address`. Otherwise its key is its name, which must not change.
  const replaceFile = (file: string): string | typeof MISSING => {
    const [, key, entry = file] = /^([\w.-]+)=(.*)$/.exec(file) ?? [];
    const path = replaceEntry(entry);
    return path === MISSING ? path : path === entry ? file : `${key ?? nameOf(entry)}=${path}`;
  };
  const replace = (value: unknown, key: string): unknown => {
    if (typeof value === 'string') return key === 'files' ? replaceFile(value) : replaceEntry(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => replace(item, key));
      // A generator still creates its object without some of its files, but a chart would get the wrong values.
      return key === 'additionalvaluesfiles' && items.includes(MISSING) ? MISSING : items.filter(isPresent);
    }
    if (!isMap(value) || key === 'valuesinline') return value;
    const members = Object.entries(value).map(([name, member]) => [name, replace(member, name.toLowerCase())]);
    return members.every(([, member]) => isPresent(member)) ? Object.fromEntries(members) : MISSING;
  };
  const fields = Object.entries(written).map(([key, value]): [string, unknown] => {
    const hasCharts = isChartField(key) && Array.isArray(value);
    const kept = hasCharts ? value.filter((_, index) => !isMissing(formatChartEntry(key, index))) : value;
    return [key, replace(kept, key.toLowerCase())];
  });
  // Kustomize rejects an empty kustomization, so `metadata` is added in case every entry was dropped.
  return {
    ...Object.fromEntries(fields.filter(([, value]) => isPresent(value))),
    ...(imports.length > 0 && { metadata: written.metadata ?? { name: 'staged' } }),
  };
}

function isPresent(value: unknown): boolean {
  return value !== MISSING;
}

/** Returns a relative path that is valid in the staging folder, where even another drive is a folder. */
export function getRelativePath(folder: string, path: string): string {
  const [from, to] = [toStagedPath(folder), toStagedPath(path)];
  const shared = sharedFolder(from, to) || STAGE;
  const ups = [...ancestorsOf(from)].filter((ancestor) => ancestor !== shared && isInside(ancestor, shared));
  return `${'../'.repeat(ups.length) || './'}${relativeTo(shared, to)}`;
}

/** Resolves a kustomization's paths as Kustomize does behind a symbolic link: `..` starts from the real folder. */
export function resolveFromRealFolder(written: Kustomization, realFolder: string | undefined): Kustomization {
  if (realFolder === undefined) return written;
  const { folder, imports } = written;
  const resolve = (path: string): string =>
    isInside(path, folder) ? path : resolveFrom(realFolder, getRelativePath(folder, path));
  return {
    ...written,
    realFolder,
    resources: written.resources.map(resolve),
    patches: written.patches.map(resolve),
    targetedPatches: written.targetedPatches.map(resolve),
    inputs: written.inputs.map(resolve),
    dataFiles: written.dataFiles.map(resolve),
    valuesFiles: written.valuesFiles.map(resolve),
    imports: imports.map((imported) =>
      imported.home === undefined ? imported : { ...imported, home: resolve(imported.home) },
    ),
  };
}
