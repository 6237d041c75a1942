import { setTimeout as delay } from 'node:timers/promises';
import { isInside } from '../base/paths';
import type { Task } from '../base/task';
import { paced } from '../host/pace';
import { RenderQueue, type RenderListener } from '../host/rendering/render-queue';
import type { RenderFailure, RenderJob } from '../render/job';
import type { BackgroundIndex } from './background-index';
import { Progress } from './progress';
import type { State } from './state';

/** The pause in typing after which an unsaved file is rendered. */
const AFTER_TYPING_MS = 150;
const LONGEST_WAIT_MS = 3000;

/** Keeps the renders of the whole plan up to date while any file is shown. Those of the open files come first. */
export class BackgroundRender {
  /** Called, and forgotten, when no update is left. */
  onceIdle: (() => void) | undefined;
  private readonly queue: RenderQueue;
  private readonly waiting: (() => void)[] = [];
  private typing: NodeJS.Timeout | undefined;
  private progress: Progress | undefined;
  private updates = 0;
  private unfinished = 0;
  private busySince = 0;
  private runs = { done: 0, total: 0 };
  /** What the deployers named when their files were last read. */
  private followed: unknown;

  /** `onRendered` is told whether many more results are on their way. */
  constructor(
    private readonly state: State,
    private readonly index: BackgroundIndex,
    private readonly onRendered: (isLast: boolean) => void,
  ) {
    let remaining = 0;
    this.queue = new RenderQueue(state.engine, {
      ...this.settingsOfRuns,
      furtherJobs: () => (this.typing ? Promise.resolve([]) : this.nextJobs([])),
      onStart: (_, position, total) => {
        remaining = total - position;
        this.runs = { done: position - 1, total };
        if (total > 1)
          (this.progress ??= new Progress(state, 'Rendering')).report(
            position,
            total,
            `Rendering ${position} of ${total}`,
          );
      },
      onRendered: () => {
        onRendered(remaining === 0);
      },
    });
  }

  get settingsOfRuns(): Pick<RenderListener, 'timeoutSeconds' | 'userFolderOf' | 'onFailure'> {
    const { state } = this;
    return {
      timeoutSeconds: () => state.settings.timeoutSeconds,
      userFolderOf: ({ folder }) => state.roots.find((root) => isInside(folder, root)) ?? state.roots[0] ?? folder,
      onFailure: (where, error) => {
        state.logFailure(where, error);
      },
    };
  }

  whenIdle(): Promise<void> {
    return this.unfinished > 0 ? new Promise((resolve) => this.waiting.push(resolve)) : Promise.resolve();
  }

  /** How far the runs have come. Undefined when there are none to wait for. */
  get status(): { done: number; total: number } | undefined {
    return this.unfinished > 0 ? this.runs : undefined;
  }

  /** Starts what is due, and cancels a run that is outdated or no longer wanted. Failures with a `retried` cause are due too. */
  async update(retried: readonly RenderFailure['cause'][] = []): Promise<void> {
    clearTimeout(this.typing);
    this.typing = undefined;
    const update = ++this.updates;
    if (this.unfinished++ === 0) this.busySince = performance.now();
    try {
      const jobs = await this.nextJobs(retried);
      if (update === this.updates || retried.length > 0) this.queue.replace(jobs);
      this.forgetIfForbidden();
      await this.queue.whenIdle();
    } finally {
      if (--this.unfinished === 0) this.rest();
    }
  }

  /** For an answer that needs every run. An update makes none before the settings have come, nor if a later one overtakes it. */
  async untilAllRendered(retried: readonly RenderFailure['cause'][] = []): Promise<void> {
    await Promise.allSettled([this.state.configured]);
    await this.update(retried);
    await this.whenIdle();
  }

  /**
   * For the lightbulb and for fixes on save, which must not hang behind a large plan. Once the renders have kept the
   * server busy for a few seconds, this no longer waits, and the analysis withholds the fixes that need the whole plan.
   */
  async waitBrieflyForRenders(): Promise<void> {
    if (this.typing) this.state.inBackground('Rendering', this.update());
    const remaining = this.busySince + LONGEST_WAIT_MS - performance.now();
    if (this.unfinished > 0 && remaining > 0)
      await Promise.race([this.whenIdle(), delay(remaining, undefined, { ref: false })]);
  }

  /** No program is run on a keystroke. */
  updateAfterTyping(): void {
    clearTimeout(this.typing);
    this.typing = setTimeout(() => {
      this.state.inBackground('Rendering', this.update());
    }, AFTER_TYPING_MS);
  }

  private rest(): void {
    this.progress?.end();
    this.onceIdle?.();
    for (const resolve of this.waiting.splice(0)) resolve();
    [this.progress, this.onceIdle, this.runs] = [undefined, undefined, { done: 0, total: 0 }];
  }

  private get isAllowed(): boolean {
    const { trusted, settings, awaitsSettings } = this.state;
    return trusted && !awaitsSettings && settings.render;
  }

  private async nextJobs(retried: readonly RenderFailure['cause'][]): Promise<RenderJob[]> {
    const deployed = this.state.isIndexing ? this.followed : (await this.state.analysis()).inputsOfDeployments();
    if (deployed !== this.followed) await this.index.followNames();
    this.followed = deployed;
    return paced(this.jobsDue(retried));
  }

  private *jobsDue(retried: readonly RenderFailure['cause'][]): Task<RenderJob[]> {
    const analysis = yield* this.state.engine.analysis();
    const { reviewed } = this.state;
    // Until all kustomizations are known, a base would be taken for a root.
    return this.isAllowed && !this.state.isIndexing
      ? yield* analysis.rendersDue(this.state.renderedPaths(analysis), {
          retried,
          shown: (reviewed ?? this.state.tracesAll) ? analysis.paths() : this.state.shownPaths(analysis),
          open: [...[...this.state.open.keys()].reverse(), ...(reviewed ?? [])],
          running: this.queue.running,
        })
      : [];
  }

  private forgetIfForbidden(): void {
    if (!this.isAllowed && this.state.engine.forgetRenders()) this.onRendered(true);
  }
}
