import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { getFolder, isInside, resolveFrom, toEnginePath } from '../../base/paths';
import { STAGE, type StagedFile } from '../../render/job';
import { tryOrUndefined, type Disk } from '../files/disk';
import { runWithSignalsDeferred, updateCleanupList } from '../programs/cleanup';

/** Creates a temporary folder that only this user can read, and that is removed when the process ends. */
export function createTempFolder(parent = tmpdir()): string {
  return runWithSignalsDeferred(() => {
    const folder = toEnginePath(realpathSync.native(mkdtempSync(`${parent}/kube-headroom-`)));
    updateCleanupList({ item: folder, needsCleanup: true });
    return folder;
  });
}

/** Removes a folder in the background, because removing many files takes longer than a render. */
export function removeTempFolderLater(folder: string): void {
  rm(folder, { recursive: true, force: true }).then(
    () => {
      updateCleanupList({ item: folder, needsCleanup: false });
    },
    () => undefined,
  );
}

/** Writes the files that a program must see in another version than the one on disk. The last entry for a path wins. */
export function writeStagedFiles(stagingFolder: string, files: readonly StagedFile[], disk: Disk): void {
  const createdFolders = new Set<string>();
  for (const file of new Map(files.map((staged) => [staged.path, staged])).values()) {
    const path = resolveFrom(stagingFolder, `.${file.path.slice(STAGE.length)}`);
    if (!isInside(path, stagingFolder)) continue;
    if (!createdFolders.has(getFolder(path))) mkdirSync(getFolder(path), { recursive: true });
    createdFolders.add(getFolder(path));
    if ('text' in file) writeFileSync(path, file.text);
    // A file that has gone is skipped. The program reports it if it needs the file.
    else
      tryOrUndefined(() => {
        writeFileSync(path, disk.readBytes(file.from));
      });
  }
}
