import type { Engine } from '../../analysis/engine';
import { isDeepEqual } from '../../base/collections';
import { getBaseName, getFolder, isBelowAny, isInside, isInsideAny } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { Repository } from '../../deploy/sources';
import { hasParameterExtension } from '../../manifest/openshift';
import { isTemplateOrCode } from '../../manifest/sizes/formats';
import { FETCHED_MARK, isFetchedPath } from '../../render/remotes';
import { getCacheFolder, REAL_DISK, type Disk } from '../files/disk';
import { isIndexable, isInSkippedFolder, listSettingsFiles } from '../files/workspace-files';
import { listRepositories } from '../git/repositories';
import { DiskMirror, type FileRequest, type OnScanProgress } from './disk-mirror';
import { GIT_IGNORE_FILE } from './git-ignore';
import { FileListing } from './listing';
import { NamedInputs } from './named-inputs';

/** `written` means that a file's content changed. `replaced` means that a file or a folder was created or deleted. */
export type DiskEvent = 'written' | 'replaced';

/** Decides which files the engine must have, and keeps it supplied as they change. Its tasks must not overlap. */
export class Indexer {
  private roots: readonly string[] = [];
  private listing = new FileListing([]);
  /** The files that are read even if no listing finds them: those that the user names, and settings above a folder. */
  private included = new Set<string>();
  private readonly named: NamedInputs;
  private readonly mirror: DiskMirror;
  private readonly cache = getCacheFolder();
  private repositories: readonly Repository[] = [];
  /** The plan's inputs when `readNamedFiles` last ended. */
  lastReadInputs: unknown;

  constructor(
    private readonly engine: Engine,
    private readonly disk = REAL_DISK,
  ) {
    engine.apply({ cache: this.cache, variables: process.env });
    this.named = new NamedInputs(disk);
    this.mirror = new DiskMirror(
      engine,
      disk,
      (path) => this.findRequest(path),
      (path) => this.roots.some((root) => isInside(path, root) && !isInSkippedFolder(path, root)),
      (real) => this.toWorkspacePath(real),
    );
  }

  /** Returns a copy of this indexer that supplies a fork of the engine from another disk. */
  fork(engine: Engine, disk: Disk): Indexer {
    const fork = new Indexer(engine, disk);
    fork.roots = this.roots;
    fork.repositories = this.repositories;
    fork.included = new Set(this.included);
    fork.listing = new FileListing(this.roots, disk);
    for (const path of this.listing.paths) fork.listing.paths.add(path);
    fork.named.copyFrom(this.named);
    fork.mirror.copyFrom(this.mirror);
    return fork;
  }

  /** Reads the workspace folders from scratch, and drops the files that are no longer in any of them. */
  *scan(roots: readonly string[], onProgress?: OnScanProgress): Task {
    this.roots = roots;
    this.updateRepositories();
    this.listing = new FileListing(roots, this.disk);
    yield* this.listing.relist(new Set(roots));
    this.included = new Set(yield* flatMapTask(roots, listSettingsFiles));
    this.named.invalidateFolders(['']);
    const previous = this.mirror.paths();
    this.engine.apply({ isPartlyRead: previous.length === 0 });
    try {
      yield* this.mirror.sync([...this.listing.paths, ...this.included, ...previous], onProgress);
    } finally {
      this.engine.apply({ isPartlyRead: false });
    }
    yield* this.readReferencedFiles();
  }

  /** Reads files whether or not git ignores them. */
  *include(paths: readonly string[]): Task {
    for (const path of paths) this.included.add(path);
    if (yield* this.mirror.sync(paths)) yield* this.readReferencedFiles();
  }

  /** Applies the events that a file watcher reported. Returns whether any of them changed the engine's inputs. */
  *update(events: ReadonlyMap<string, DiskEvent>): Task<boolean> {
    const folders = new Set<string>();
    for (const [path, event] of events) {
      if (getBaseName(path) === GIT_IGNORE_FILE) folders.add(getFolder(path));
      // A folder gets a single event for all its files, and a new file may have taken the place of a folder.
      if (!this.listing.paths.has(path) && (event === 'replaced' || !this.disk.stat(path))) folders.add(path);
      this.listing.refresh(path);
      this.mirror.invalidate(path);
      yield;
    }
    if (folders.size > 0) yield* this.listing.relist(folders);
    const candidates = folders.size > 0 ? [...this.mirror.paths(), ...this.listing.paths] : [];
    const inFolders = candidates.filter((path) => isBelowAny(path, folders));
    // No file event reports a fetch or a new git remote.
    this.updateRepositories();
    const mayNameOthers = this.named.invalidateFolders([...events.keys(), ...this.listNewlyFetched()]);
    const isChanged = yield* this.mirror.sync([...events.keys(), ...inFolders, ...this.mirror.unwatched.keys()]);
    return ((isChanged || mayNameOthers || inFolders.length > 0) && (yield* this.readReferencedFiles())) || isChanged;
  }

  /** Reads the needed files again in folders whose files have arrived without a file event. */
  *rereadFolders(folders: readonly string[]): Task {
    const arrived = new Set(folders);
    this.named.invalidateFolders(folders);
    yield* this.mirror.sync(this.mirror.paths().filter((path) => isBelowAny(path, arrived)));
    yield* this.readReferencedFiles();
  }

  /** Reads the files that kustomizations, charts and deployers name, recursively. Returns whether anything changed. */
  *readReferencedFiles(): Task<boolean> {
    for (let isChanged = false; ; isChanged = true) {
      const analysis = yield* this.engine.analysis();
      const paths = yield* this.named.follow(
        analysis,
        (path) => this.listing.paths.has(path) || this.included.has(path) || analysis.isOpen(path),
        (folder) => this.isInRoots(folder) && !analysis.isFetched(folder),
      );
      if (yield* this.mirror.sync(paths)) continue;
      this.lastReadInputs = analysis.listDeploymentInputs();
      return isChanged;
    }
  }

  /** Whether a scan would include a path. The path of a folder must end in a slash. */
  isVisible(path: string): boolean {
    return this.listing.isVisible(path);
  }

  /** Returns the needed files that a watcher of the workspace folders does not see, such as the targets of links. */
  listPathsOutside(): string[] {
    const realRoots = this.roots.map((root) => REAL_DISK.realPath(root) ?? root);
    const isOutside = (path: string): boolean =>
      !isFetchedPath(this.cache, path) && !this.isInRoots(path) && !isInsideAny(path, realRoots);
    return [...new Set(this.mirror.unwatched.values())].filter(isOutside).sort();
  }

  /** Returns the folders of the needed remotes that have been fetched since they were last read. */
  private listNewlyFetched(): string[] {
    const isMark = (path: string): boolean => isFetchedPath(this.cache, path) && getBaseName(path) === FETCHED_MARK;
    return [...this.named.needs.keys()].filter((path) => isMark(path) && this.mirror.hasChanged(path)).map(getFolder);
  }

  private updateRepositories(): void {
    const repositories = listRepositories(this.roots);
    if (!isDeepEqual(repositories, this.repositories))
      this.engine.apply({ repositories: (this.repositories = repositories) });
  }

  private toWorkspacePath(real: string): string {
    for (const root of this.roots) {
      const realRoot = REAL_DISK.realPath(root) ?? root;
      if (isInside(real, realRoot)) return root + real.slice(realRoot.length);
    }
    return real;
  }

  private isInRoots(path: string): boolean {
    return isInsideAny(path, this.roots);
  }

  private findRequest(path: string): FileRequest | undefined {
    const isListed = this.listing.paths.has(path);
    const named = this.named.needs.get(path);
    // A template or a code file needs only a digest, unless an entry file or the user asks for its text.
    if (isListed && isTemplateOrCode(path) && named !== 'text' && !this.included.has(path))
      return { need: 'digest', isListed };
    // A file such as .env is listed in case it lies near an OpenShift Template, and is not read unless something names it.
    if (isListed && !isIndexable(path) && !hasParameterExtension(path) && !isTemplateOrCode(path))
      return { need: this.included.has(path) ? 'text' : (named ?? 'name'), isListed };
    // A named JSON file that is not a manifest may hold values, or the parameters of an ApplicationSet.
    const need =
      named === 'text' && path.endsWith('.json') ? 'any text' : isListed || this.included.has(path) ? 'text' : named;
    return need && { need, isListed };
  }
}
