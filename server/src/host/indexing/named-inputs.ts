import type { Analysis } from '../../analysis/analysis';
import { ancestorsOf, folderOf, isBelowAny, isInside } from '../../base/paths';
import type { Task } from '../../base/task';
import { NO_PATHS, type RenderInputs } from '../../render/renderer';
import type { Disk } from '../files/disk';
import { filesBelow, isIndexable, isStructural } from '../files/workspace-files';
import type { FileNeed } from './disk-mirror';

/** Nothing is traced to these, where they are not the user's to edit. */
const IN_CHART_ONLY = /\/templates\//;

interface FolderContents {
  readonly files: readonly string[];
  /** What happens behind a link to a folder is not reported. */
  readonly hasLinks: boolean;
}

/** The files that kustomizations, charts and deployers name. They are read wherever they are, and for no longer than they are named. */
export class NamedInputs {
  needs = new Map<string, FileNeed>();
  private folders = new Map<string, FolderContents>();

  constructor(private readonly disk: Disk) {}

  startFrom({ needs, folders }: NamedInputs): void {
    [this.needs, this.folders] = [new Map(needs), new Map(folders)];
  }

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
  *follow(
    analysis: Analysis,
    countsByItself: (entryFile: string) => boolean,
    isListed: (folder: string) => boolean,
  ): Task<string[]> {
    const [before, known] = [this.needs, this.folders];
    const needs = (this.needs = new Map<string, FileNeed>());
    const folders = (this.folders = new Map<string, FolderContents>());
    const reached = new Set(analysis.entryFiles().filter(countsByItself));
    const needText = (path: string): void => {
      needs.set(path, 'text');
      if (isStructural(path)) reached.add(path);
    };
    const { disk } = this;
    const seenAsSources = new Set<string>();
    function* take({ sources, data }: RenderInputs): Task {
      for (const path of data.files) if (!needs.has(path)) needs.set(path, 'digest');
      for (const folder of [...sources.folders, ...data.folders]) {
        const isNew = !folders.has(folder);
        const contents = folders.get(folder) ?? known.get(folder) ?? (yield* contentsOf(folder, disk));
        folders.set(folder, contents);
        for (const path of isNew ? contents.files : []) if (!needs.has(path)) needs.set(path, 'digest');
        if (!sources.folders.includes(folder) || seenAsSources.has(folder) || isListed(folder)) continue;
        seenAsSources.add(folder);
        // No listing finds what is in a fetched copy, or elsewhere outside the workspace.
        for (const path of contents.files)
          if (isIndexable(path) && !IN_CHART_ONLY.test(path.slice(folder.length))) needText(path);
      }
      sources.files.forEach(needText);
      yield;
    }
    for (const inputs of analysis.inputsOfDeployments()) yield* take(inputs);
    for (const entryFile of reached)
      yield* take(analysis.inputsNamedBy(entryFile) ?? { sources: NO_PATHS, data: NO_PATHS });
    return [...new Set([...before.keys(), ...needs.keys()])].filter((path) => before.get(path) !== needs.get(path));
  }
}

/** The programs follow links to folders, so this does too, though to each only once. */
function* contentsOf(folder: string, disk: Disk): Task<FolderContents> {
  const real = disk.realPath(folder);
  const visited = new Set([real]);
  let hasLinks = real !== folder;
  const follows = (link: string): boolean => {
    const stats = disk.stat(link);
    // A link that leads nowhere may come to lead to a folder.
    hasLinks ||= !stats?.isFile();
    const target = stats?.isDirectory() ? disk.realPath(link) : undefined;
    if (target === undefined || visited.has(target) || isInside(disk.realPath(folderOf(link)) ?? '', target))
      return false;
    visited.add(target);
    return true;
  };
  const files = yield* filesBelow(folder, disk, follows);
  return { files, hasLinks };
}
