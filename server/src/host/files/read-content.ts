import { closeSync, openSync, readFileSync, readSync, type Stats } from 'node:fs';
import { END_SIZE, MAX_FILE_SIZE, oversized, readable, type Content } from '../../analysis/content';
import { CONFIG_FILE } from '../../config/schema';
import { deploysByOtherTool } from '../../deploy/other-tools';
import { isBulkData, SMALL_TEXT } from '../../manifest/prefilter';
import { mayHoldSizes } from '../../manifest/sizes/written-sizes';
import { isUsageFile } from '../../usage/usage-file';
import { ifPossible } from './if-possible';

/** `place` is where the file at `path` is to be read. */
export function readContent(path: string, place: string, { size }: Stats, keepsAnyJson: boolean): Content | undefined {
  try {
    if (size > MAX_FILE_SIZE) return oversized(partOf(place, 0), partOf(place, size - END_SIZE));
    const text = readFileSync(place, 'utf8');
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
export function readSearchedText(path: string, place: string, { size }: Stats): string | undefined {
  const text = size <= SMALL_TEXT ? ifPossible(() => readFileSync(place, 'utf8')) : undefined;
  return text !== undefined && (mayHoldSizes(text) || deploysByOtherTool(path, text)) ? text : undefined;
}

function partOf(path: string, position: number): string {
  const part = Buffer.alloc(END_SIZE);
  const descriptor = openSync(path, 'r');
  try {
    return part.toString('utf8', 0, readSync(descriptor, part, { position }));
  } finally {
    closeSync(descriptor);
  }
}
