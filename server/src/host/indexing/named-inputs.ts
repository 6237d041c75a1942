import type { Analysis } from '../../analysis/analysis';
import { getFolder, isBelowAny, isInside, listAncestors } from '../../base/paths';
import type { Task } from '../../base/task';
import { NO_PATHS, type RenderInputs } from '../../render/renderer';
import type { Disk } from '../files/disk';
import { isConfigOrEntryFile, isIndexable, listFilesBelow } from '../files/workspace-files';
import type { FileNeed } from './disk-mirror';

/** A template outside the workspace is not parsed, because no finding is traced to a file that the user cannot edit. */
const TEMPLATE = /\/templates\//;

interface FolderContents {
  readonly files: readonly string[];
  /** Whether the folder contains or is behind a link, so that changes in it may not be reported. */
  readonly hasLinks: boolean;
}

/** Tracks the files that kustomizations, charts and deployers name, even if ignored or outside the workspace. */
export class NamedInputs {
  needs = new Map<string, FileNeed>();
  private folders = new Map<string, FolderContents>();

  constructor(private readonly disk: Disk) {}

  copyFrom({ needs, folders }: NamedInputs): void {
    [this.needs, this.folders] = [new Map(needs), new Map(folders)];
  }

  /** Forgets the listing of each folder that the paths may have changed. Returns whether there was any. */
  invalidateFolders(paths: readonly string[]): boolean {
    const { size: countBefore } = this.folders;
    const changed = new Set(paths);
    for (const path of paths) for (const folder of listAncestors(path)) this.folders.delete(folder);
    for (const [folder, { hasLinks }] of this.folders)
      if (hasLinks || isBelowAny(folder, changed)) this.folders.delete(folder);
    return this.folders.size < countBefore;
  }

  /** Collects the files that the deployers and the entry files name. Returns the paths whose need has changed. */
  *follow(
    analysis: Analysis,
    isStartingPoint: (entryFile: string) => boolean,
    isListed: (folder: string) => boolean,
  ): Task<string[]> {
    const [previousNeeds, previousFolders] = [this.needs, this.folders];
    const needs = (this.needs = new Map<string, FileNeed>());
    const folders = (this.folders = new Map<string, FolderContents>());
    const entryFiles = new Set(analysis.listEntryFiles().filter(isStartingPoint));
    const needText = (path: string): void => {
      needs.set(path, 'text');
      if (isConfigOrEntryFile(path)) entryFiles.add(path);
    };
    const { disk } = this;
    const seenAsSources = new Set<string>();
    function* addInputs({ sources, data }: RenderInputs): Task {
      for (const path of data.files) if (!needs.has(path)) needs.set(path, 'digest');
      for (const folder of [...sources.folders, ...data.folders]) {
        const isNew = !folders.has(folder);
        const contents = folders.get(folder) ?? previousFolders.get(folder) ?? (yield* listFolder(folder, disk));
        folders.set(folder, contents);
        for (const path of isNew ? contents.files : []) if (!needs.has(path)) needs.set(path, 'digest');
        if (!sources.folders.includes(folder) || seenAsSources.has(folder) || isListed(folder)) continue;
        seenAsSources.add(folder);
        // The workspace listing does not cover a fetched copy, or any other folder outside the workspace.
        for (const path of contents.files)
          if (isIndexable(path) && !TEMPLATE.test(path.slice(folder.length))) needText(path);
      }
      sources.files.forEach(needText);
      yield;
    }
    for (const inputs of analysis.listDeploymentInputs()) yield* addInputs(inputs);
    for (const entryFile of entryFiles)
      yield* addInputs(analysis.findNamedInputs(entryFile) ?? { sources: NO_PATHS, data: NO_PATHS });
    return [...new Set([...previousNeeds.keys(), ...needs.keys()])].filter(
      (path) => previousNeeds.get(path) !== needs.get(path),
    );
  }
}

/** Lists the files below a folder. Links to folders are followed, as helm and kustomize do, but only once each. */
function* listFolder(folder: string, disk: Disk): Task<FolderContents> {
  const real = disk.realPath(folder);
  const visited = new Set([real]);
  let hasLinks = real !== folder;
  const shouldFollow = (link: string): boolean => {
    const stats = disk.stat(link);
    // A broken link counts too, because its target may be created as a folder.
    hasLinks ||= !stats?.isFile();
    const target = stats?.isDirectory() ? disk.realPath(link) : undefined;
    if (target === undefined || visited.has(target) || isInside(disk.realPath(getFolder(link)) ?? '', target))
      return false;
    visited.add(target);
    return true;
  };
  const files = yield* listFilesBelow(folder, disk, shouldFollow);
  return { files, hasLinks };
}
