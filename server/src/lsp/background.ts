import { getToday } from '../host/today';
import type { RenderFailure } from '../render/job';
import { BackgroundBaseline } from './background-baseline';
import { BackgroundIndex } from './background-index';
import { BackgroundRender } from './background-render';
import { FetchOffer } from './fetch-offer';
import { Publisher } from './publisher';
import type { State } from './state';

/** The server's background work: indexing leads to rendering, and rendering to diagnostics and baselines. */
export class Background {
  readonly publisher: Publisher;
  readonly index: BackgroundIndex;
  readonly renderScheduler: BackgroundRender;
  /** The hints compare with `lastCommit`, and the page of changes compares with `branchPoint`. */
  readonly baselines: readonly [lastCommit: BackgroundBaseline, branchPoint: BackgroundBaseline];
  private readonly fetchOffer = new FetchOffer(this);

  constructor(readonly state: State) {
    this.publisher = new Publisher(state);
    this.index = new BackgroundIndex(state, this.reload.bind(this));
    this.renderScheduler = new BackgroundRender(state, this.publisher);
    this.baselines = [
      new BackgroundBaseline(state, this.index, this.renderScheduler, 'HEAD'),
      new BackgroundBaseline(state, this.index, this.renderScheduler, undefined),
    ];
  }

  /** Brings renders, baselines and diagnostics up to date. Renders that failed for one of `causesToRetry` run again. */
  refresh(causesToRetry?: readonly RenderFailure['cause'][]): void {
    this.state.engine.apply({ today: getToday() });
    this.renderScheduler.startUpdate(causesToRetry);
    for (const baseline of this.baselines) void baseline.update();
    this.publisher.schedule();
    this.state.runInBackground('Offering to fetch', this.fetchOffer.makeIfDue());
  }

  /** Refreshes after the files on disk or the settings have changed, which outdates the baselines too. */
  reload(causesToRetry?: readonly RenderFailure['cause'][]): void {
    for (const baseline of this.baselines) baseline.isOutdated = true;
    this.refresh(causesToRetry);
  }
}
