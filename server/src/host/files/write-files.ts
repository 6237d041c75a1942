import {
  accessSync,
  appendFileSync,
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { folderOf, isInside } from '../../base/paths';
import { runUninterrupted } from '../programs/cleanup';
import { REAL_DISK } from './disk';

/** A lock whose process was killed is taken over after this time. A live process renews its lock. */
const STALE_LOCK_MS = 30_000;
/** About two minutes in total. */
const RETRIES = { retries: 800, minTimeout: 10, maxTimeout: 150, randomize: true };
const BUSY_CODES = ['EPERM', 'EACCES', 'EBUSY'];
const BUSY_PAUSES_MS = [10, 30, 100, 300, 1000];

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
    retryWhileBusy(writeFileAtomic.sync, file, result.text);
    return result;
  } finally {
    if (!lostLock) await release();
  }
}

/** For a file that is about to be rewritten. An absent one is empty, and one that cannot be read throws. */
export async function textIn(file: string): Promise<string> {
  try {
    return await readFile(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
    throw error;
  }
}

export interface Rewrite {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** Changes the text of a file, and nothing else about it. Returns why it was left alone. */
export function rewriteFile({ path, before, after }: Rewrite, roots: readonly string[]): string | undefined {
  const real = REAL_DISK.realPath(path) ?? path;
  if (!roots.some((root) => isInside(real, REAL_DISK.realPath(root) ?? root)))
    return `it is really ${real}, outside the workspace`;
  try {
    const bytes = readFileSync(path);
    if (!bytes.equals(Buffer.from(before))) return 'it is not valid UTF-8, or it changed during the run';
    accessSync(path, constants.W_OK);
    const { nlink, uid, gid } = statSync(path);
    // An atomic write makes a new file, which would have no other links and belong to us.
    const isReplaceable = nlink === 1 && uid === (process.getuid?.() ?? uid) && gid === (process.getgid?.() ?? gid);
    runUninterrupted(() => {
      if (isReplaceable) retryWhileBusy(writeFileAtomic.sync, path, after);
      else overwrite(path, bytes, Buffer.from(after));
    });
    return undefined;
  } catch (error) {
    return `it could not be written (${(error as NodeJS.ErrnoException).code ?? String(error)})`;
  }
}

/** The end is written first, so that a full disk fails before any of the old text is touched. */
function overwrite(path: string, before: Buffer, after: Buffer): void {
  let length = before.length;
  try {
    appendFileSync(path, after.subarray(length));
    writeFileSync(path, after, { flag: 'r+' });
    length = after.length;
  } finally {
    truncateSync(path, length);
  }
}

/** Moves `replacement` to `folder`, and the old contents to `backup`. If that fails, the old contents are put back. */
export function replaceFolder(folder: string, replacement: string, backup: string): void {
  mkdirSync(folderOf(folder), { recursive: true });
  const hasOldCopy = existsSync(folder);
  if (hasOldCopy) retryWhileBusy(renameSync, folder, backup);
  try {
    retryWhileBusy(renameSync, replacement, folder);
  } catch (error) {
    // Another process may have put its own copy there in the meantime.
    if (hasOldCopy && !existsSync(folder)) restoreBackup(folder, backup);
    throw error;
  }
}

function restoreBackup(folder: string, backup: string): void {
  try {
    retryWhileBusy(renameSync, backup, folder);
  } catch {
    // What stopped the first rename, such as a virus scanner on Windows, may stop this one too.
    cpSync(backup, folder, { recursive: true });
  }
}

/** Windows rejects a rename while another process, such as a virus scanner, has one of the files open. */
function retryWhileBusy(operation: (path: string, argument: string) => void, path: string, argument: string): void {
  for (const pause of [...BUSY_PAUSES_MS, undefined]) {
    try {
      operation(path, argument);
      return;
    } catch (error) {
      const { syscall, code = '' } = error as NodeJS.ErrnoException;
      if (pause === undefined || syscall !== 'rename' || !BUSY_CODES.includes(code)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)), 0, 0, pause);
    }
  }
}
