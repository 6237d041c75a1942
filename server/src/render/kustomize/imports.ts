// Rewrites a kustomization so that Kustomize finds everything on the stage, and downloads nothing.
import { ancestorsOf, isInside, nameOf, relativeTo, resolveFrom, sharedFolder } from '../../base/paths';
import { isMap } from '../data';
import { STAGE, staged } from '../job';
import { formatChartEntry, isChartField, type Import, type Kustomization } from './kustomization';

/** Stands for a value that refers to something which is not on disk. */
const MISSING = Symbol('missing');

/** Kustomize reads a file only from the kustomization's own folder. */
export function placeOf(one: Import, { folder, imports }: Kustomization): string {
  return one.remote?.type === 'file' ? `${folder}/.remote-${imports.indexOf(one) + 1}.yaml` : (one.path ?? '');
}

/** Each import becomes its copy, wherever it is named. An entry that needs a missing one is left out, so that the rest builds. */
export function withImports(
  written: Record<string, unknown>,
  own: Kustomization,
  isAtHand: (one: Import) => boolean,
): Record<string, unknown> {
  const { folder, realFolder, imports } = own;
  const isMissing = (entry: string): boolean => imports.some((one) => one.entry === entry && !isAtHand(one));
  const replaceEntry = (entry: string): string | typeof MISSING => {
    // The stage has no links, so a path that leaves a linked folder must name its real place.
    if (realFolder !== undefined && /^(?:\.\/)*\.\.(?:\/|$)/.test(entry))
      return pathFrom(folder, resolveFrom(realFolder, entry));
    const one = imports.find((other) => other.entry === entry && other.home === undefined);
    return isMissing(entry) ? MISSING : one ? pathFrom(folder, placeOf(one, own)) : entry;
  };
  // A generator's file may be written `key=address`, and otherwise has its own name for a key.
  const replaceFile = (file: string): string | typeof MISSING => {
    const [, key, entry = file] = /^([\w.-]+)=(.*)$/.exec(file) ?? [];
    const path = replaceEntry(entry);
    return path === MISSING ? path : path === entry ? file : `${key ?? nameOf(entry)}=${path}`;
  };
  const replace = (value: unknown, key: string): unknown => {
    if (typeof value === 'string') return key === 'files' ? replaceFile(value) : replaceEntry(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => replace(item, key));
      // A generator still makes its object without some of its files. A chart would have other values.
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
  // Kustomize refuses a kustomization with nothing in it.
  return {
    ...Object.fromEntries(fields.filter(([, value]) => isPresent(value))),
    ...(imports.length > 0 && { metadata: written.metadata ?? { name: 'staged' } }),
  };
}

function isPresent(value: unknown): boolean {
  return value !== MISSING;
}

/** A relative path that holds on the stage, where even another drive is a folder. */
export function pathFrom(folder: string, path: string): string {
  const [from, to] = [staged(folder), staged(path)];
  const shared = sharedFolder(from, to) || STAGE;
  const ups = [...ancestorsOf(from)].filter((one) => one !== shared && isInside(one, shared));
  return `${'../'.repeat(ups.length) || './'}${relativeTo(shared, to)}`;
}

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
