// The workspace as it was at a commit. It starts as a fork of the live one, so only what differs is read and rendered.
import type { Analysis } from '../analysis/analysis';
import type { Engine } from '../analysis/engine';
import type { Task } from '../base/task';
import type { RenderJob, RenderResult } from '../render/job';
import type { PastDisk } from './git/past-disk';
import type { Indexer } from './indexing/indexer';
import { paced } from './pace';
import { RenderQueue, type RenderListener } from './rendering/render-queue';

export class Baseline {
  private constructor(
    private readonly live: Engine,
    readonly engine: Engine,
    readonly indexer: Indexer,
    readonly disk: PastDisk,
  ) {}

  /** It must not overlap a task of the live indexer. */
  static *of(live: Engine, liveIndexer: Indexer, disk: PastDisk): Task<Baseline> {
    const engine = yield* live.forkForPast();
    const indexer = liveIndexer.fork(engine, disk);
    yield* indexer.update(new Map([...disk.changed].map((path) => [path, 'replaced'])));
    // An unsaved kustomization may have named other files than the saved one.
    yield* indexer.followNames();
    return new Baseline(live, engine, indexer, disk);
  }

  analysis(): Promise<Analysis> {
    return paced(this.engine.analysis());
  }

  /** Makes the runs that are due, except those that the live engine has made already. */
  async render(
    due: (analysis: Analysis) => Task<RenderJob[]>,
    listener: Omit<RenderListener, 'furtherJobs'>,
  ): Promise<void> {
    let followed = (await this.analysis()).inputsOfDeployments();
    const furtherJobs = async (): Promise<RenderJob[]> => {
      for (;;) {
        const deployed = (await this.analysis()).inputsOfDeployments();
        if (deployed !== followed) await paced(this.indexer.followNames());
        followed = deployed;
        const jobs = await paced(due(await this.analysis()));
        const known = jobs.flatMap((job): RenderResult[] => {
          const outcome = this.live.outcomeOf(job);
          return outcome ? [{ job, outcome }] : [];
        });
        if (known.length === 0) return jobs;
        await paced(this.engine.load({ renders: known.map((result) => [result.job.id, result]) }));
      }
    };
    const queue = new RenderQueue(this.engine, { ...listener, furtherJobs }, this.disk);
    queue.replace(await furtherJobs());
    await queue.whenIdle();
  }
}
