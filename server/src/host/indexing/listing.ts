import { ancestorsOf, folderOf, isBelowAny, isInside } from '../../base/paths';
import type { Task } from '../../base/task';
import { isOwnFile } from '../../config/reach';
import { isTemplateOrCode } from '../../manifest/sizes/formats';
import { REAL_DISK } from '../files/disk';
import { filesBelow, isIndexable, isInSkippedFolder } from '../files/workspace-files';
import { GitIgnore } from './git-ignore';

/** Which manifests the workspace folders hold: what git does not ignore, without following links to folders. */
export class FileListing {
  readonly paths = new Set<string>();
  private roots: readonly GitIgnore[];

  constructor(
    roots: readonly string[],
    private readonly disk = REAL_DISK,
  ) {
    this.roots = roots.map((root) => new GitIgnore(root));
  }

  /** Lists these folders anew. One that is gone, or is now a file, holds nothing. */
  *relist(folders: ReadonlySet<string>): Task {
    this.roots = this.roots.map(({ root }) => new GitIgnore(root));
    for (const path of this.paths) if (isBelowAny(path, folders)) this.paths.delete(path);
    const roots = this.roots.map(({ root }) => root);
    for (const folder of new Set([...folders, ...roots.filter((root) => isBelowAny(root, folders))])) {
      const isRoot = roots.includes(folder);
      const isReached = isRoot || (!isBelowAny(folder, folders) && this.isFolder(folder) && this.isReached(folder));
      for (const path of isReached ? yield* filesBelow(folder, this.disk) : []) {
        if (isWorthListing(path) && this.isInView(path)) this.paths.add(path);
        yield;
      }
    }
  }

  /** Notes a file that was made, changed or removed. */
  check(path: string): void {
    const isListed =
      isWorthListing(path) && this.isFolder(path) === false && this.isInView(path) && this.isReached(path);
    if (isListed) this.paths.add(path);
    else this.paths.delete(path);
  }

  /** A folder's path ends in a slash. */
  isInView(path: string): boolean {
    // Users often keep this product's own files out of git, and they must be read regardless.
    return this.rootsAround(path).some(
      (rules) => !isInSkippedFolder(path, rules.root) && (isOwnFile(path) || !rules.ignores(path)),
    );
  }

  /** A watcher may report what lies behind a link to a folder, where a listing does not go. */
  private isReached(path: string): boolean {
    return this.rootsAround(path).some(({ root }) =>
      [...ancestorsOf(folderOf(path))].filter((one) => one.length > root.length).every((one) => this.isFolder(one)),
    );
  }

  /** False for a link to one, and undefined where there is nothing. */
  private isFolder(path: string): boolean | undefined {
    return this.disk.linkStat(path)?.isDirectory();
  }

  private rootsAround(path: string): GitIgnore[] {
    return this.roots.filter(({ root }) => isInside(path, root) && path.length > root.length + 1);
  }
}

function isWorthListing(path: string): boolean {
  return isIndexable(path) || isTemplateOrCode(path);
}
