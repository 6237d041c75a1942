import { FileChangeType, type FileEvent } from 'vscode-languageserver';
import { isInside } from '../base/paths';
import { isInSkippedFolder } from '../host/disk';
import { Indexer, type DiskEvent } from '../host/indexer';
import { paced } from '../host/pace';
import type { State } from './state';
import { Watcher } from './watcher';

/** A branch switch sends its events in bursts. */
const GATHER_MS = 30;
const PROGRESS_AFTER_MS = 200;

/** Reads the workspace folders and follows their changes, one job at a time. */
export class BackgroundIndex {
  readonly watcher: Watcher;
  private readonly indexer: Indexer;
  private queue: Promise<void> = Promise.resolve();
  private events = new Map<string, DiskEvent>();
  private gathering: NodeJS.Timeout | undefined;
  private isScanQueued = false;
  private isFollowingQueued = false;

  constructor(
    private readonly state: State,
    private readonly onIndexed: () => void,
  ) {
    this.indexer = new Indexer(state.engine);
    this.watcher = new Watcher(state);
  }

  whenIdle(): Promise<void> {
    this.flush();
    return this.queue;
  }

  setRoots(roots: string[]): Promise<void> {
    this.state.roots = roots;
    this.state.engine.apply({ roots });
    this.state.isIndexing = roots.length > 0;
    return this.rescan();
  }

  rescan(): Promise<void> {
    if (this.isScanQueued) return this.queue;
    this.isScanQueued = true;
    return this.enqueue(async () => {
      this.isScanQueued = false;
      await this.scanWithProgress().catch((error: unknown) => {
        this.state.logFailure('Indexing', error);
      });
      return true;
    });
  }

  noteEvents(events: readonly FileEvent[]): void {
    for (const { uri, type } of events) {
      const path = this.state.uris.pathOf(uri);
      if (this.state.roots.some((root) => isInside(path, root) && isInSkippedFolder(path, root))) continue;
      this.events.set(path, type === FileChangeType.Changed ? (this.events.get(path) ?? 'written') : 'replaced');
    }
    this.gathering ??= setTimeout(() => {
      this.flush();
    }, GATHER_MS);
  }

  /** An open kustomization may name files that are not read yet. */
  followOpenEntryFiles(onRead: () => void): void {
    if (this.isFollowingQueued) return;
    this.isFollowingQueued = true;
    void this.enqueue(async () => {
      this.isFollowingQueued = false;
      if (await paced(this.indexer.followNames())) onRead();
      return false;
    });
  }

  private flush(): void {
    const { events } = this;
    clearTimeout(this.gathering);
    this.gathering = undefined;
    this.events = new Map();
    if (events.size > 0) void this.enqueue(() => paced(this.indexer.update(events)));
  }

  /** The job says whether it changed anything, since most events are about files that do not matter. */
  private enqueue(job: () => Promise<boolean>): Promise<void> {
    return (this.queue = this.queue
      .then(async () => {
        if (await job()) this.onIndexed();
        this.watcher.watchOutside(this.indexer.pathsOutside());
      })
      .catch((error: unknown) => {
        this.state.logFailure('Indexing', error);
      }));
  }

  private async scanWithProgress(): Promise<void> {
    const { window } = this.state.connection;
    let reporting: ReturnType<typeof window.createWorkDoneProgress> | undefined;
    let shown = -1;
    const timer = setTimeout(() => {
      reporting = window.createWorkDoneProgress();
      report((progress) => {
        progress.begin('Kube Headroom', 0, 'Indexing');
      });
    }, PROGRESS_AFTER_MS);
    const report = (tell: (progress: Awaited<NonNullable<typeof reporting>>) => void): void => {
      if (reporting) this.state.inBackground('Showing progress', reporting.then(tell));
    };
    try {
      const scan = this.indexer.scan(this.state.roots, (done, total) => {
        const percent = Math.floor((100 * done) / total);
        if (percent === shown) return;
        shown = percent;
        report((progress) => {
          progress.report(percent, `Indexing ${done} of ${total} files`);
        });
      });
      await paced(scan);
    } finally {
      clearTimeout(timer);
      this.state.isIndexing &&= this.isScanQueued;
      report((progress) => {
        progress.done();
      });
    }
  }
}
