import type { Analysis } from '../analysis/analysis';
import { ancestorsOf, folderOf, isBelowAny, isInside } from '../base/paths';
import type { Task } from '../base/task';
import { NO_PATHS } from '../render/renderer';
import { filesBelow, isStructural, realPathOf, statOf } from './disk';
import type { FileNeed } from './disk-mirror';

interface FolderContents {
  readonly files: readonly string[];
  /** What happens behind a link to a folder is not reported. */
  readonly hasLinks: boolean;
}

/** The files that kustomizations and charts name. They are read wherever they are, and for no longer than they are named. */
export class NamedInputs {
  needs = new Map<string, FileNeed>();
  private folders = new Map<string, FolderContents>();

  /** Forgets the contents of the folders in which something may have come or gone. Returns whether there were any. */
  noteChanges(paths: readonly string[]): boolean {
    const { size } = this.folders;
    const changed = new Set(paths);
    for (const path of paths) for (const folder of ancestorsOf(path)) this.folders.delete(folder);
    for (const [folder, { hasLinks }] of this.folders)
      if (hasLinks || isBelowAny(folder, changed)) this.folders.delete(folder);
    return this.folders.size < size;
  }

  /** Follows the names from the entry files that count by themselves. Returns the paths whose need has changed. */
  *follow(analysis: Analysis, countsByItself: (entryFile: string) => boolean): Task<string[]> {
    const [before, known] = [this.needs, this.folders];
    [this.needs, this.folders] = [new Map<string, FileNeed>(), new Map<string, FolderContents>()];
    const reached = new Set(analysis.entryFiles().filter(countsByItself));
    for (const entryFile of reached) {
      const { sources = NO_PATHS, data = NO_PATHS } = analysis.inputsNamedBy(entryFile) ?? {};
      const others = [...data.files];
      for (const folder of [...sources.folders, ...data.folders]) {
        const contents = known.get(folder) ?? (yield* contentsOf(folder));
        this.folders.set(folder, contents);
        for (const file of contents.files) others.push(file);
      }
      for (const path of others) if (!this.needs.has(path)) this.needs.set(path, 'digest');
      for (const path of sources.files) {
        this.needs.set(path, 'text');
        if (isStructural(path)) reached.add(path);
      }
      yield;
    }
    return [...new Set([...before.keys(), ...this.needs.keys()])].filter(
      (path) => before.get(path) !== this.needs.get(path),
    );
  }
}

/** The programs follow links to folders, so this does too, though to each only once. */
function* contentsOf(folder: string): Task<FolderContents> {
  const real = realPathOf(folder);
  const visited = new Set([real]);
  let hasLinks = real !== folder;
  const follows = (link: string): boolean => {
    const stats = statOf(link);
    // A link that leads nowhere may come to lead to a folder.
    hasLinks ||= !stats?.isFile();
    const target = stats?.isDirectory() ? realPathOf(link) : undefined;
    if (target === undefined || visited.has(target) || isInside(realPathOf(folderOf(link)) ?? '', target)) return false;
    visited.add(target);
    return true;
  };
  const files = yield* filesBelow(folder, follows);
  return { files, hasLinks };
}
