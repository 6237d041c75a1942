import type { EventEmitter } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import type { Engine } from '../../analysis/engine';
import type { OnFailure } from '../../base/task';
import type { RenderId } from '../../kubernetes/objects/origin';
import { isSameJob, type RenderJob, type RenderResult } from '../../render/job';
import type { Disk } from '../files/disk';
import { paced } from '../pace';
import { render } from './render';

const SIDE_BY_SIDE = 4;
/** A run that takes this long may be hanging, and gives up its turn. */
const PATIENCE_MS = 2000;
const MOST_RUNS = 12;

interface Run {
  readonly job: RenderJob;
  readonly abort: AbortController;
  isSlow: boolean;
  /** It waits for the engine to take this. */
  result?: RenderResult;
}

export interface RenderSettings {
  readonly getTimeoutSeconds: () => number;
  /** Returns the folder in which the user works, for a job. */
  readonly getUserFolder: (job: RenderJob) => string;
  readonly onFailure: OnFailure;
}

export interface HostEvents {
  /** `total` counts the jobs that are known so far. */
  started: [job: RenderJob, position: number, total: number];
  /** The engine has taken a batch of results. */
  loaded: [];
  /** A task of the indexer has ended. */
  indexed: [];
}

interface QueueOptions extends RenderSettings {
  /** Called when no job is waiting, because a result may have made further jobs due. */
  readonly listNextJobs: () => Promise<readonly RenderJob[]>;
}

/** Makes runs side by side, and gives their results to the engine. */
export class RenderQueue {
  /** The next is last. */
  private waiting: RenderJob[] = [];
  private readonly runs = new Map<RenderId, Run>();
  private readonly onIdle: (() => void)[] = [];
  private isLoading = false;
  private started = 0;
  private replacements = 0;

  constructor(
    private readonly engine: Engine,
    private readonly disk: Disk,
    private readonly events: EventEmitter<HostEvents>,
    private readonly options: QueueOptions,
  ) {}

  get isIdle(): boolean {
    return this.runs.size === 0 && !this.isLoading;
  }

  get running(): RenderJob[] {
    return [...this.runs.values()].filter(({ result }) => !result).map(({ job }) => job);
  }

  /** From now on these are the runs to make, in this order. One that is under way goes on if it is among them. */
  replace(jobs: readonly RenderJob[]): void {
    this.replacements++;
    const wanted = new Map(jobs.map((job) => [job.id, job]));
    for (const [id, { job, abort, result }] of this.runs) {
      const same = wanted.get(id);
      if (same ? isSameJob(job, same) : result) continue;
      abort.abort();
      this.runs.delete(id);
    }
    this.waiting = jobs.filter(({ id }) => !this.runs.has(id)).reverse();
    this.startSome();
  }

  whenIdle(): Promise<void> {
    return this.isIdle ? Promise.resolve() : new Promise((resolve) => this.onIdle.push(resolve));
  }

  private startSome(): void {
    const running = new Set([...this.runs.values()].filter(({ result }) => !result));
    while (running.size < MOST_RUNS && [...running].filter(({ isSlow }) => !isSlow).length < SIDE_BY_SIDE) {
      const job = this.waiting.pop();
      if (!job) break;
      const run = { job, abort: new AbortController(), isSlow: false };
      this.runs.set(job.id, run);
      running.add(run);
      void this.make(run);
    }
    if (!this.isIdle) return;
    this.started = 0;
    for (const resolve of this.onIdle.splice(0)) resolve();
  }

  private async make(run: Run): Promise<void> {
    const { job, abort } = run;
    const patience = setTimeout(() => {
      run.isSlow = true;
      this.startSome();
    }, PATIENCE_MS);
    try {
      this.events.emit('started', job, ++this.started, this.started + this.waiting.length);
      const [timeoutSeconds, userFolder] = [this.options.getTimeoutSeconds(), this.options.getUserFolder(job)];
      const outcome = await render(job, { timeoutSeconds, signal: abort.signal, userFolder, disk: this.disk });
      run.result = { job, outcome };
    } catch (error) {
      this.options.onFailure(`Rendering ${job.folder}`, error);
      // Without a result it would be due for ever.
      run.result = await Promise.resolve({ job, outcome: { failure: { cause: 'failed', message: String(error) } } });
    }
    clearTimeout(patience);
    this.startSome();
    if (!this.isLoading) await this.load();
  }

  /** One result may change the whole plan, so they go in batches, with as long a rest as each took. */
  private async load(): Promise<void> {
    this.isLoading = true;
    const finished = (): Run[] => [...this.runs.values()].filter(({ result }) => result);
    try {
      for (let batch = finished(); batch.length > 0; batch = finished()) {
        const start = performance.now();
        await paced(this.engine.load({ renders: batch.map(({ job, result }) => [job.id, result]) }));
        for (const run of batch) if (this.runs.get(run.job.id) === run) this.runs.delete(run.job.id);
        this.events.emit('loaded');
        if (this.waiting.length > 0) await pause(performance.now() - start);
        else if (finished().length === 0) await this.addFurtherJobs();
      }
    } catch (error) {
      this.options.onFailure('Reading what was rendered', error);
      for (const { job } of finished()) this.runs.delete(job.id);
    }
    this.isLoading = false;
    this.startSome();
  }

  private async addFurtherJobs(): Promise<void> {
    const { replacements } = this;
    const jobs = await this.options.listNextJobs();
    // Whoever replaced the runs meanwhile may have known of later edits, and not of the last results.
    if (replacements !== this.replacements) return this.waiting.length > 0 ? undefined : this.addFurtherJobs();
    this.waiting = jobs.filter(({ id }) => !this.runs.has(id)).reverse();
    this.startSome();
  }
}
