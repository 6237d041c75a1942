import { setTimeout as delay } from 'node:timers/promises';
import type { Range } from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import { isDeepEqual } from '../base/collections';
import type { RenderFailure } from '../render/job';
import { WorkProgress } from './progress';
import type { Publisher } from './publisher';
import type { State } from './state';

/** The pause in typing after which an unsaved file is rendered. */
const AFTER_TYPING_MS = 150;
const LONGEST_WAIT_MS = 3000;

/** Starts the server's renders after edits and settings changes, and reports their progress. */
export class BackgroundRender {
  /** Whether to tell the client once no update is left, because the last job may change no diagnostics. */
  notifiesWhenIdle = false;
  private readonly idleCallbacks: (() => void)[] = [];
  private typingTimer: NodeJS.Timeout | undefined;
  private progress: WorkProgress | undefined;
  private pendingUpdates = 0;
  private busySince = 0;
  private counts = { done: 0, total: 0 };

  constructor(
    private readonly state: State,
    private readonly publisher: Publisher,
  ) {
    state.host.events.on('started', (_, position, total) => {
      this.counts = { done: position - 1, total };
      if (total > 1) this.progress ??= new WorkProgress(state, 'Rendering');
      this.progress?.report(position - 1, total, `Rendering ${position} of ${total}`);
    });
    state.host.events.on('loaded', () => {
      const isWaitingForMore = this.counts.done + 1 < this.counts.total;
      if (isWaitingForMore) publisher.scheduleThrottled();
      else publisher.schedule();
    });
  }

  whenIdle(): Promise<void> {
    return this.pendingUpdates > 0 ? new Promise((resolve) => this.idleCallbacks.push(resolve)) : Promise.resolve();
  }

  /** How many jobs are done, or undefined if there are none to wait for. */
  get status(): { done: number; total: number } | undefined {
    return this.pendingUpdates > 0 ? this.counts : undefined;
  }

  /** Starts the jobs that are due, and cancels outdated ones. Jobs that failed for one of `causesToRetry` run again. */
  startUpdate(causesToRetry?: readonly RenderFailure['cause'][]): void {
    this.state.runInBackground('Rendering', this.update(causesToRetry));
  }

  /** Waits for every planned render. `update` alone may return early: before the settings arrive, or if superseded. */
  async untilAllRendered(causesToRetry?: readonly RenderFailure['cause'][]): Promise<void> {
    await Promise.allSettled([this.state.settingsReceived]);
    await this.update(causesToRetry);
    await this.whenIdle();
  }

  /** Returns the analysis once every target is rendered, because any render may reveal an environment. */
  async renderEverything(): Promise<Analysis> {
    this.state.widenScope('rendered');
    await this.untilAllRendered();
    return this.state.host.analysis();
  }

  /** Waits until rendering is done or has taken a few seconds, so that no request hangs on a large plan. */
  async waitBrieflyForRenders(): Promise<void> {
    if (this.typingTimer) this.startUpdate();
    const remaining = this.busySince + LONGEST_WAIT_MS - performance.now();
    if (this.pendingUpdates > 0 && remaining > 0)
      await Promise.race([this.whenIdle(), delay(remaining, undefined, { ref: false })]);
  }

  /** Moves the renders that depend on a range of an open file to the front of the queue. */
  prioritize(path: string, range: Range): void {
    const { open, visible } = this.state;
    if (!open.has(path) || isDeepEqual(visible.get(path)?.range, range)) return;
    visible.set(path, { file: path, range });
    if (this.pendingUpdates > 0 && !this.typingTimer) this.startUpdate();
  }

  /** Updates after the next pause in typing, so that no program starts on a keystroke. */
  updateAfterTyping(): void {
    this.state.host.pauseRendering();
    clearTimeout(this.typingTimer);
    this.typingTimer = setTimeout(this.startUpdate.bind(this), AFTER_TYPING_MS);
  }

  private async update(causesToRetry?: readonly RenderFailure['cause'][]): Promise<void> {
    clearTimeout(this.typingTimer);
    this.typingTimer = undefined;
    if (this.pendingUpdates++ === 0) this.busySince = performance.now();
    try {
      await this.state.host.render(causesToRetry);
      if (!this.state.mayRender && this.state.engine.forgetRenders()) this.publisher.schedule();
    } finally {
      if (--this.pendingUpdates === 0) this.becomeIdle();
    }
  }

  private becomeIdle(): void {
    const { total } = this.counts;
    this.progress?.report(total, total, `Rendered ${total} of ${total}`);
    this.progress?.end();
    if (this.notifiesWhenIdle) this.state.notifyChanged();
    for (const resolve of this.idleCallbacks.splice(0)) resolve();
    [this.progress, this.notifiesWhenIdle, this.counts] = [undefined, false, { done: 0, total: 0 }];
  }
}
