import ignore, { type Ignore } from 'ignore';
import { getFolder, relativeTo } from '../../base/paths';
import { REAL_DISK, tryOrUndefined } from '../files/disk';

export const GIT_IGNORE_FILE = '.gitignore';

/** Tells which paths git ignores below a folder. Each .gitignore file is read when a path below it is first tested. */
export class GitIgnore {
  private readonly byFolder = new Map<string, Ignore | undefined>();

  constructor(readonly root: string) {}

  ignores(path: string): boolean {
    const relative = relativeTo(this.root, path);
    return ignore.isPathValid(relative) && this.getRules(getFolder(path))?.ignores(relative) === true;
  }

  private getRules(folder: string): Ignore | undefined {
    if (!this.byFolder.has(folder)) this.byFolder.set(folder, this.readRules(folder));
    return this.byFolder.get(folder);
  }

  private readRules(folder: string): Ignore | undefined {
    const inherited = folder === this.root ? undefined : this.getRules(getFolder(folder));
    const file = `${folder}/${GIT_IGNORE_FILE}`;
    const text = REAL_DISK.stat(file)?.isFile() ? tryOrUndefined(() => REAL_DISK.readText(file)) : undefined;
    const lines = text?.replace('\uFEFF', '').split(/\r?\n/);
    const patterns = lines?.map((line) => this.rebasePattern(folder, line));
    return patterns
      ? ignore()
          .add(inherited ?? [])
          .add(patterns)
      : inherited;
  }

  /** Makes a pattern relative to the root. A pattern with a slash before its end is anchored to its own folder. */
  private rebasePattern(folder: string, line: string): string {
    const [, negation = '', pattern] = /^(!?)(.*\S.*)$/.exec(line) ?? [];
    if (folder === this.root || pattern === undefined || line.startsWith('#')) return line;
    const prefix = relativeTo(this.root, folder).replace(/[[\]*?\\]/g, '\\$&');
    return `${negation}/${prefix}/${/\/./.test(pattern.trimEnd()) ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  }
}
