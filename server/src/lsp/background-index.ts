import {
  DidChangeWatchedFilesNotification,
  FileChangeType,
  type Disposable,
  type FileEvent,
  type FileSystemWatcher,
} from 'vscode-languageserver';
import { isDeepEqual } from '../base/collections';
import { getFolder, isInside } from '../base/paths';
import { REAL_DISK } from '../host/files/disk';
import { isInSkippedFolder } from '../host/files/workspace-files';
import { listTagFolders } from '../host/git/repositories';
import type { DiskEvent } from '../host/indexing/indexer';
import { GitWatcher } from './git-watcher';
import { WorkProgress } from './progress';
import type { State } from './state';
import { decodeUri } from './uris';

/** A branch switch sends file events in bursts, so events are collected for this long. */
const DEBOUNCE_MS = 30;

/** Scans the workspace folders, asks the client to watch them, and passes the file events to the indexer. */
export class BackgroundIndex {
  private queue: Promise<void> = Promise.resolve();
  private events = new Map<string, DiskEvent>();
  private debounceTimer: NodeJS.Timeout | undefined;
  /** The folders outside the workspace that the client has been asked to watch. */
  private outside: { readonly folders: readonly string[]; readonly registration: Promise<Disposable> } | undefined;
  private readonly tagWatcher = new GitWatcher(() => void this.enqueue(() => this.state.host.rereadPins()));
  private isScanQueued = false;
  private isFollowingQueued = false;

  constructor(
    private readonly state: State,
    private readonly onIndexed: () => void,
  ) {
    state.host.events.on('indexed', this.watchOutside.bind(this));
    state.host.events.on('indexed', () => {
      this.tagWatcher.watch(state.host.listPinnedCheckouts().flatMap(listTagFolders));
    });
  }

  whenIdle(): Promise<void> {
    this.flush();
    return this.queue;
  }

  setRoots(roots: string[]): Promise<void> {
    this.state.host.setRoots(roots);
    return this.rescan();
  }

  /** Reads a file that the server has written, without waiting for the client's file watcher. */
  readWrittenFile(path: string): Promise<void> {
    this.recordEvents([{ uri: this.state.uris.toUri(path), type: FileChangeType.Changed }]);
    return this.rescan();
  }

  rescan(): Promise<void> {
    if (this.isScanQueued) return this.queue;
    this.isScanQueued = true;
    return this.enqueue(async () => {
      this.isScanQueued = false;
      const progress = new WorkProgress(this.state, 'Indexing');
      const onProgress = (done: number, total: number): void => {
        progress.report(done, total, `Indexing ${done} of ${total} files`);
      };
      await this.state.host.scan(onProgress).catch(this.state.logFailure.bind(this.state, 'Indexing'));
      progress.end();
      return true;
    });
  }

  recordEvents(events: readonly FileEvent[]): void {
    for (const { uri, type } of events) {
      // An install sends thousands of events from node_modules, so they are dropped before the disk is asked for their case.
      const reported = decodeUri(uri);
      if (this.state.roots.some((root) => isInside(reported, root) && isInSkippedFolder(reported, root))) continue;
      const path = type === FileChangeType.Deleted ? this.state.uris.toDeletedPath(uri) : this.state.uris.toPath(uri);
      this.events.set(path, type === FileChangeType.Changed ? (this.events.get(path) ?? 'written') : 'replaced');
    }
    this.debounceTimer ??= setTimeout(this.flush.bind(this), DEBOUNCE_MS);
  }

  /** Reads the files that an open kustomization or chart newly names, and calls `onRead` if there were any. */
  followOpenEntryFiles(onRead: () => void): void {
    if (this.isFollowingQueued) return;
    this.isFollowingQueued = true;
    void this.enqueue(async () => {
      this.isFollowingQueued = false;
      if (await this.state.host.index((indexer) => indexer.readReferencedFiles())) onRead();
      return false;
    });
  }

  private flush(): void {
    const { events } = this;
    clearTimeout(this.debounceTimer);
    this.debounceTimer = undefined;
    this.events = new Map();
    if (events.size > 0) void this.enqueue(() => this.state.host.index((indexer) => indexer.update(events)));
  }

  /** Runs a job after the earlier ones. The job returns whether anything changed, since most events are irrelevant. */
  private enqueue(job: () => Promise<boolean>): Promise<void> {
    return (this.queue = this.queue
      .then(async () => {
        if (await job()) this.onIndexed();
      })
      .catch((error: unknown) => {
        this.state.logFailure('Indexing', error);
      }));
  }

  get canWatch(): boolean {
    return this.state.capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration === true;
  }

  /** Watches every path and not only YAML files, because moving a folder sends no event for the files in it. */
  async watchFolders(): Promise<void> {
    if (this.canWatch) await this.register([{ globPattern: '**/*' }]);
  }

  /** Watches the indexed files outside the workspace. With a client that cannot, the next save finds their changes. */
  private watchOutside(): void {
    const { capabilities, uris, host } = this.state;
    if (!this.canWatch || !capabilities.workspace?.didChangeWatchedFiles?.relativePatternSupport) return;
    const parents = [...new Set(host.indexer.listPathsOutside().map(getFolder))];
    const folders = parents.filter((folder) => REAL_DISK.stat(folder)?.isDirectory());
    if (isDeepEqual(folders, this.outside?.folders ?? [])) return;
    const disposal = this.outside?.registration.then((registration) => {
      registration.dispose();
    });
    const watchers = folders.map((folder) => ({ globPattern: { baseUri: uris.toUri(folder), pattern: '*' } }));
    this.outside = folders.length > 0 ? { folders, registration: this.register(watchers) } : undefined;
    this.state.runInBackground('Watching files', Promise.all([this.outside?.registration, disposal]));
  }

  private register(watchers: FileSystemWatcher[]): Promise<Disposable> {
    return this.state.connection.client.register(DidChangeWatchedFilesNotification.type, { watchers });
  }
}
