import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderOf, isInside, resolveFrom } from '../base/paths';
import { STAGE, type StagedFile } from '../render/job';
import type { Disk } from './disk';
import { ifPossible } from './if-possible';
import { toEnginePath } from './paths';

const scratchFolders = new Set<string>();

process.on('exit', () => {
  for (const folder of scratchFolders) removeScratch(folder);
});

/** A folder that only this user can read, and that does not outlast the process. */
export function makeScratch(parent = tmpdir()): string {
  const folder = toEnginePath(realpathSync(mkdtempSync(join(parent, 'kube-headroom-'))));
  scratchFolders.add(folder);
  return folder;
}

export function removeScratch(folder: string): void {
  scratchFolders.delete(folder);
  ifPossible(() => {
    rmSync(folder, { recursive: true, force: true });
  });
}

/** Removing many files takes longer than a run, and no result should wait for it. */
export function removeScratchLater(folder: string): void {
  rm(folder, { recursive: true, force: true }).then(
    () => scratchFolders.delete(folder),
    () => undefined,
  );
}

export function putOnStage(scratch: string, files: readonly StagedFile[], disk: Disk): void {
  const made = new Set<string>();
  for (const file of new Map(files.map((one) => [one.path, one])).values()) {
    const path = resolveFrom(scratch, `.${file.path.slice(STAGE.length)}`);
    if (!isInside(path, scratch)) continue;
    if (!made.has(folderOf(path))) mkdirSync(folderOf(path), { recursive: true });
    made.add(folderOf(path));
    if ('text' in file) writeFileSync(path, file.text);
    // The program will say so if it needs a file that has gone.
    else
      ifPossible(() => {
        copyFileSync(disk.placeOf(file.from), path);
      });
  }
}
