// The disk as it was at a commit: the working tree, but for the files that have changed since.
import { getOrCreate, uniqueBy } from '../../base/collections';
import { folderOf, getRoot, isBelowAny, nameOf, resolveFrom, toEnginePath } from '../../base/paths';
import {
  ifPossible,
  readLink,
  REAL_DISK,
  type ByteRange,
  type Disk,
  type FileStats,
  type FolderEntry,
} from '../files/disk';
import { makeScratch, removeScratch, removeScratchLater } from '../rendering/stage';
import { restore, type TreeChanges } from './tree-changes';

/** As many as Linux follows. */
const MOST_LINKS = 40;

/** What git ignores, such as a chart's packaged dependencies or a snapshot, is taken to have been there all along. */
export class PastDisk implements Disk {
  /** The paths at which the working tree has something else, or nothing, or something new. */
  readonly changed = new Set<string>();
  /** The same by their real paths, since a checkout may lie behind a link. */
  private readonly replaced = new Set<string>();
  /** The submodules that stay as they are, for want of their earlier commit. */
  readonly unreadable: string[] = [];
  private readonly realPaths = new Map<string, string>();
  private readonly scratch = makeScratch();

  static async before(changes: readonly TreeChanges[]): Promise<PastDisk> {
    const disk = new PastDisk();
    try {
      for (const [position, own] of changes.entries()) await disk.undo(own, `${disk.scratch}/index-${position}`);
      return disk;
    } catch (error) {
      removeScratch(disk.scratch);
      throw error;
    }
  }

  dispose(): void {
    removeScratchLater(this.scratch);
  }

  readText(path: string): string {
    return REAL_DISK.readText(this.locate(path));
  }

  readBytes(path: string, range?: ByteRange): Buffer {
    return REAL_DISK.readBytes(this.locate(path), range);
  }

  stat(path: string): FileStats | undefined {
    return REAL_DISK.stat(this.locate(path));
  }

  linkStat(path: string): FileStats | undefined {
    return REAL_DISK.linkStat(this.holderOf(`${this.resolved(folderOf(path))}/${nameOf(path)}`));
  }

  realPath(path: string): string | undefined {
    return REAL_DISK.linkStat(this.locate(path)) && this.resolved(path);
  }

  list(folder: string): FolderEntry[] {
    const real = this.resolved(folder);
    const kept = REAL_DISK.list(real).filter(({ name }) => !this.isReplaced(`${real}/${name}`));
    return uniqueBy([...kept, ...REAL_DISK.list(this.copyOf(real))], ({ name }) => name);
  }

  private async undo(changes: TreeChanges, index: string): Promise<void> {
    const { root, edited, added, unreadable } = changes;
    this.unreadable.push(...unreadable.map((path) => `${root}/${path}`));
    const realRoot = REAL_DISK.realPath(root) ?? root;
    await restore(changes, this.copyOf(realRoot), index);
    for (const path of [...edited.map((one) => one.path), ...added]) {
      const real = `${realRoot}/${path}`;
      if (areSameFiles(real, this.copyOf(real))) continue;
      this.changed.add(`${root}/${path}`);
      this.replaced.add(real);
    }
  }

  private locate(path: string): string {
    return this.holderOf(this.resolved(path));
  }

  private copyOf(real: string): string {
    return `${this.scratch}/files/${real.replace(/^\/+|:/g, '')}`;
  }

  private isReplaced(real: string): boolean {
    return this.replaced.has(real) || isBelowAny(real, this.replaced);
  }

  /** A folder that is gone is found among the copies. So is, as nothing, a file that is new. */
  private holderOf(real: string): string {
    return this.isReplaced(real) || !REAL_DISK.linkStat(real) ? this.copyOf(real) : real;
  }

  /** Follows the links on a path as they were. */
  private resolved(path: string, links = 0): string {
    if (path === getRoot(path)) return path;
    return getOrCreate(this.realPaths, path, () => {
      const own = `${this.resolved(folderOf(path), links)}/${nameOf(path)}`;
      const written = readLink(this.holderOf(own));
      if (written === undefined || links === MOST_LINKS) return own;
      const target = toEnginePath(written);
      return this.resolved(getRoot(own) && getRoot(target) ? target : resolveFrom(folderOf(own), target), links + 1);
    });
  }
}

function areSameFiles(left: string, right: string): boolean {
  const [one, other] = [REAL_DISK.linkStat(left), REAL_DISK.linkStat(right)];
  if (!one?.isFile() || !other?.isFile() || one.size !== other.size) return false;
  return ifPossible(() => REAL_DISK.readBytes(left).equals(REAL_DISK.readBytes(right))) === true;
}
