// Reads trees and blobs from git. `git cat-file` runs no filter or hook, and touches neither the index nor the work tree.
import { getOrCreate } from '../../base/collections';
import { runGit } from './git';

export interface TreeEntry {
  /** The type and the permissions, in the bits that `fs.Stats` uses. */
  readonly mode: number;
  readonly id: string;
}

interface GitObject {
  readonly bytes: Buffer;
  /** The length of an id in bytes, which depends on the repository's hash function. */
  readonly idLength: number;
}

/** The objects that have been read, by id. Commits share the trees and blobs that they have in common. */
export class GitObjects {
  private readonly objects = new Map<string, GitObject>();
  private readonly trees = new Map<string, ReadonlyMap<string, TreeEntry>>();

  getBytes(id: string): Buffer | undefined {
    return this.objects.get(id)?.bytes;
  }

  /** Returns the entries of a tree that has been read, by name. */
  getEntries(id: string): ReadonlyMap<string, TreeEntry> {
    const tree = this.objects.get(id);
    return tree ? getOrCreate(this.trees, id, () => parseTree(tree)) : new Map();
  }

  /** Reads some objects with one run of git, and skips those that the repository lacks. */
  async read(repository: string, ids: readonly string[]): Promise<void> {
    const input = ids.map((id) => `${id}\n`).join('');
    const output = await runGit(repository, ['cat-file', '--batch'], { input, encoding: 'latin1' });
    let offset = 0;
    for (const id of ids) {
      // An object is a line "ID TYPE SIZE", its content and a line break. An absent one is the line "NAME missing".
      const start = output.indexOf('\n', offset) + 1;
      const [hash = '', , size] = output.slice(offset, start - 1).split(' ');
      offset = size === undefined ? start : start + Number(size) + 1;
      if (size !== undefined)
        this.objects.set(id, {
          bytes: Buffer.from(output.slice(start, offset - 1), 'latin1'),
          idLength: hash.length / 2,
        });
    }
  }
}

/** Each entry of a tree is an octal mode, a space, a name, a NUL and a binary id. */
function parseTree({ bytes, idLength }: GitObject): Map<string, TreeEntry> {
  const entries = new Map<string, TreeEntry>();
  for (let offset = 0; offset < bytes.length;) {
    const [space, end] = [bytes.indexOf(' ', offset), bytes.indexOf(0, offset)];
    if (end < 0) break;
    const [mode, name] = [parseInt(bytes.toString('latin1', offset, space), 8), bytes.toString('utf8', space + 1, end)];
    offset = end + 1 + idLength;
    // Git itself would refuse to check out a name that leads to another folder.
    if (!/^\.{0,2}$|\//.test(name)) entries.set(name, { mode, id: bytes.toString('hex', end + 1, offset) });
  }
  return entries;
}
