import { DidChangeWatchedFilesNotification, FileChangeType, type FileEvent } from 'vscode-languageserver';
import { nameOf } from '../base/paths';
import { Indexer } from '../host/indexer';
import type { State } from './state';

/** A branch switch sends its events in bursts. */
const GATHER_MS = 30;
const PROGRESS_AFTER_MS = 200;

/** Reads the workspace folders and follows their changes, one job at a time. */
export class BackgroundIndex {
  roots: string[] = [];
  private readonly indexer: Indexer;
  private queue: Promise<void> = Promise.resolve();
  private events = new Map<string, { created: boolean }>();
  private gathering: NodeJS.Timeout | undefined;
  private isScanQueued = false;

  constructor(
    private readonly state: State,
    private readonly onIndexed: () => void,
  ) {
    this.indexer = new Indexer(state.engine.workspace);
  }

  get canWatch(): boolean {
    return this.state.capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration === true;
  }

  /** Folders are reported too, since moving one sends no event for the files in it. */
  async watch(): Promise<void> {
    if (this.canWatch)
      await this.state.connection.client.register(DidChangeWatchedFilesNotification.type, {
        watchers: [{ globPattern: '**/*' }],
      });
  }

  whenIdle(): Promise<void> {
    this.flush();
    return this.queue;
  }

  setRoots(roots: string[]): Promise<void> {
    this.roots = roots;
    this.state.engine.workspace.structure.setRoots(roots);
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
      if (/\/(?:\.git|node_modules)\//.test(path)) continue;
      if (nameOf(path) === '.gitignore') void this.rescan();
      else
        this.events.set(path, { created: type === FileChangeType.Created || this.events.get(path)?.created === true });
    }
    this.gathering ??= setTimeout(() => {
      this.flush();
    }, GATHER_MS);
  }

  private flush(): void {
    const { events } = this;
    clearTimeout(this.gathering);
    this.gathering = undefined;
    this.events = new Map();
    if (events.size > 0) void this.enqueue(() => this.indexer.update(events));
  }

  /** The job says whether it changed anything, since most events are about files that do not matter. */
  private enqueue(job: () => Promise<boolean>): Promise<void> {
    return (this.queue = this.queue
      .then(async () => {
        if (await job()) this.onIndexed();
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
      await this.indexer.scan(this.roots, (done, total) => {
        const percent = Math.floor((100 * done) / total);
        if (percent === shown) return;
        shown = percent;
        report((progress) => {
          progress.report(percent, `Indexing ${done} of ${total} files`);
        });
      });
    } finally {
      clearTimeout(timer);
      this.state.isIndexing &&= this.isScanQueued;
      report((progress) => {
        progress.done();
      });
    }
  }
}
