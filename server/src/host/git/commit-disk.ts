// The disk as it was at a commit: the working tree, except for the files that have changed since.
import { getOrCreate, uniqueBy } from '../../base/collections';
import { getBaseName, getFolder, getRoot, isBelowAny, resolveFrom, toEnginePath } from '../../base/paths';
import { readLink, REAL_DISK, tryOrUndefined, type Disk } from '../files/disk';
import { cleanUp } from '../programs/cleanup';
import { createTempFolder, removeTempFolderLater } from '../rendering/stage';
import { restoreFiles, type TreeChanges } from './tree-changes';

/** Linux, too, gives up after this many links in a row. */
const MAX_LINKS = 40;

/** Reads changed files from copies in a temporary folder. Git-ignored files are assumed to have been as they are now. */
export class CommitDisk implements Disk {
  /** The files that were edited, deleted or added since the commit. */
  readonly changed = new Set<string>();
  /** The real paths of the changed files, since a checkout may lie behind a link. */
  private readonly replaced = new Set<string>();
  /** The submodules that are read as they are now, because their earlier commit is not available. */
  readonly unreadable: string[] = [];
  private readonly realPaths = new Map<string, string>();
  private readonly scratch = createTempFolder();

  static async create(changes: readonly TreeChanges[]): Promise<CommitDisk> {
    const disk = new CommitDisk();
    try {
      for (const [position, tree] of changes.entries()) await disk.undo(tree, `${disk.scratch}/index-${position}`);
      return disk;
    } catch (error) {
      cleanUp(disk.scratch);
      throw error;
    }
  }

  dispose(): void {
    removeTempFolderLater(this.scratch);
  }

  readonly readText: Disk['readText'] = (path) => REAL_DISK.readText(this.locate(path));
  readonly readBytes: Disk['readBytes'] = (path, range) => REAL_DISK.readBytes(this.locate(path), range);
  readonly stat: Disk['stat'] = (path) => REAL_DISK.stat(this.locate(path));
  readonly linkStat: Disk['linkStat'] = (path) => REAL_DISK.linkStat(this.chooseVersion(this.resolveFolder(path)));
  readonly realPath: Disk['realPath'] = (path) => REAL_DISK.linkStat(this.locate(path)) && this.resolveLinks(path);
  readonly list: Disk['list'] = (folder) => {
    const real = this.resolveLinks(folder);
    const kept = REAL_DISK.list(real).filter(({ name }) => !this.isReplaced(`${real}/${name}`));
    return uniqueBy([...kept, ...REAL_DISK.list(this.toCopyPath(real))], ({ name }) => name);
  };

  private async undo(changes: TreeChanges, indexFile: string): Promise<void> {
    const { root, edited, added, unreadable } = changes;
    this.unreadable.push(...unreadable.map((path) => `${root}/${path}`));
    const realRoot = REAL_DISK.realPath(root) ?? root;
    await restoreFiles(changes, this.toCopyPath(realRoot), indexFile);
    for (const path of [...edited.map((file) => file.path), ...added]) {
      const real = `${realRoot}/${path}`;
      if (areSameFiles(real, this.toCopyPath(real))) continue;
      this.changed.add(`${root}/${path}`);
      this.replaced.add(real);
    }
  }

  private locate(path: string): string {
    return this.chooseVersion(this.resolveLinks(path));
  }

  private toCopyPath(real: string): string {
    return `${this.scratch}/files/${real.replace(/^\/+|:/g, '')}`;
  }

  private isReplaced(real: string): boolean {
    return this.replaced.has(real) || isBelowAny(real, this.replaced);
  }

  /** Returns the copy's path for anything that has changed or is gone. A new file has no copy, and so appears to be missing. */
  private chooseVersion(real: string): string {
    return this.isReplaced(real) || !REAL_DISK.linkStat(real) ? this.toCopyPath(real) : real;
  }

  /** Resolves the symbolic links in a path as they were at the commit. */
  private resolveLinks(path: string, linkCount = 0): string {
    if (path === getRoot(path)) return path;
    return getOrCreate(this.realPaths, path, () => {
      const entry = this.resolveFolder(path, linkCount);
      const written = readLink(this.chooseVersion(entry));
      if (written === undefined || linkCount === MAX_LINKS) return entry;
      const target = toEnginePath(written);
      const isAbsolute = getRoot(entry) !== '' && getRoot(target) !== '';
      return this.resolveLinks(isAbsolute ? target : resolveFrom(getFolder(entry), target), linkCount + 1);
    });
  }

  private resolveFolder(path: string, linkCount = 0): string {
    return `${this.resolveLinks(getFolder(path), linkCount)}/${getBaseName(path)}`;
  }
}

function areSameFiles(left: string, right: string): boolean {
  const [leftStats, rightStats] = [REAL_DISK.linkStat(left), REAL_DISK.linkStat(right)];
  if (!leftStats?.isFile() || !rightStats?.isFile() || leftStats.size !== rightStats.size) return false;
  return tryOrUndefined(() => REAL_DISK.readBytes(left).equals(REAL_DISK.readBytes(right))) === true;
}
