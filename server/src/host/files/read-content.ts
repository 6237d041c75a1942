import { END_SIZE, MAX_FILE_SIZE, oversized, readable, type Content } from '../../analysis/content';
import { CONFIG_FILE } from '../../config/schema';
import { describesDeployment } from '../../deploy/declared';
import { isBulkData, SMALL_TEXT } from '../../manifest/prefilter';
import { mayHoldSizes } from '../../manifest/sizes/written-sizes';
import { isUsageFile } from '../../usage/usage-file';
import type { Disk, FileStats } from './disk';
import { ifPossible } from './if-possible';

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
