import { existsSync, lstatSync, readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { ancestorsOf } from '../../base/paths';
import type { Task } from '../../base/task';
import { isConfigFile } from '../../config/config';
import { CONFIG_FILE } from '../../config/schema';
import { rendererOfEntry } from '../../render/renderers';
import { SNAPSHOT_FOLDER } from '../../targets/snapshot';
import { ifPossible } from './if-possible';
import { toEnginePath, toSystemPath } from './paths';

const SKIPPED_FOLDERS = ['.git', 'node_modules'];

export function isIndexable(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || rendererOfEntry(path) !== undefined;
}

/** Whether a file decides how other files are read. */
export function isStructural(path: string): boolean {
  return isConfigFile(path) || rendererOfEntry(path) !== undefined;
}

/** Only the folders below `root` count, since a workspace may itself lie in such a folder. */
export function isInSkippedFolder(path: string, root: string): boolean {
  return path
    .slice(root.length)
    .split('/')
    .some((name) => SKIPPED_FOLDERS.includes(name));
}

export function statOf(path: string): Stats | undefined {
  return ifPossible(() => statSync(toSystemPath(path), { throwIfNoEntry: false }));
}

export function linkStatOf(path: string): Stats | undefined {
  return ifPossible(() => lstatSync(toSystemPath(path), { throwIfNoEntry: false }));
}

export function realPathOf(path: string): string | undefined {
  return ifPossible(() => toEnginePath(realpathSync.native(toSystemPath(path))));
}

/** Equal for the paths of one file, whichever kind of link joins them. */
export function identityOf(path: string): string {
  const stats = ifPossible(() => statSync(toSystemPath(path), { bigint: true }));
  return stats ? `${stats.dev} ${stats.ino}` : path;
}

/** Changes whenever the file is written. Undefined for anything but a file. */
export function stampOf(stats: Stats | undefined): string | undefined {
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
}

/** The files as they are, or as they were at a commit. Either way they go by their paths in the working tree. */
export interface Disk {
  /** Where to read a file. */
  placeOf(path: string): string;
  /** The same, but for a link it is the link itself. */
  entryOf(path: string): string;
  realPathOf(path: string): string | undefined;
  entriesIn(folder: string): readonly Dirent[];
}

export const PRESENT_DISK: Disk = {
  placeOf: (path) => path,
  entryOf: (path) => path,
  realPathOf,
  entriesIn: (folder) => ifPossible(() => readdirSync(toSystemPath(folder), { withFileTypes: true })) ?? [],
};

/** The files below a folder. A link counts as a file, unless `follows` takes it for a folder. */
export function* filesBelow(
  top: string,
  disk = PRESENT_DISK,
  follows: (link: string) => boolean = () => false,
): Task<string[]> {
  const [files, folders]: [string[], string[]] = [[], [top]];
  for (const folder of folders) {
    for (const entry of disk.entriesIn(folder)) {
      const path = `${folder}/${entry.name}`;
      if (SKIPPED_FOLDERS.includes(entry.name)) continue;
      (entry.isDirectory() || (entry.isSymbolicLink() && follows(path)) ? folders : files).push(path);
    }
    yield;
  }
  return files;
}

/** The nearest folder at or above this one that has a config file or is the top of a repository. */
export function projectRootAbove(folder: string): string | undefined {
  return [...ancestorsOf(folder)].find((one) => existsSync(`${one}/${CONFIG_FILE}`) || existsSync(`${one}/.git`));
}

/** The config, snapshots and usage files that govern a folder, wherever they are. */
export function* settingsAbove(folder: string): Task<string[]> {
  const root = projectRootAbove(folder) ?? folder;
  return [`${root}/${CONFIG_FILE}`, ...(yield* filesBelow(`${root}/${SNAPSHOT_FOLDER}`)).filter(isIndexable)];
}
