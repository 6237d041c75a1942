// Writes to the user's files and to the cache, in ways that a failure or a second process cannot corrupt.
import fs from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { getFolder, isInside } from '../../base/paths';
import { describeErrorCode } from '../error-codes';
import { runWithSignalsDeferred } from '../programs/cleanup';
import { REAL_DISK } from './disk';

/** A lock whose process was killed is taken over after this time. A live process renews its lock. */
const STALE_LOCK_MS = 30_000;
/** The wait for a lock lasts about two minutes in total. */
const LOCK_RETRIES = { retries: 800, minTimeout: 10, maxTimeout: 150, randomize: true };
const BUSY_CODES = ['EPERM', 'EACCES', 'EBUSY'];
const BUSY_PAUSES_MS = [10, 30, 100, 300, 1000];

/** Replaces a file's text with the `text` that `update` returns, under a lock, so that no other process's update is lost. */
export async function updateFile<T extends { readonly text: string }>(
  file: string,
  update: (text: string) => T | Promise<T>,
): Promise<T> {
  const { default: lockfile } = await import('proper-lockfile');
  fs.mkdirSync(getFolder(file), { recursive: true });
  let lostLock: Error | undefined;
  const release = await lockfile.lock(file, {
    realpath: false,
    stale: STALE_LOCK_MS,
    retries: LOCK_RETRIES,
    onCompromised: (error) => (lostLock = error),
  });
  try {
    const result = await update(await readTextOrEmpty(file));
    if (lostLock) throw lostLock;
    retryWhileBusy(writeFileAtomic.sync, file, result.text);
    return result;
  } finally {
    if (!lostLock) await release();
  }
}

/** Returns '' for a missing file. Any other error is thrown, so that an unreadable file is never overwritten. */
export async function readTextOrEmpty(file: string): Promise<string> {
  try {
    return await fs.promises.readFile(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return '';
    throw error;
  }
}

export type Rewrite = Readonly<Record<'path' | 'before' | 'after', string>>;

/** Changes a file's text, and keeps its owner, mode and links. Returns the reason if the file was not written. */
export function rewriteFile({ path, before, after }: Rewrite, roots: readonly string[]): string | undefined {
  const real = REAL_DISK.realPath(path) ?? path;
  if (!roots.some((root) => isInside(real, REAL_DISK.realPath(root) ?? root)))
    return `its path resolves to ${real}, which is outside the workspace`;
  try {
    const bytes = fs.readFileSync(path);
    if (!bytes.equals(Buffer.from(before))) return 'it is not valid UTF-8, or it changed during the run';
    fs.accessSync(path, fs.constants.W_OK);
    const { nlink, uid, gid } = fs.statSync(path);
    // An atomic write makes a new file, which would have no other links and belong to us.
    const isReplaceable = nlink === 1 && uid === (process.getuid?.() ?? uid) && gid === (process.getgid?.() ?? gid);
    runWithSignalsDeferred(() => {
      if (isReplaceable) retryWhileBusy(writeFileAtomic.sync, path, after);
      else overwrite(path, bytes, Buffer.from(after));
    });
    return undefined;
  } catch (error) {
    return `it could not be written (${describeErrorCode((error as NodeJS.ErrnoException).code) ?? String(error)})`;
  }
}

/** Writes in place. The part beyond the old end goes first, so that a full disk fails before any of the old text is touched. */
function overwrite(path: string, before: Buffer, after: Buffer): void {
  let length = before.length;
  try {
    fs.appendFileSync(path, after.subarray(length));
    fs.writeFileSync(path, after, { flag: 'r+' });
    length = after.length;
  } finally {
    fs.truncateSync(path, length);
  }
}

/** Moves `replacement` to `folder`, and the old contents to `backup`. If that fails, the old contents are put back. */
export function replaceFolder(folder: string, replacement: string, backup: string): void {
  fs.mkdirSync(getFolder(folder), { recursive: true });
  const hasOldCopy = fs.existsSync(folder);
  if (hasOldCopy) retryWhileBusy(fs.renameSync, folder, backup);
  try {
    retryWhileBusy(fs.renameSync, replacement, folder);
  } catch (error) {
    // Another process may have put its own copy there in the meantime.
    if (!hasOldCopy || fs.existsSync(folder)) throw error;
    try {
      retryWhileBusy(fs.renameSync, backup, folder);
    } catch {
      // Whatever blocked the last rename may block this one too, but it does not block a copy.
      fs.cpSync(backup, folder, { recursive: true });
    }
    throw error;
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
