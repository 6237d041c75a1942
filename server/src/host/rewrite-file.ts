import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { appendFile, truncate, writeFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { isInside } from '../base/paths';
import { realPathOf } from './disk';

export interface Rewrite {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** Changes the text of a file, and nothing else about it. Returns why it was left alone. */
export async function rewriteFile(
  { path, before, after }: Rewrite,
  roots: readonly string[],
): Promise<string | undefined> {
  const real = realPathOf(path) ?? path;
  if (!roots.some((root) => isInside(real, realPathOf(root) ?? root)))
    return `it is really ${real}, outside the workspace`;
  try {
    const bytes = readFileSync(path);
    if (!bytes.equals(Buffer.from(before))) return 'it is not valid UTF-8, or it changed during the run';
    accessSync(path, constants.W_OK);
    const { nlink, uid, gid } = statSync(path);
    // An atomic write makes a new file, which would have no other links and belong to us.
    const isReplaceable = nlink === 1 && uid === (process.getuid?.() ?? uid) && gid === (process.getgid?.() ?? gid);
    await (isReplaceable ? writeFileAtomic(path, after) : overwrite(path, bytes, Buffer.from(after)));
    return undefined;
  } catch (error) {
    return `it could not be written (${(error as NodeJS.ErrnoException).code ?? String(error)})`;
  }
}

/** The end is written first, so that a full disk fails before any of the old text is touched. */
async function overwrite(path: string, before: Buffer, after: Buffer): Promise<void> {
  let length = before.length;
  try {
    await appendFile(path, after.subarray(length));
    await writeFile(path, after, { flag: 'r+' });
    length = after.length;
  } finally {
    await truncate(path, length);
  }
}
