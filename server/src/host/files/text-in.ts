import { readFile } from 'node:fs/promises';

/** For a file that is about to be rewritten. An absent one is empty, and one that cannot be read throws. */
export async function textIn(file: string): Promise<string> {
  try {
    return await readFile(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
    throw error;
  }
}
