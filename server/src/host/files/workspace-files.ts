// Which files belong to a workspace, and how much of each the engine is given.
import { END_SIZE, MAX_FILE_SIZE, oversized, readable, type Content } from '../../analysis/content';
import { findAncestor } from '../../base/paths';
import type { Task } from '../../base/task';
import { isConfigFile } from '../../config/config';
import { CONFIG_FILE } from '../../config/schema';
import { describesDeployment } from '../../deploy/declared';
import { isBulkData, SMALL_TEXT } from '../../manifest/prefilter';
import { mayHoldSizes } from '../../manifest/sizes/written-sizes';
import { rendererOfEntry } from '../../render/renderers';
import { SNAPSHOT_FOLDER } from '../../targets/snapshot';
import { isUsageFile } from '../../usage/usage-file';
import { ifPossible, REAL_DISK, type Disk, type FileStats } from './disk';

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

/** The files below a folder. A link counts as a file, unless `follows` takes it for a folder. */
export function* filesBelow(
  top: string,
  disk = REAL_DISK,
  follows: (link: string) => boolean = () => false,
): Task<string[]> {
  const [files, folders]: [string[], string[]] = [[], [top]];
  for (const folder of folders) {
    for (const entry of disk.list(folder)) {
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
  return findAncestor(folder, (one) => [CONFIG_FILE, '.git'].some((name) => REAL_DISK.stat(`${one}/${name}`)));
}

/** The config, snapshots and usage files that govern a folder, wherever they are. */
export function* settingsAbove(folder: string): Task<string[]> {
  const root = projectRootAbove(folder) ?? folder;
  return [`${root}/${CONFIG_FILE}`, ...(yield* filesBelow(`${root}/${SNAPSHOT_FOLDER}`)).filter(isIndexable)];
}

export function readContent(disk: Disk, path: string, { size }: FileStats, keepsAnyJson: boolean): Content | undefined {
  const readPart = (start: number): string => disk.readBytes(path, { start, length: END_SIZE }).toString();
  try {
    if (size > MAX_FILE_SIZE) return oversized(readPart(0), readPart(size - END_SIZE));
    const text = disk.readText(path);
    if (text.includes('\0')) return readable(text);
    if (path.endsWith(CONFIG_FILE) || isUsageFile(path)) return text;
    const isJson = path.endsWith('.json');
    // The file's role is not known yet, but values of this size are never written in JSON.
    if (isBulkData(text, isJson ? 'manifest' : 'values')) return '';
    return isJson && !keepsAnyJson && !/apiVersion|"op"/.test(text) ? '' : text;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' ? undefined : { refusal: `could not be read (${code ?? String(error)})` };
  }
}

/** The text of a file that is not read as a manifest, if it may hold sizes or name files that do. */
export function readSearchedText(disk: Disk, path: string, { size }: FileStats): string | undefined {
  const text = size <= SMALL_TEXT ? ifPossible(() => disk.readText(path)) : undefined;
  return text !== undefined && (mayHoldSizes(text) || describesDeployment(path, text)) ? text : undefined;
}
