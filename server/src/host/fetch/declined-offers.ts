// Remembers the workspace folders in which the user has declined to fetch. They are kept in the cache, which every
// editor shares. Errors are ignored, because the worst result is that the offer is made again.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { getCacheFolder, REAL_DISK, tryOrUndefined } from '../files/disk';

export function hasDeclinedToFetch(root: string): boolean {
  return REAL_DISK.stat(getMarkPath(root)) !== undefined;
}

export function recordDeclinedFetch(root: string): void {
  tryOrUndefined(() => {
    mkdirSync(getMarksFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(getMarkPath(root), '');
  });
}

function getMarksFolder(): string {
  return `${getCacheFolder()}/declined`;
}

function getMarkPath(root: string): string {
  return `${getMarksFolder()}/${createHash('sha256').update(root).digest('hex')}`;
}
