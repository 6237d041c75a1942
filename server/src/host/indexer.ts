import { isConfigFile, isStructural } from '../analysis/workspace/project-index';
import type { Workspace } from '../analysis/workspace/workspace';
import { ancestorsOf, isInside, nameOf } from '../base/paths';
import { CONFIG_FILE } from '../config/schema';
import { KUSTOMIZATION_NAMES } from '../render/kustomize/kustomization';
import { isSnapshotFile, SNAPSHOT_FOLDER } from '../targets/snapshot';
import { gitIgnoredIn, isIndexable, listFiles, projectRootAbove, SKIPPED_FOLDERS, statOf } from './disk';
import { paced } from './pace';
import { readContent } from './read-content';

export type Progress = (done: number, total: number) => void;

/** Keeps the workspace's copy of the disk up to date. Its methods must not overlap. */
export class Indexer {
  private readonly ignoredByRoot = new Map<string, (path: string) => boolean>();
  /** Size and times, to skip a file that has not changed. */
  private readonly stamps = new Map<string, string>();

  constructor(private readonly workspace: Workspace) {}

  /** Reads every folder anew, and forgets all that is no longer in one. */
  async scan(roots: readonly string[], onProgress?: Progress): Promise<void> {
    this.ignoredByRoot.clear();
    const paths = new Set<string>();
    for (const root of roots) {
      const [isIgnored, listed] = await Promise.all([gitIgnoredIn(root), listFiles(root)]);
      this.ignoredByRoot.set(root, isIgnored);
      await paced(this.collect(listed, paths));
      for (const path of await this.settingsAbove(root)) paths.add(path);
    }
    const referenced = new Set(this.workspace.structure.layout.referencedPaths());
    for (const path of this.workspace.disk.keys()) if (!paths.has(path) && !referenced.has(path)) this.forget(path);
    await paced(this.load([...paths], onProgress));
  }

  /** The config and snapshots that govern a folder, wherever they are. */
  async settingsAbove(folder: string): Promise<string[]> {
    const root = projectRootAbove(folder) ?? folder;
    return [`${root}/${CONFIG_FILE}`, ...(await listFiles(`${root}/${SNAPSHOT_FOLDER}`))];
  }

  /** Works in what a watcher reported: files or folders that were made, changed or removed. Returns whether any mattered. */
  async update(events: ReadonlyMap<string, { created: boolean }>): Promise<boolean> {
    let outdatesRender = false;
    const paths = new Set<string>();
    const gone = new Set<string>();
    for (const [path, { created }] of events) {
      if (this.stamps.delete(path)) paths.add(path);
      else if (isIndexable(path) && statOf(path)?.isFile()) await paced(this.collect([path], paths));
      else {
        if (this.workspace.renders.noteDiskChange(path)) outdatesRender = true;
        const stats = statOf(path);
        // A folder that is new may stand where another stood.
        const isNewFolder = created && stats?.isDirectory() === true;
        if (!stats || isNewFolder) gone.add(path);
        if (isNewFolder && this.isInView(`${path}/`)) await paced(this.collect(await listFiles(path), paths));
      }
    }
    for (const path of gone.size > 0 ? this.workspace.disk.keys() : []) {
      if ([...ancestorsOf(path)].some((folder) => gone.has(folder))) paths.add(path);
    }
    if (paths.size > 0) await paced(this.load([...paths]));
    return outdatesRender || paths.size > 0;
  }

  /** Reads files whether or not they are ignored, and then whatever kustomizations and the config name. */
  *load(paths: readonly string[], onProgress?: Progress): Generator<void> {
    // What decides how files are read comes first, so that each is parsed once.
    const rank = (path: string): number => (isConfigFile(path) ? 0 : isStructural(path) ? 1 : 2);
    const seen = new Set(paths);
    for (const [index, path] of paths.toSorted((left, right) => rank(left) - rank(right)).entries()) {
      yield* this.read(path);
      onProgress?.(index + 1, paths.length);
      yield;
    }
    for (let isGrowing = true; isGrowing;) {
      yield* this.workspace.catchUp();
      const named = this.workspace.structure.layout.referencedPaths().filter((path) => !seen.has(path));
      isGrowing = named.length > 0;
      for (const path of named) {
        seen.add(path);
        if (this.workspace.disk.has(path) && this.isInView(path)) continue;
        for (const file of statOf(path)?.isDirectory() ? KUSTOMIZATION_NAMES.map((name) => `${path}/${name}`) : [path])
          yield* this.read(file);
        yield;
      }
    }
  }

  private *collect(candidates: readonly string[], into: Set<string>): Generator<void> {
    for (const path of candidates) {
      if (this.isInView(path)) into.add(path);
      yield;
    }
  }

  isInView(path: string): boolean {
    return [...this.ignoredByRoot].some(([root, isIgnored]) => {
      if (!isInside(path, root) || path.length <= root.length + 1) return false;
      const isSkipped = path
        .slice(root.length)
        .split('/')
        .some((name) => SKIPPED_FOLDERS.includes(name));
      // People often keep these out of git, and they count all the same.
      return !isSkipped && (nameOf(path) === CONFIG_FILE || isSnapshotFile(path) || !isIgnored(path));
    });
  }

  private *read(path: string): Generator<void> {
    const stats = statOf(path);
    const stamp = stats?.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
    if (stamp !== undefined && this.stamps.get(path) === stamp) return;
    const content = stats && stamp ? readContent(path, stats) : undefined;
    if (content === undefined || stamp === undefined) this.forget(path);
    else {
      this.stamps.set(path, stamp);
      yield* this.workspace.ingest(path, content);
    }
  }

  private forget(path: string): void {
    this.stamps.delete(path);
    this.workspace.setDisk(path, undefined);
  }
}
