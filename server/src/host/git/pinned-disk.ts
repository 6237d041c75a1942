// Adds the files of pinned commits to a disk. Only the files that are asked for are read, and they stay in memory.
import { constants, Stats } from 'node:fs';
import { groupBy } from '../../base/collections';
import { getBaseName, getFolder, isInside, relativeTo, resolveFrom } from '../../base/paths';
import { isHeadroomFile } from '../../config/project-files';
import { isPinnedPath, splitPinnedPath, toWorkingTree } from '../../targets/pins';
import { REAL_DISK, type Disk, type FileStats } from '../files/disk';
import { GitError } from './git';
import type { GitObjects, TreeEntry } from './objects';

const { S_IFDIR, S_IFLNK } = constants;
const SUBMODULE = 0o160000;
const MAX_LINKS = 40;
const LACKS_FILES = 'some of its files are missing from this partial clone. Clone the repository without --filter';

interface Node extends TreeEntry {
  /** The path without any symbolic link among its folders. */
  readonly path: string;
  /** The folder of the commit or of the submodule that has the node. */
  readonly top: string;
}

/** A path in a commit appears to be missing until `readWanted` has read it. All other paths go to the base disk. */
export class PinnedDisk implements Disk {
  /** The folders of the commits and submodules whose files could not be read, each with the reason. */
  readonly unreadable = new Map<string, string>();
  /** The paths that were asked for before they were read. A folder that was listed maps to true. */
  private readonly wanted = new Map<string, boolean>();
  /** The nodes whose objects the latest lookups have lacked, by path. */
  private readonly unread = new Map<string, Node>();

  constructor(
    private readonly base: Disk,
    readonly objects: GitObjects,
  ) {}

  readonly readText: Disk['readText'] = (path) =>
    isPinnedPath(path) ? this.readBytes(path).toString() : this.base.readText(path);

  readonly readBytes: Disk['readBytes'] = (path, range) => {
    if (!isPinnedPath(path)) return this.base.readBytes(path, range);
    const node = this.lookUp(path, true);
    const bytes = node && node.mode !== S_IFDIR ? this.objects.getBytes(node.id) : undefined;
    if (!bytes) throw Object.assign(new Error(`${toWorkingTree(path)} is not in the commit`), { code: 'ENOENT' });
    return range ? bytes.subarray(range.start, range.start + range.length) : bytes;
  };

  readonly stat: Disk['stat'] = (path) =>
    isPinnedPath(path) ? this.describe(this.lookUp(path, true)) : this.base.stat(path);

  readonly linkStat: Disk['linkStat'] = (path) =>
    isPinnedPath(path) ? this.describe(this.lookUp(path, false)) : this.base.linkStat(path);

  readonly realPath: Disk['realPath'] = (path) =>
    isPinnedPath(path) ? this.lookUp(path, true)?.path : this.base.realPath(path);

  readonly list: Disk['list'] = (folder) => {
    if (!isPinnedPath(folder)) return this.base.list(folder);
    return this.listChildren(this.lookUp(folder, true, true)).map(({ path, mode }) => ({
      name: getBaseName(path),
      isDirectory: () => mode === S_IFDIR,
      isSymbolicLink: () => mode === S_IFLNK,
    }));
  };

  get hasWanted(): boolean {
    return this.wanted.size > 0;
  }

  /**
   * Reads the wanted paths, with everything below a listed folder, and returns the folders of their commits. Git runs
   * once for each level of folders, however many commits and files there are.
   */
  async readWanted(): Promise<string[]> {
    const wanted = [...this.wanted];
    for (let nodes = this.listUnread(wanted); nodes.length > 0; nodes = this.listUnread(wanted))
      for (const [repository, inRepository] of groupBy(nodes, ({ top }) => toWorkingTree(top)))
        await this.readNodes(repository, inRepository);
    for (const [path, isListed] of wanted) if (this.wanted.get(path) === isListed) this.wanted.delete(path);
    return [...new Set(wanted.flatMap(([path]) => splitPinnedPath(path)?.folder ?? []))];
  }

  private listUnread(wanted: readonly (readonly [string, boolean])[]): Node[] {
    this.unread.clear();
    const visit = (folder: Node | undefined): void => {
      for (const child of this.listChildren(folder)) visit(this.requireObject(child));
    };
    for (const [path, isListed] of wanted) {
      const node = this.find(path, true, { links: 0 });
      if (isListed) visit(node);
    }
    return [...this.unread.values()];
  }

  private async readNodes(repository: string, nodes: readonly Node[]): Promise<void> {
    let reason = LACKS_FILES;
    try {
      // In the empty folder of a submodule, git would answer for the enclosing repository.
      if (REAL_DISK.stat(`${repository}/.git`))
        await this.objects.read(repository, [...new Set(nodes.map(({ id }) => id))]);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const byCommit = groupBy(nodes, ({ top }) => top);
      // One commit that cannot be read must not hide the others.
      if (byCommit.size > 1) {
        for (const inCommit of byCommit.values()) await this.readNodes(repository, inCommit);
        return;
      }
      if (error.cause !== 'partial') reason = error.message.replace(/\.$/, '');
    }
    for (const { top } of nodes.filter(({ id }) => !this.objects.getBytes(id))) {
      const name = relativeTo(splitPinnedPath(top)?.folder ?? '', top);
      const lacksSubmodule = `the required commit of submodule ${name} is missing from this clone. Run git submodule update --init, and then run git fetch in the submodule`;
      this.unreadable.set(top, name === '.' ? reason : lacksSubmodule);
    }
  }

  private lookUp(path: string, followsLink: boolean, isListed = false): Node | undefined {
    this.unread.clear();
    const node = this.find(path, followsLink, { links: 0 });
    if (this.unread.size > 0) this.wanted.set(path, isListed || this.wanted.get(path) === true);
    return node;
  }

  /** Returns undefined if the path does not exist, is not read yet, or is a link that leaves the commit. */
  private find(path: string, followsLink: boolean, count: { links: number }): Node | undefined {
    const { folder = path, commit = '' } = splitPinnedPath(path) ?? {};
    if (path === folder) return this.requireObject(toCommitNode(path, commit));
    const parent = this.find(getFolder(path), true, count);
    const child = parent && this.findChild(parent, getBaseName(path));
    const node = child && this.requireObject(child);
    if (node?.mode !== S_IFLNK || !followsLink) return node;
    const target = resolveFrom(getFolder(node.path), this.objects.getBytes(node.id)?.toString() ?? '');
    return isInside(target, folder) && count.links++ < MAX_LINKS ? this.find(target, true, count) : undefined;
  }

  private findChild({ path: folder, top, id, mode }: Node, name: string): Node | undefined {
    const [path, entry] = [`${folder}/${name}`, mode === S_IFDIR ? this.objects.getEntries(id).get(name) : undefined];
    // The working tree's config, snapshots and usage files apply to every revision.
    if (!entry || isHeadroomFile(path)) return undefined;
    return entry.mode === SUBMODULE ? toCommitNode(path, entry.id) : { ...entry, path, top };
  }

  private listChildren(folder: Node | undefined): Node[] {
    if (folder?.mode !== S_IFDIR) return [];
    return [...this.objects.getEntries(folder.id).keys()].flatMap((name) => this.findChild(folder, name) ?? []);
  }

  /** Returns the node if its object has been read. Otherwise, notes that the object is needed. */
  private requireObject(node: Node): Node | undefined {
    if (this.objects.getBytes(node.id)) return node;
    if (!this.unreadable.has(node.top)) this.unread.set(node.path, node);
    return undefined;
  }

  /** The times are constant, because the files of a commit never change. */
  private describe(node: Node | undefined): FileStats | undefined {
    if (!node) return undefined;
    const fields = { mode: node.mode, size: this.objects.getBytes(node.id)?.length, ino: 0, mtimeMs: 0, ctimeMs: 0 };
    return Object.assign(Object.create(Stats.prototype) as FileStats, fields);
  }
}

function toCommitNode(path: string, commit: string): Node {
  return { path, top: path, mode: S_IFDIR, id: `${commit}^{tree}` };
}
