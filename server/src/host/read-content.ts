import { closeSync, openSync, readFileSync, readSync, type Stats } from 'node:fs';
import { MAX_FILE_SIZE, TOO_LARGE, type Content } from '../analysis/content';

export function readContent(path: string, { size }: Stats): Content | undefined {
  try {
    // Data files dwarf manifests, and none of them is worth a message.
    if (size > MAX_FILE_SIZE) return !path.endsWith('.json') || headOf(path).includes('"apiVersion"') ? TOO_LARGE : '';
    const text = readFileSync(path, 'utf8');
    return path.endsWith('.json') && !/apiVersion|"op"|\0/.test(text) ? '' : text;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT' ? undefined : { refusal: `could not be read (${code ?? String(error)})` };
  }
}

function headOf(path: string): string {
  const head = Buffer.alloc(4096);
  const descriptor = openSync(path, 'r');
  readSync(descriptor, head);
  closeSync(descriptor);
  return head.toString();
}
