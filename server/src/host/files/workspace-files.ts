// Which files belong to a workspace, and how much of each the engine is given.
import {
  MAX_FILE_SIZE,
  SAMPLE_SIZE,
  toOversizedContent,
  toReadableContent,
  type FileContent,
} from '../../analysis/inputs';
import { findAncestor } from '../../base/paths';
import type { Task } from '../../base/task';
import { isConfigFile } from '../../config/config';
import { CONFIG_FILE } from '../../config/schema';
import { describesDeployment } from '../../deploy/declarations';
import { isBulkData, SMALL_TEXT } from '../../manifest/prefilter';
import { mayHoldSizes } from '../../manifest/sizes/written-sizes';
import { findRendererByEntryFile } from '../../render/renderers';
import { SNAPSHOT_FOLDER } from '../../targets/snapshot';
import { isUsageFile } from '../../usage/usage-file';
import { describeErrorCode } from '../error-codes';
import { REAL_DISK, tryOrUndefined, type Disk, type FileStats } from './disk';

const SKIPPED_FOLDERS = ['.git', 'node_modules'];

/** Whether a file's name says that it may be a manifest, values, a kustomization or a chart. */
export function isIndexable(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || findRendererByEntryFile(path) !== undefined;
}

/** Whether a file decides how other files are read, as the config, a kustomization and Chart.yaml do. */
export function isConfigOrEntryFile(path: string): boolean {
  return isConfigFile(path) || findRendererByEntryFile(path) !== undefined;
}

/** Only the folders below `root` count, since a workspace may itself lie in such a folder. */
export function isInSkippedFolder(path: string, root: string): boolean {
  const names = path.slice(root.length).split('/');
  return names.some((name) => SKIPPED_FOLDERS.includes(name));
}

/** Lists the files below a folder, at any depth. A link counts as a file unless `isFollowed` accepts it as a folder. */
export function* listFilesBelow(top: string, disk = REAL_DISK, isFollowed?: (link: string) => boolean): Task<string[]> {
  const [files, folders]: [string[], string[]] = [[], [top]];
  for (const folder of folders) {
    for (const entry of disk.list(folder)) {
      const path = `${folder}/${entry.name}`;
      if (SKIPPED_FOLDERS.includes(entry.name)) continue;
      (entry.isDirectory() || (entry.isSymbolicLink() && isFollowed?.(path)) ? folders : files).push(path);
    }
    yield;
  }
  return files;
}

/** Returns the nearest folder, at or above this one, that has a config file or is the top of a repository. */
export function findProjectRoot(folder: string): string | undefined {
  return findAncestor(folder, (above) => [CONFIG_FILE, '.git'].some((name) => REAL_DISK.stat(`${above}/${name}`)));
}

/** Lists the config, snapshots and usage files that apply to a folder. They may lie above it. */
export function* listSettingsFiles(folder: string): Task<string[]> {
  const root = findProjectRoot(folder) ?? folder;
  return [`${root}/${CONFIG_FILE}`, ...(yield* listFilesBelow(`${root}/${SNAPSHOT_FOLDER}`)).filter(isIndexable)];
}

export type ContentReader = Pick<Disk, 'readText' | 'readBytes'>;

/** Returns what the engine gets of a file: its text, '' if the text cannot matter, or the reason why it was not read. */
export function readContent(
  disk: ContentReader,
  path: string,
  { size }: FileStats,
  keepsAnyJson: boolean,
): FileContent | undefined {
  const readPart = (start: number): string => disk.readBytes(path, { start, length: SAMPLE_SIZE }).toString();
  try {
    if (size > MAX_FILE_SIZE) return toOversizedContent(readPart(0), readPart(size - SAMPLE_SIZE));
    const text = disk.readText(path);
    if (text.includes('\0')) return toReadableContent(text);
    if (path.endsWith(CONFIG_FILE) || isUsageFile(path)) return text;
    const isJson = path.endsWith('.json');
    // The file's role is not known yet, but values of this size are never written in JSON.
    if (isBulkData(text, isJson ? 'manifest' : 'values')) return '';
    return isJson && !keepsAnyJson && !/apiVersion|"op"/.test(text) ? '' : text;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT'
      ? undefined
      : { reason: `could not be read (${describeErrorCode(code) ?? String(error)})` };
  }
}

/** Returns the text of a small file that is not a manifest, if it may hold sizes or describe a deployment. */
export function readSearchedText(disk: ContentReader, path: string, { size }: FileStats): string | undefined {
  const text = size <= SMALL_TEXT ? tryOrUndefined(() => disk.readText(path)) : undefined;
  return text !== undefined && (mayHoldSizes(text) || describesDeployment(path, text)) ? text : undefined;
}
