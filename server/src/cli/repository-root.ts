// GitHub reads the paths in annotations and in SARIF as relative to the repository's root.
import { folderOf, isInside, relativeTo } from '../base/paths';
import { projectRootAbove } from '../host/files/disk';
import { checkoutAround } from '../host/git/repositories';
import { STDIN_NAME, type Session } from './session';

/** Git's root comes before the config's folder, since one repository may hold several projects. */
export function repositoryRootOf({ cwd, files }: Session): string {
  const folders = [cwd, ...files.slice(0, 1).map(folderOf)];
  const candidates = [...folders.map(checkoutAround), ...folders.map(projectRootAbove)];
  return candidates.find((root) => root !== undefined && files.some((file) => isInside(file, root))) ?? cwd;
}

/** A file outside the root keeps its absolute path, and standard input its name. */
export function pathFrom(root: string, file: string, { nameOf }: Session): string {
  return nameOf(file) === STDIN_NAME ? STDIN_NAME : relativeTo(root, file);
}
