import type { EventEmitter } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import type { Engine } from '../../analysis/engine';
import type { OnFailure } from '../../base/task';
import type { RenderId } from '../../kubernetes/objects/origin';
import { isSameJob, type RenderJob, type RenderResult } from '../../render/job';
import type { Disk } from '../files/disk';
import { runInSlices } from '../pace';
import { render } from './render';

const CONCURRENCY = 4;
/** A job that takes this long may be hanging, and no longer counts towards `CONCURRENCY`. */
const SLOW_AFTER_MS = 2000;
const MAX_RUNS = 12;

interface Run {
  readonly job: RenderJob;
  readonly abort: AbortController;
  isSlow: boolean;
  /** Set when the job has ended. The run stays in the queue until the engine has taken the result. */
  result?: RenderResult;
}

export interface RenderSettings {
  readonly getTimeoutSeconds: () => number;
  /** Returns the CLI's working directory or the job's workspace folder, from which a relative KUBECONFIG starts. */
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

/** Runs jobs concurrently, and gives their results to the engine. */
export class RenderQueue {
  /** The jobs that have not started, in reverse order. */
  private waiting: RenderJob[] = [];
  private readonly runs = new Map<RenderId, Run>();
  private readonly idleCallbacks: (() => void)[] = [];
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

  /** Replaces the queue with these jobs, in this order. A running job continues only if it is among them. */
  replace(jobs: readonly RenderJob[]): void {
    this.replacements++;
    const wanted = new Map(jobs.map((job) => [job.id, job]));
    for (const [id, { job, abort, result }] of this.runs) {
      const replacement = wanted.get(id);
      // A run stays if the same job is still wanted, or if it has finished and no other job replaces it.
      const stays = replacement ? isSameJob(job, replacement) : result !== undefined;
      if (stays) continue;
      abort.abort();
      this.runs.delete(id);
    }
    this.waiting = jobs.filter(({ id }) => !this.runs.has(id)).reverse();
    this.startWaitingJobs();
  }

  whenIdle(): Promise<void> {
    return this.isIdle ? Promise.resolve() : new Promise((resolve) => this.idleCallbacks.push(resolve));
  }

  private startWaitingJobs(): void {
    const running = new Set([...this.runs.values()].filter(({ result }) => !result));
    while (running.size < MAX_RUNS && [...running].filter(({ isSlow }) => !isSlow).length < CONCURRENCY) {
      const job = this.waiting.pop();
      if (!job) break;
      const run = { job, abort: new AbortController(), isSlow: false };
      this.runs.set(job.id, run);
      running.add(run);
      void this.execute(run);
    }
    if (!this.isIdle) return;
    this.started = 0;
    for (const resolve of this.idleCallbacks.splice(0)) resolve();
  }

  private async execute(run: Run): Promise<void> {
    const { job, abort } = run;
    const slowTimer = setTimeout(() => {
      run.isSlow = true;
      this.startWaitingJobs();
    }, SLOW_AFTER_MS);
    try {
      this.events.emit('started', job, ++this.started, this.started + this.waiting.length);
      const [timeoutSeconds, userFolder] = [this.options.getTimeoutSeconds(), this.options.getUserFolder(job)];
      const outcome = await render(job, { timeoutSeconds, signal: abort.signal, userFolder, disk: this.disk });
      run.result = { job, outcome };
    } catch (error) {
      this.options.onFailure(`Rendering ${job.folder}`, error);
      // A job without a result would stay due for ever. The `await` lets `startWaitingJobs` return before it is called again.
      run.result = await Promise.resolve({ job, outcome: { failure: { cause: 'failed', message: String(error) } } });
    }
    clearTimeout(slowTimer);
    this.startWaitingJobs();
    if (!this.isLoading) await this.loadResults();
  }

  /** Loads results in batches, since a load may rebuild the plan. A pause after each leaves time for requests. */
  private async loadResults(): Promise<void> {
    this.isLoading = true;
    const listFinished = (): Run[] => [...this.runs.values()].filter(({ result }) => result);
    try {
      for (let batch = listFinished(); batch.length > 0; batch = listFinished()) {
        const start = performance.now();
        await runInSlices(this.engine.load({ renders: batch.map(({ job, result }) => [job.id, result]) }));
        for (const run of batch) if (this.runs.get(run.job.id) === run) this.runs.delete(run.job.id);
        this.events.emit('loaded');
        if (this.waiting.length > 0) await pause(performance.now() - start);
        else if (listFinished().length === 0) await this.addFurtherJobs();
      }
    } catch (error) {
      this.options.onFailure('Reading what was rendered', error);
      for (const { job } of listFinished()) this.runs.delete(job.id);
    }
    this.isLoading = false;
    this.startWaitingJobs();
  }

  private async addFurtherJobs(): Promise<void> {
    const { replacements } = this;
    const jobs = await this.options.listNextJobs();
    // A `replace` in the meantime makes these jobs outdated. They are listed again, unless it left jobs waiting.
    if (replacements !== this.replacements) return this.waiting.length > 0 ? undefined : this.addFurtherJobs();
    this.waiting = jobs.filter(({ id }) => !this.runs.has(id)).reverse();
    this.startWaitingJobs();
  }
}
