// The interface through which the workspace's files are read, and its implementation for the real disk.
import {
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { folderOf, getRoot, nameOf, toEnginePath, toSystemPath } from '../../base/paths';

export type FileStats = Stats;
export type FolderEntry = Pick<Dirent, 'name' | 'isDirectory' | 'isSymbolicLink'>;

export interface ByteRange {
  readonly start: number;
  readonly length: number;
}

/**
 * The files as they are now, or as they were at a commit. Both go by their paths in the working tree. The two methods that
 * read contents throw Node's errors. The others return undefined, or an empty list, for a path that cannot be reached.
 */
export interface Disk {
  readText(path: string): string;
  readBytes(path: string, range?: ByteRange): Buffer;
  list(folder: string): readonly FolderEntry[];
  stat(path: string): FileStats | undefined;
  /** Like `stat`, but describes a symbolic link itself and not its target. */
  linkStat(path: string): FileStats | undefined;
  /** Returns the path with every symbolic link in it resolved. */
  realPath(path: string): string | undefined;
}

export const REAL_DISK: Disk = {
  readText: (path) => readFileSync(path, 'utf8'),
  readBytes: (path, range) => (range ? readRange(path, range) : readFileSync(path)),
  list: (folder) => ifPossible(() => readdirSync(toSystemPath(folder), { withFileTypes: true })) ?? [],
  stat: (path) => ifPossible(() => statSync(toSystemPath(path), { throwIfNoEntry: false })),
  linkStat: (path) => ifPossible(() => lstatSync(toSystemPath(path), { throwIfNoEntry: false })),
  realPath: (path) => ifPossible(() => toEnginePath(realpathSync.native(toSystemPath(path)))),
};

function readRange(path: string, { start, length }: ByteRange): Buffer {
  const bytes = Buffer.alloc(length);
  const descriptor = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, { position: start }));
  } finally {
    closeSync(descriptor);
  }
}

/** Returns the target of a symbolic link as it is written, or undefined for anything else. */
export function readLink(path: string): string | undefined {
  return REAL_DISK.linkStat(path)?.isSymbolicLink() ? ifPossible(() => readlinkSync(path)) : undefined;
}

/** Equal for the paths of one file, whichever kind of link joins them. */
export function identityOf(path: string): string {
  const stats = ifPossible(() => statSync(toSystemPath(path), { bigint: true }));
  return stats ? `${stats.dev} ${stats.ino}` : path;
}

/** Changes whenever the file is written. Undefined for anything but a file. */
export function stampOf(stats: FileStats | undefined): string | undefined {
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

/**
 * Returns the path with each name spelled as its folder lists it. A case-insensitive disk accepts many spellings of one
 * file, but the engine compares paths as strings. Unlike `realPath`, this keeps links, and names that do not exist yet.
 */
export function matchDiskCase(path: string): string {
  if (path === getRoot(path)) return path;
  const folder = matchDiskCase(folderOf(path));
  return `${folder}/${findListedName(folder, nameOf(path))}`;
}

function findListedName(folder: string, name: string): string {
  // One probe in another case usually saves the listing: it fails on a case-sensitive disk, and is corrected on most others.
  const probe = name.replace(/[a-z]/i, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase()));
  const realName = nameOf(REAL_DISK.realPath(`${folder}/${probe}`) ?? name);
  const stats = realName === name ? undefined : REAL_DISK.linkStat(`${folder}/${name}`);
  if (!stats) return name;
  const names = REAL_DISK.list(folder).map((entry) => entry.name);
  if (names.includes(name)) return name;
  const fold = (text: string): string => text.normalize().toLowerCase();
  // A name that exists and is not listed in any case is a short name on Windows, such as PROGRA~1.
  return names.find((listed) => fold(listed) === fold(name)) ?? (stats.isSymbolicLink() ? name : realName);
}

/** Undefined where the disk refuses: a file is gone, unreadable or behind a loop of links, or a folder is read-only. */
export function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Outside every workspace. It holds what was fetched, and the output of earlier runs. */
export function cacheFolder(): string {
  const chosen = process.env.KUBE_HEADROOM_CACHE;
  return resolveSystemPath(
    chosen === undefined || chosen === '' ? envPaths('kube-headroom', { suffix: '' }).cache : chosen,
  );
}
