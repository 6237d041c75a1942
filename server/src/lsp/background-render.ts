import { isInside } from '../base/paths';
import type { Task } from '../base/task';
import { paced } from '../host/pace';
import { RenderQueue } from '../host/render-queue';
import type { RenderFailure } from '../render/job';
import type { State } from './state';

/** Keeps the renders of the shown files up to date. */
export class BackgroundRender {
  private readonly queue: RenderQueue;

  /** `onRendered` is told whether more results are on their way. */
  constructor(
    private readonly state: State,
    private readonly onRendered: (isLast: boolean) => void,
  ) {
    this.queue = new RenderQueue(state.engine, {
      timeoutSeconds: () => state.settings.timeoutSeconds,
      userFolderOf: ({ folder }) => state.roots.find((root) => isInside(folder, root)) ?? folder,
      onRendered: () => {
        onRendered(this.queue.isIdle);
      },
      onFailure: (where, error) => {
        state.logFailure(where, error);
      },
    });
  }

  /** Starts what is due, and cancels a run that is outdated or no longer wanted. Failures with a `retried` cause are due too. */
  async update(retried: readonly RenderFailure['cause'][] = []): Promise<void> {
    await paced(this.plan(retried));
    await this.queue.whenIdle();
  }

  private *plan(retried: readonly RenderFailure['cause'][]): Task {
    const analysis = yield* this.state.engine.analysis();
    const { trusted, settings, awaitsSettings, isIndexing } = this.state;
    const isAllowed = trusted && !awaitsSettings && settings.render;
    const shown = isAllowed ? this.state.shownPaths(analysis) : [];
    // Until all kustomizations are known, a base would be taken for a root.
    this.queue.replace(isAllowed && !isIndexing ? analysis.rendersDue(shown, retried) : []);

    const dropped = analysis.rendersToForget(isAllowed ? shown : undefined);
    this.state.engine.apply({ renders: dropped.map((id) => [id, undefined]) });
    if (dropped.length > 0) this.onRendered(true);
  }
}
