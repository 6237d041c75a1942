import ignore, { type Ignore } from 'ignore';
import { folderOf, relativeTo } from '../../base/paths';
import { ifPossible, REAL_DISK } from '../files/disk';

export const GIT_IGNORE_FILE = '.gitignore';

/** What git ignores below one folder. A path is matched only against the files above it, each read when first needed. */
export class GitIgnore {
  private readonly byFolder = new Map<string, Ignore | undefined>();

  constructor(readonly root: string) {}

  ignores(path: string): boolean {
    const relative = relativeTo(this.root, path);
    return ignore.isPathValid(relative) && this.rulesIn(folderOf(path))?.ignores(relative) === true;
  }

  private rulesIn(folder: string): Ignore | undefined {
    if (!this.byFolder.has(folder)) this.byFolder.set(folder, this.readRules(folder));
    return this.byFolder.get(folder);
  }

  private readRules(folder: string): Ignore | undefined {
    const inherited = folder === this.root ? undefined : this.rulesIn(folderOf(folder));
    const file = `${folder}/${GIT_IGNORE_FILE}`;
    const text = REAL_DISK.stat(file)?.isFile() ? ifPossible(() => REAL_DISK.readText(file)) : undefined;
    const lines = text?.replace('\uFEFF', '').split(/\r?\n/);
    const patterns = lines?.map((line) => this.fromRoot(folder, line));
    return patterns
      ? ignore()
          .add(inherited ?? [])
          .add(patterns)
      : inherited;
  }

  /** A pattern with a slash before its end starts at its own folder, and any other matches at every depth below it. */
  private fromRoot(folder: string, line: string): string {
    const [, negation = '', pattern] = /^(!?)(.*\S.*)$/.exec(line) ?? [];
    if (folder === this.root || pattern === undefined || line.startsWith('#')) return line;
    const prefix = relativeTo(this.root, folder).replace(/[[\]*?\\]/g, '\\$&');
    return `${negation}/${prefix}/${/\/./.test(pattern.trimEnd()) ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  }
}
