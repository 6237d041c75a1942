import { accessSync, appendFileSync, constants, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { isInside } from '../../base/paths';
import { runUninterrupted } from '../programs/cleanup';
import { REAL_DISK } from './disk';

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
      if (isReplaceable) writeFileAtomic.sync(path, after);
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
