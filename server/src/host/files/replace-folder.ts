import { cpSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { folderOf } from '../../base/paths';

/** Moves `replacement` to `folder`, and the old contents to `backup`. If that fails, the old contents are put back. */
export function replaceFolder(folder: string, replacement: string, backup: string): void {
  mkdirSync(folderOf(folder), { recursive: true });
  const hasOldCopy = existsSync(folder);
  if (hasOldCopy) renameSync(folder, backup);
  try {
    renameSync(replacement, folder);
  } catch (error) {
    // Another process may have put its own copy there in the meantime.
    if (hasOldCopy && !existsSync(folder)) restoreBackup(folder, backup);
    throw error;
  }
}

function restoreBackup(folder: string, backup: string): void {
  try {
    renameSync(backup, folder);
  } catch {
    // What stopped the first rename, such as a virus scanner on Windows, may stop this one too.
    cpSync(backup, folder, { recursive: true });
  }
}
