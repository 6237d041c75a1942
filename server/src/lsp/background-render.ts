import type { RenderJob } from '../analysis/workspace/renders';
import { paced } from '../host/pace';
import { render } from '../host/render';
import type { Renderable } from '../render/layout';
import type { State } from './state';

/** Renders the targets that hold a shown file, one at a time. */
export class BackgroundRender {
  private running: { job: RenderJob; abort: AbortController } | undefined;
  private loop: Promise<void> | undefined;

  constructor(
    private readonly state: State,
    private readonly onRendered: () => void,
  ) {}

  /** Starts what is due, and cancels a run that is outdated or no longer wanted. */
  update(): Promise<void> {
    const { renders } = this.state.engine.workspace;
    if (!this.isAllowed()) renders.clear();
    const job = this.running?.job;
    if (job && !(renders.isCurrent(job) && this.due().some(({ id }) => id === job.renderable.id)))
      this.running?.abort.abort();
    return (this.loop ??= this.renderDue().finally(() => (this.loop = undefined)));
  }

  private isAllowed(): boolean {
    return this.state.trusted && this.state.settings.render;
  }

  private due(): Renderable[] {
    // Until all kustomizations are known, a base would be taken for a root.
    if (!this.isAllowed() || this.state.isIndexing) return [];
    return this.state.engine.workspace.renders.dueFor(this.state.shownPaths());
  }

  private async renderDue(): Promise<void> {
    const { workspace } = this.state.engine;
    for (;;) {
      await paced(workspace.catchUp());
      const [next] = this.due();
      if (!next) return;
      const run = (this.running = { job: workspace.renders.begin(next), abort: new AbortController() });
      const outcome = await render(run.job, this.state.settings.timeoutSeconds, run.abort.signal);
      this.running = undefined;
      if (run.abort.signal.aborted) continue;
      await paced(workspace.renders.complete(run.job, outcome));
      if (!this.isAllowed()) workspace.renders.clear();
      this.onRendered();
    }
  }
}
