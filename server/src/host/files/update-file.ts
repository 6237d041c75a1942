import { mkdir } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { folderOf } from '../../base/paths';
import { textIn } from './text-in';

/** A lock whose process was killed is taken over after this time. A live process renews its lock. */
const STALE_LOCK_MS = 30_000;
/** About two minutes in total. */
const RETRIES = { retries: 800, minTimeout: 10, maxTimeout: 150, randomize: true };

/**
 * Reads a file, and replaces it with the `text` that `update` returns. Other processes that update the same file wait, so
 * no update is lost. An absent file is read as empty. If `update` throws, the file is left unchanged.
 */
export async function updateFile<T extends { readonly text: string }>(
  file: string,
  update: (text: string) => T | Promise<T>,
): Promise<T> {
  const { default: lockfile } = await import('proper-lockfile');
  await mkdir(folderOf(file), { recursive: true });
  let lostLock: Error | undefined;
  const release = await lockfile.lock(file, {
    realpath: false,
    stale: STALE_LOCK_MS,
    retries: RETRIES,
    onCompromised(error) {
      lostLock = error;
    },
  });
  try {
    const result = await update(await textIn(file));
    if (lostLock) throw lostLock;
    await writeFileAtomic(file, result.text);
    return result;
  } finally {
    if (!lostLock) await release();
  }
}
