import type { Analysis } from '../../analysis/analysis';
import type { Engine } from '../../analysis/engine';
import { isDeepEqual } from '../../base/collections';
import { folderOf, isBelowAny, isInside, nameOf } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { Repository } from '../../deploy/sources';
import { isTemplateOrCode } from '../../manifest/sizes/formats';
import { FETCHED_MARK, isFetchedPath } from '../../render/remotes';
import { cacheFolder, REAL_DISK, type Disk } from '../files/disk';
import { isInSkippedFolder, settingsAbove } from '../files/workspace-files';
import { repositoriesAround } from '../git/repositories';
import { DiskMirror, type Progress, type Wanted } from './disk-mirror';
import { GIT_IGNORE_FILE } from './git-ignore';
import { FileListing } from './listing';
import { NamedInputs } from './named-inputs';

/** A file was written, or else a file or a folder came, went or both. */
export type DiskEvent = 'written' | 'replaced';

/** Decides which files the engine must have, and keeps it supplied as they change. Its tasks must not overlap. */
export class Indexer {
  private roots: readonly string[] = [];
  private listing = new FileListing([]);
  /** Read though no listing finds them: what the user names, and the settings above a folder. */
  private included = new Set<string>();
  private readonly named: NamedInputs;
  private readonly mirror: DiskMirror;
  private readonly cache = cacheFolder();
  private repositories: readonly Repository[] = [];
  /** What the deployers referred to when `followNames` last ended. */
  private deploymentInputs: unknown;

  constructor(
    private readonly engine: Engine,
    private readonly disk = REAL_DISK,
  ) {
    engine.apply({ cache: this.cache });
    this.named = new NamedInputs(disk);
    this.mirror = new DiskMirror(
      engine,
      disk,
      (path) => this.wantedAt(path),
      (path) => this.roots.some((root) => isInside(path, root) && !isInSkippedFolder(path, root)),
      (real) => this.spelledFromRoot(real),
    );
  }

  /** One for a fork of the engine, which knows what this one does, and reads another disk from now on. */
  fork(engine: Engine, disk: Disk): Indexer {
    const fork = new Indexer(engine, disk);
    fork.roots = this.roots;
    fork.repositories = this.repositories;
    fork.included = new Set(this.included);
    fork.listing = new FileListing(this.roots, disk);
    for (const path of this.listing.paths) fork.listing.paths.add(path);
    fork.named.startFrom(this.named);
    fork.mirror.startFrom(this.mirror);
    return fork;
  }

  /** Reads every folder anew, and forgets all that is no longer in one. */
  *scan(roots: readonly string[], onProgress?: Progress): Task {
    this.roots = roots;
    this.noteRepositories();
    this.listing = new FileListing(roots, this.disk);
    yield* this.listing.relist(new Set(roots));
    this.included = new Set(yield* flatMapTask(roots, settingsAbove));
    this.named.noteChanges(['']);
    const known = this.mirror.paths();
    this.engine.apply({ isPartlyRead: known.length === 0 });
    try {
      yield* this.mirror.sync([...this.listing.paths, ...this.included, ...known], onProgress);
    } finally {
      this.engine.apply({ isPartlyRead: false });
    }
    yield* this.followNames();
  }

  /** Reads files whether or not git ignores them. */
  *include(paths: readonly string[]): Task {
    for (const path of paths) this.included.add(path);
    if (yield* this.mirror.sync(paths)) yield* this.followNames();
  }

  /** Works in what a watcher reported. Returns whether any mattered. */
  *update(events: ReadonlyMap<string, DiskEvent>): Task<boolean> {
    const folders = new Set<string>();
    for (const [path, event] of events) {
      if (nameOf(path) === GIT_IGNORE_FILE) folders.add(folderOf(path));
      // One event stands for all that is in a folder, and what is new may stand where a folder stood.
      if (!this.listing.paths.has(path) && (event === 'replaced' || !this.disk.stat(path))) folders.add(path);
      this.listing.check(path);
      this.mirror.distrust(path);
      yield;
    }
    if (folders.size > 0) yield* this.listing.relist(folders);
    const candidates = folders.size > 0 ? [...this.mirror.paths(), ...this.listing.paths] : [];
    const inFolders = candidates.filter((path) => isBelowAny(path, folders));
    // No event tells of a fetch, or of a new git remote.
    this.noteRepositories();
    const mayNameOthers = this.named.noteChanges([...events.keys(), ...this.newlyFetched()]);
    const isChanged = yield* this.mirror.sync([...events.keys(), ...inFolders, ...this.mirror.unwatched.keys()]);
    return ((isChanged || mayNameOthers || inFolders.length > 0) && (yield* this.followNames())) || isChanged;
  }

  /** Reads what kustomizations and charts name, until that names no more. Returns whether anything changed. */
  *followNames(): Task<boolean> {
    for (let isChanged = false; ; isChanged = true) {
      const analysis = yield* this.engine.analysis();
      const paths = yield* this.named.follow(
        analysis,
        (path) => this.listing.paths.has(path) || this.included.has(path) || analysis.isOpen(path),
        (folder) => this.isInRoots(folder) && !analysis.isFetched(folder),
      );
      if (yield* this.mirror.sync(paths)) continue;
      this.deploymentInputs = analysis.inputsOfDeployments();
      return isChanged;
    }
  }

  /** Whether every file that the deployers refer to has been read. */
  hasFollowed(analysis: Analysis): boolean {
    return analysis.inputsOfDeployments() === this.deploymentInputs;
  }

  /** A folder's path ends in a slash. */
  isInView(path: string): boolean {
    return this.listing.isInView(path);
  }

  /** The files that matter and that a watcher of the folders does not see, such as the targets of links. */
  pathsOutside(): string[] {
    const realRoots = this.roots.map((root) => REAL_DISK.realPath(root) ?? root);
    const isOutside = (path: string): boolean =>
      !isFetchedPath(this.cache, path) && !this.isInRoots(path) && !realRoots.some((root) => isInside(path, root));
    return [...new Set(this.mirror.unwatched.values())].filter(isOutside).sort();
  }

  /** Returns the folders of the needed remotes that have been fetched since they were last read. */
  private newlyFetched(): string[] {
    const isMark = (path: string): boolean => isFetchedPath(this.cache, path) && nameOf(path) === FETCHED_MARK;
    return [...this.named.needs.keys()].filter((path) => isMark(path) && this.mirror.hasChanged(path)).map(folderOf);
  }

  private noteRepositories(): void {
    const repositories = repositoriesAround(this.roots);
    if (!isDeepEqual(repositories, this.repositories))
      this.engine.apply({ repositories: (this.repositories = repositories) });
  }

  private spelledFromRoot(real: string): string {
    for (const root of this.roots) {
      const realRoot = REAL_DISK.realPath(root) ?? root;
      if (isInside(real, realRoot)) return root + real.slice(realRoot.length);
    }
    return real;
  }

  private isInRoots(path: string): boolean {
    return this.roots.some((root) => isInside(path, root));
  }

  private wantedAt(path: string): Wanted | undefined {
    const isListed = this.listing.paths.has(path);
    const named = this.named.needs.get(path);
    if (isListed && isTemplateOrCode(path) && named !== 'text' && !this.included.has(path))
      return { need: 'digest', isListed };
    // JSON that is no manifest may be values, or an ApplicationSet's parameters.
    const need =
      named === 'text' && path.endsWith('.json') ? 'any text' : isListed || this.included.has(path) ? 'text' : named;
    return need && { need, isListed };
  }
}
