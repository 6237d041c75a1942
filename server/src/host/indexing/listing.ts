import { getFolder, isBelowAny, isInside, listAncestors } from '../../base/paths';
import type { Task } from '../../base/task';
import { isHeadroomFile } from '../../config/project-files';
import { mayBeParameterFile } from '../../manifest/openshift';
import { isTemplateOrCode } from '../../manifest/sizes/formats';
import { REAL_DISK } from '../files/disk';
import { isIndexable, isInSkippedFolder, listFilesBelow } from '../files/workspace-files';
import { GitIgnore } from './git-ignore';

/** The candidate files in the workspace folders, except those that git ignores or that are behind a folder link. */
export class FileListing {
  readonly paths = new Set<string>();
  private roots: readonly GitIgnore[];

  constructor(
    roots: readonly string[],
    private readonly disk = REAL_DISK,
  ) {
    this.roots = roots.map((root) => new GitIgnore(root));
  }

  /** Lists some folders again. A folder that is gone, or has become a file, is empty. */
  *relist(folders: ReadonlySet<string>): Task {
    this.roots = this.roots.map(({ root }) => new GitIgnore(root));
    for (const path of this.paths) if (isBelowAny(path, folders)) this.paths.delete(path);
    const roots = this.roots.map(({ root }) => root);
    for (const folder of new Set([...folders, ...roots.filter((root) => isBelowAny(root, folders))])) {
      const isRoot = roots.includes(folder);
      const isReachable = isRoot || (!isBelowAny(folder, folders) && this.isFolder(folder) && this.isReachable(folder));
      // A folder inside another of `folders` is listed with that one.
      for (const path of isReachable ? yield* listFilesBelow(folder, this.disk) : []) {
        if (isWorthListing(path) && this.isVisible(path)) this.paths.add(path);
        yield;
      }
    }
  }

  /** Updates the listing for a file that was created, changed or deleted. */
  refresh(path: string): void {
    const isListed =
      isWorthListing(path) && this.isFolder(path) === false && this.isVisible(path) && this.isReachable(path);
    if (isListed) this.paths.add(path);
    else this.paths.delete(path);
  }

  /** Whether a path is in the workspace, and neither skipped nor ignored. A folder's path must end in a slash. */
  isVisible(path: string): boolean {
    // Users often keep this product's own files out of git, and they must be read regardless.
    return this.listEnclosingRoots(path).some(
      (rules) => !isInSkippedFolder(path, rules.root) && (isHeadroomFile(path) || !rules.ignores(path)),
    );
  }

  /** Whether no parent folder is a link. A watcher may report files behind a link, which a listing leaves out. */
  private isReachable(path: string): boolean {
    return this.listEnclosingRoots(path).some(({ root }) =>
      [...listAncestors(getFolder(path))]
        .filter((folder) => folder.length > root.length)
        .every((folder) => this.isFolder(folder)),
    );
  }

  /** Returns false for a link to a folder, and undefined if the path does not exist. */
  private isFolder(path: string): boolean | undefined {
    return this.disk.linkStat(path)?.isDirectory();
  }

  private listEnclosingRoots(path: string): GitIgnore[] {
    return this.roots.filter(({ root }) => isInside(path, root) && path.length > root.length + 1);
  }
}

function isWorthListing(path: string): boolean {
  return isIndexable(path) || isTemplateOrCode(path) || mayBeParameterFile(path);
}
