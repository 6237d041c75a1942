import { setTimeout as delay } from 'node:timers/promises';
import type { Range } from 'vscode-languageserver';
import { isDeepEqual } from '../base/collections';
import type { RenderFailure } from '../render/job';
import { Progress } from './progress';
import type { Publisher } from './publisher';
import type { State } from './state';

/** The pause in typing after which an unsaved file is rendered. */
const AFTER_TYPING_MS = 150;
const LONGEST_WAIT_MS = 3000;

/** Keeps the renders of the whole plan up to date while any file is shown. Those of the open files come first. */
export class BackgroundRender {
  /** Whether to tell the client once no update is left, because the last job may change no diagnostics. */
  notifiesWhenIdle = false;
  private readonly waiting: (() => void)[] = [];
  private typing: NodeJS.Timeout | undefined;
  private progress: Progress | undefined;
  private unfinished = 0;
  private busySince = 0;
  private runs = { done: 0, total: 0 };

  constructor(
    private readonly state: State,
    private readonly publisher: Publisher,
  ) {
    state.host.events.on('started', (_, position, total) => {
      this.runs = { done: position - 1, total };
      if (total > 1) this.progress ??= new Progress(state, 'Rendering');
      this.progress?.report(position, total, `Rendering ${position} of ${total}`);
    });
    state.host.events.on('loaded', () => {
      const isWaitingForMore = this.runs.done + 1 < this.runs.total;
      if (isWaitingForMore) publisher.scheduleAtLeisure();
      else publisher.schedule();
    });
  }

  whenIdle(): Promise<void> {
    return this.unfinished > 0 ? new Promise((resolve) => this.waiting.push(resolve)) : Promise.resolve();
  }

  /** How far the runs have come. Undefined when there are none to wait for. */
  get status(): { done: number; total: number } | undefined {
    return this.unfinished > 0 ? this.runs : undefined;
  }

  /** Starts what is due, and cancels a run that is outdated or no longer wanted. Failures with a `retried` cause are due too. */
  startUpdate(retried?: readonly RenderFailure['cause'][]): void {
    this.state.inBackground('Rendering', this.update(retried));
  }

  /** For an answer that needs every run. An update makes none before the settings have come, nor if a later one overtakes it. */
  async untilAllRendered(retried?: readonly RenderFailure['cause'][]): Promise<void> {
    await Promise.allSettled([this.state.configured]);
    await this.update(retried);
    await this.whenIdle();
  }

  /**
   * For the lightbulb and for fixes on save, which must not hang behind a large plan. Once the renders have kept the
   * server busy for a few seconds, this no longer waits, and the analysis withholds the fixes that need the whole plan.
   */
  async waitBrieflyForRenders(): Promise<void> {
    if (this.typing) this.startUpdate();
    const remaining = this.busySince + LONGEST_WAIT_MS - performance.now();
    if (this.unfinished > 0 && remaining > 0)
      await Promise.race([this.whenIdle(), delay(remaining, undefined, { ref: false })]);
  }

  /** Moves the renders that a range of an open file feeds to the front of the queue. */
  prioritize(path: string, range: Range): void {
    const { open, visible } = this.state;
    if (!open.has(path) || isDeepEqual(visible.get(path)?.range, range)) return;
    visible.set(path, { file: path, range });
    if (this.unfinished > 0 && !this.typing) this.startUpdate();
  }

  /** No program is run on a keystroke. */
  updateAfterTyping(): void {
    this.state.host.pauseRendering();
    clearTimeout(this.typing);
    this.typing = setTimeout(this.startUpdate.bind(this), AFTER_TYPING_MS);
  }

  private async update(retried?: readonly RenderFailure['cause'][]): Promise<void> {
    clearTimeout(this.typing);
    this.typing = undefined;
    if (this.unfinished++ === 0) this.busySince = performance.now();
    try {
      await this.state.host.render(retried);
      if (!this.state.mayRender && this.state.engine.forgetRenders()) this.publisher.schedule();
    } finally {
      if (--this.unfinished === 0) this.rest();
    }
  }

  private rest(): void {
    this.progress?.end();
    if (this.notifiesWhenIdle) this.state.notifyChanged();
    for (const resolve of this.waiting.splice(0)) resolve();
    [this.progress, this.notifiesWhenIdle, this.runs] = [undefined, false, { done: 0, total: 0 }];
  }
}
