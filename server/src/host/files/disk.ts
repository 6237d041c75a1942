// The interface through which the workspace's files are read, and its implementation for the real disk.
import fs from 'node:fs';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { getBaseName, getFolder, getRoot, toEnginePath, toSystemPath } from '../../base/paths';

export type FileStats = fs.Stats;

/** The files as they are, or as they were at a commit. For a path that is not there, only the two `read` methods throw. */
export interface Disk {
  readText(path: string): string;
  readBytes(path: string, range?: { start: number; length: number }): Buffer;
  list(folder: string): readonly Pick<fs.Dirent, 'name' | 'isDirectory' | 'isSymbolicLink'>[];
  stat(path: string): FileStats | undefined;
  /** Like `stat`, but describes a symbolic link itself and not its target. */
  linkStat(path: string): FileStats | undefined;
  /** Returns the path with every symbolic link in it resolved. */
  realPath(path: string): string | undefined;
}

export const REAL_DISK: Disk = {
  readText: (path) => fs.readFileSync(path, 'utf8'),
  readBytes: (path, range) => (range ? readRange(path, range.start, range.length) : fs.readFileSync(path)),
  list: (folder) => tryOrUndefined(() => fs.readdirSync(toSystemPath(folder), { withFileTypes: true })) ?? [],
  stat: (path) => tryOrUndefined(() => fs.statSync(toSystemPath(path), { throwIfNoEntry: false })),
  linkStat: (path) => tryOrUndefined(() => fs.lstatSync(toSystemPath(path), { throwIfNoEntry: false })),
  realPath: (path) => tryOrUndefined(() => toEnginePath(fs.realpathSync.native(toSystemPath(path)))),
};

function readRange(path: string, start: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  const descriptor = fs.openSync(path, 'r');
  try {
    return bytes.subarray(0, fs.readSync(descriptor, bytes, { position: start }));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Returns the target of a symbolic link as it is written, or undefined for anything else. */
export function readLink(path: string): string | undefined {
  return REAL_DISK.linkStat(path)?.isSymbolicLink() ? tryOrUndefined(() => fs.readlinkSync(path)) : undefined;
}

/** Returns an id that is equal for all paths of one file, whether symbolic or hard links join them. */
export function getFileId(path: string): string {
  const stats = tryOrUndefined(() => fs.statSync(toSystemPath(path), { bigint: true }));
  return stats ? `${stats.dev} ${stats.ino}` : path;
}

/** Returns a text that changes whenever the file is written, or undefined for anything but a regular file. */
export function getStamp(stats: FileStats | undefined): string | undefined {
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
}

/** Resolves a path from the environment or the command line, as the operating system would in that working directory. */
export function resolveSystemPath(path: string, workingFolder = '.'): string {
  return toEnginePath(resolve(toSystemPath(workingFolder), path));
}

/** Returns the engine path of a file or folder that the user named on the command line, in any letter case. */
export function resolveArgument(argument: string): string {
  return matchDiskCase(resolveSystemPath(argument));
}

/** Spells each name as its folder lists it, since the engine compares paths as strings. Unlike `realPath`, it keeps links. */
export function matchDiskCase(path: string): string {
  if (path === getRoot(path)) return path;
  const folder = matchDiskCase(getFolder(path));
  return `${folder}/${findListedName(folder, getBaseName(path))}`;
}

function findListedName(folder: string, name: string): string {
  // One probe in another case usually saves the listing: it fails on a case-sensitive disk, and is corrected on most others.
  const probe = name.replace(/[a-z]/i, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase()));
  const realName = getBaseName(REAL_DISK.realPath(`${folder}/${probe}`) ?? name);
  const stats = realName === name ? undefined : REAL_DISK.linkStat(`${folder}/${name}`);
  if (!stats) return name;
  const names = REAL_DISK.list(folder).map((entry) => entry.name);
  if (names.includes(name)) return name;
  const fold = (text: string): string => text.normalize().toLowerCase();
  // A name that exists and is not listed in any case is a short name on Windows, such as PROGRA~1.
  return names.find((listed) => fold(listed) === fold(name)) ?? (stats.isSymbolicLink() ? name : realName);
}

/** Runs a file operation, and returns undefined if it throws, as it does for a missing, unreadable or read-only file. */
export function tryOrUndefined<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Returns the folder for fetched remotes and cached renders, which lies outside every workspace. */
export function getCacheFolder(): string {
  const chosen = process.env.KUBE_HEADROOM_CACHE ?? '';
  return resolveSystemPath(chosen || envPaths('kube-headroom', { suffix: '' }).cache);
}
