import type { Engine } from '../analysis/engine';
import { whileWanted, type OnFailure } from '../base/task';
import type { RenderId } from '../kubernetes/objects/origin';
import { isSameJob, type RenderJob, type RenderResult } from '../render/job';
import { paced } from './pace';
import { render } from './render';

const SIDE_BY_SIDE = 4;
/** A run that takes this long may be hanging, and gives up its turn. */
const PATIENCE_MS = 2000;
const MOST_RUNS = 12;

interface Run {
  readonly job: RenderJob;
  readonly abort: AbortController;
  isSlow: boolean;
}

export interface RenderListener {
  readonly timeoutSeconds: () => number;
  readonly userFolderOf: (job: RenderJob) => string;
  readonly onStart?: (job: RenderJob) => void;
  /** The engine has the result by now. */
  readonly onRendered?: (result: RenderResult) => void;
  readonly onFailure: OnFailure;
}

/** Makes runs side by side, and gives their results to the engine. */
export class RenderQueue {
  /** The next is last. */
  private waiting: RenderJob[] = [];
  private readonly running = new Map<RenderId, Run>();
  private readonly onIdle: (() => void)[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly listener: RenderListener,
  ) {}

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  /** From now on these are the runs to make, in this order. One that is under way goes on if it is among them. */
  replace(jobs: readonly RenderJob[]): void {
    const wanted = new Map(jobs.map((job) => [job.id, job]));
    for (const [id, { job, abort }] of this.running) {
      const same = wanted.get(id);
      if (same && isSameJob(job, same)) continue;
      abort.abort();
      this.running.delete(id);
    }
    this.waiting = jobs.filter(({ id }) => !this.running.has(id)).reverse();
    this.startSome();
  }

  whenIdle(): Promise<void> {
    return this.isIdle ? Promise.resolve() : new Promise((resolve) => this.onIdle.push(resolve));
  }

  private startSome(): void {
    while (
      this.running.size < MOST_RUNS &&
      [...this.running.values()].filter(({ isSlow }) => !isSlow).length < SIDE_BY_SIDE
    ) {
      const job = this.waiting.pop();
      if (!job) break;
      const run = { job, abort: new AbortController(), isSlow: false };
      this.running.set(job.id, run);
      this.make(run).catch((error: unknown) => {
        this.listener.onFailure(`Rendering ${job.folder}`, error);
      });
    }
    if (this.isIdle) for (const resolve of this.onIdle.splice(0)) resolve();
  }

  private async make(run: Run): Promise<void> {
    const {
      job,
      abort: { signal },
    } = run;
    const patience = setTimeout(() => {
      run.isSlow = true;
      this.startSome();
    }, PATIENCE_MS);
    let result: RenderResult;
    try {
      this.listener.onStart?.(job);
      const [timeoutSeconds, userFolder] = [this.listener.timeoutSeconds(), this.listener.userFolderOf(job)];
      result = { job, outcome: await render(job, { timeoutSeconds, signal, userFolder }) };
      clearTimeout(patience);
      await paced(whileWanted(this.engine.load({ renders: [[job.id, result]] }), () => !signal.aborted));
    } finally {
      clearTimeout(patience);
      if (this.running.get(job.id) === run) this.running.delete(job.id);
      this.startSome();
    }
    if (!signal.aborted) this.listener.onRendered?.(result);
  }
}
