// Does the engine's I/O, for both the CLI and the language server.
import { EventEmitter } from 'node:events';
import type { Analysis } from '../analysis/analysis';
import { Engine } from '../analysis/engine';
import type { RenderScope } from '../analysis/results';
import type { Task } from '../base/task';
import type { RenderFailure, RenderJob } from '../render/job';
import type { CommitDisk } from './git/commit-disk';
import { PinReader } from './git/pin-reader';
import type { OnScanProgress } from './indexing/disk-mirror';
import { Indexer } from './indexing/indexer';
import { runInSlices } from './pace';
import { RenderQueue, type HostEvents, type RenderSettings } from './rendering/render-queue';

export interface HostOptions extends RenderSettings {
  /** Returns the files that the renders are for, or undefined while nothing is to be rendered. */
  readonly getScope: (analysis: Analysis) => RenderScope | undefined;
  /** Git runs only in a trusted workspace, which is the default. */
  readonly isTrusted?: () => boolean;
}

/** What a baseline takes from the host that it is forked from. */
interface Fork {
  readonly workingTreeEngine: Engine;
  readonly engine: Engine;
  readonly indexer: Indexer;
  readonly pins: PinReader;
}

/** Keeps one engine supplied with the files on disk and with the output of every render that is due. */
export class WorkspaceHost {
  readonly engine: Engine;
  readonly events = new EventEmitter<HostEvents>();
  roots: readonly string[] = [];
  /** Whether the current workspace folders have yet to be scanned. */
  isIndexing = false;
  /** For questions only. A task of the indexer must go through `index`. */
  readonly indexer: Indexer;
  private readonly pins: PinReader;
  private readonly queue: RenderQueue;
  private lastIndexTask: Promise<unknown> = Promise.resolve();
  private renderCalls = 0;
  private isPaused = false;

  constructor(
    private readonly options: HostOptions,
    private readonly fork?: Fork,
  ) {
    this.engine = fork?.engine ?? new Engine(options.onFailure);
    this.pins = fork?.pins ?? new PinReader(() => options.isTrusted?.() ?? true);
    this.indexer = fork?.indexer ?? new Indexer(this.engine, this.pins.disk);
    const listNextJobs = (): Promise<RenderJob[]> => (this.isPaused ? Promise.resolve([]) : this.listDueJobs([]));
    this.queue = new RenderQueue(this.engine, this.pins.disk, this.events, { ...options, listNextJobs });
  }

  analysis(): Promise<Analysis> {
    return runInSlices(this.engine.analysis());
  }

  /** Sets the workspace folders. Nothing is rendered until `scan` has read them. */
  setRoots(roots: readonly string[]): void {
    this.engine.apply({ roots });
    this.roots = roots;
    this.isIndexing = roots.length > 0;
  }

  /** Reads the workspace folders from scratch. */
  async scan(onProgress: OnScanProgress): Promise<void> {
    const { roots } = this;
    this.pins.isOutdated = true;
    try {
      await this.index((indexer) => indexer.scan(roots, onProgress));
    } finally {
      // If the folders changed meanwhile, the scan of the new ones is still to come.
      if (this.roots === roots) this.isIndexing = false;
    }
  }

  /** Runs a task of the indexer after the earlier ones have ended, because they must not overlap. Then reads what is pinned. */
  index<T>(createTask: (indexer: Indexer) => Task<T>): Promise<T> {
    const result = this.lastIndexTask
      .then(async () => {
        const answer = await runInSlices(createTask(this.indexer));
        if (await this.pins.update(this.engine, this.indexer)) this.events.emit('loaded');
        return answer;
      })
      .finally(() => this.events.emit('indexed'));
    this.lastIndexTask = result.catch(() => undefined);
    return result;
  }

  /** Returns the checkouts whose tags and commits the plan depends on. */
  listPinnedCheckouts(): string[] {
    return [...new Set(this.pins.queries.map(({ root }) => root))];
  }

  /** Asks git again about the pinned revisions, since a tag may have changed. Returns whether any answer differs. */
  async rereadPins(): Promise<boolean> {
    const before = this.pins.revisions;
    this.pins.isOutdated = true;
    await this.index((indexer) => indexer.readReferencedFiles());
    return this.pins.revisions !== before;
  }

  /** Renders until nothing is due, and cancels outdated jobs. Jobs that failed for one of `causesToRetry` run again. */
  async render(causesToRetry: readonly RenderFailure['cause'][] = []): Promise<void> {
    this.isPaused = false;
    const call = ++this.renderCalls;
    const jobs = await this.listDueJobs(causesToRetry);
    // These jobs are dropped if a newer call has started, unless this call retries failures, which that one would not.
    if (call === this.renderCalls || causesToRetry.length > 0) this.queue.replace(jobs);
    await this.queue.whenIdle();
  }

  /** Stops looking for more jobs until the next `render`, so that no program starts on a keystroke. */
  pauseRendering(): void {
    this.isPaused = true;
  }

  /** Returns a host for the workspace as it was at a commit. The new host reads and renders only what differs. */
  async forkBaseline(disk: CommitDisk, getScope: HostOptions['getScope']): Promise<WorkspaceHost> {
    const { engine: live, options, pins: livePins } = this;
    const baseline = await this.index(function* (liveIndexer) {
      const engine = yield* live.forkForBaseline();
      const pins = livePins.fork(disk);
      const indexer = liveIndexer.fork(engine, pins.disk);
      yield* indexer.update(new Map([...disk.changed].map((path) => [path, 'replaced'])));
      return new WorkspaceHost({ ...options, getScope }, { workingTreeEngine: live, engine, indexer, pins });
    });
    // An unsaved kustomization may refer to other files than the committed one, so those are read now.
    await baseline.index((indexer) => indexer.readReferencedFiles());
    return baseline;
  }

  private async listDueJobs(causesToRetry: readonly RenderFailure['cause'][]): Promise<RenderJob[]> {
    // Until all kustomizations are known, a base would be mistaken for a top-level overlay.
    if (this.isIndexing) return [];
    // A deployer, such as an Argo CD Application, that was just edited or rendered may refer to unread files.
    const planned = await this.analysis();
    if (
      planned.listDeploymentInputs() !== this.indexer.lastReadInputs ||
      this.pins.isBehind(planned.listRevisionQueries())
    )
      await this.index((indexer) => indexer.readReferencedFiles());
    const analysis = await this.analysis();
    const scope = this.options.getScope(analysis);
    const { running } = this.queue;
    const jobs = scope ? await runInSlices(analysis.listDueJobs(scope, { retried: causesToRetry, running })) : [];
    // A baseline reuses the working tree's results. A running job is left out, because it is listed until it ends.
    const notRunning = jobs.filter((job) => !running.includes(job));
    const reused = notRunning.flatMap((job) => this.fork?.workingTreeEngine.findResult(job) ?? []);
    if (reused.length === 0) return jobs;
    await runInSlices(this.engine.load({ renders: reused.map((result) => [result.job.id, result]) }));
    return this.listDueJobs(causesToRetry);
  }
}
