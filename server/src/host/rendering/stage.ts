import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { folderOf, isInside, resolveFrom, toEnginePath } from '../../base/paths';
import { STAGE, type StagedFile } from '../../render/job';
import { ifPossible, type Disk } from '../files/disk';
import { recordLeftover, removeLeftover, runUninterrupted } from '../programs/cleanup';

/** A folder that only this user can read, and that does not outlast the process. */
export function makeScratch(parent = tmpdir()): string {
  return runUninterrupted(() => {
    const folder = toEnginePath(realpathSync.native(mkdtempSync(`${parent}/kube-headroom-`)));
    recordLeftover({ leftover: folder, exists: true });
    return folder;
  });
}

export function removeScratch(folder: string): void {
  removeLeftover(folder);
}

/** Removing many files takes longer than a run, and no result should wait for it. */
export function removeScratchLater(folder: string): void {
  rm(folder, { recursive: true, force: true }).then(
    () => {
      recordLeftover({ leftover: folder, exists: false });
    },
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
        writeFileSync(path, disk.readBytes(file.from));
      });
  }
}
