import type { Analysis } from '../analysis/analysis';
import type { RenderScope } from '../analysis/results';
import { isDeepEqual } from '../base/collections';
import { isInside } from '../base/paths';
import { CommitDisk } from '../host/git/commit-disk';
import { GitError } from '../host/git/git';
import { findMergeBase, type MergeBase } from '../host/git/merge-base';
import { findGitFolder, listBranchFolders } from '../host/git/repositories';
import { listTreeChanges } from '../host/git/tree-changes';
import type { WorkspaceHost } from '../host/workspace-host';
import type { BackgroundIndex } from './background-index';
import type { BackgroundRender } from './background-render';
import { GitWatcher } from './git-watcher';
import type { State } from './state';

export interface CommitBaseline extends Pick<CommitDisk, 'changed' | 'unreadable'> {
  readonly analysis: Analysis;
  readonly bases: readonly MergeBase[];
}

/** Whether a file can be compared with the commit. A file that is in no checkout, or that git ignores, cannot. */
export function isComparable({ analysis, bases, changed }: CommitBaseline, path: string): boolean {
  return bases.some(({ root }) => isInside(path, root)) && (changed.has(path) || analysis.fileAt(path) !== undefined);
}

/** Keeps the workspace as it was at a commit, from the first time that it is needed. Typing never updates it. */
export class BackgroundBaseline {
  /** The last complete baseline, which stays available while the next is built. */
  latest: CommitBaseline | undefined;
  /** A sentence that says why there is no baseline. */
  failure: string | undefined;
  /** Whether the files on disk or the settings have changed, so that the next update must fork again. */
  isOutdated = true;
  private fork: { readonly host: WorkspaceHost; readonly disk: CommitDisk } | undefined;
  private isInUse = false;
  private queue: Promise<void> = Promise.resolve();
  private isQueued = false;
  private pendingUpdates = 0;
  private readonly gitWatcher = new GitWatcher(() => void this.update());
  /** Whether this baseline serves the page of changes, which needs every finding traced, rather than the hints. */
  private readonly isForChangesPage: boolean;

  /** Without a revision, the baseline is the merge base with the default branch, until the user chooses another. */
  constructor(
    private readonly state: State,
    private readonly index: BackgroundIndex,
    private readonly renderScheduler: BackgroundRender,
    private revision: string | undefined,
  ) {
    this.isForChangesPage = revision === undefined;
  }

  /** Starts keeping the baseline, unless it is already kept for this revision. */
  compareWith(revision: string | undefined): void {
    if (this.isInUse && revision === this.revision) return;
    [this.isInUse, this.revision] = [true, revision];
    void this.update();
  }

  get isBusy(): boolean {
    return this.pendingUpdates > 0;
  }

  getAnalysis(path: string): Analysis | undefined {
    this.compareWith(this.revision);
    return this.latest && isComparable(this.latest, path) ? this.latest.analysis : undefined;
  }

  update(): Promise<void> {
    if (!this.isInUse || this.isQueued) return this.queue;
    this.isQueued = true;
    this.pendingUpdates++;
    return (this.queue = this.queue.then(async () => {
      const previous = this.latest;
      try {
        // The live renders come first, because the baseline can reuse most of their results.
        await this.index.whenIdle();
        await this.renderScheduler.whenIdle();
        this.isQueued = false;
        [this.latest, this.failure] = [await this.buildBaseline(), undefined];
      } catch (error) {
        if (!(error instanceof GitError)) this.state.logFailure('Reading an earlier commit', error);
        [this.latest, this.failure] = [undefined, (error as Error).message];
        [this.isQueued, this.isOutdated] = [false, true];
      }
      this.pendingUpdates--;
      if (this.latest?.analysis !== previous?.analysis || this.isForChangesPage) this.state.refreshViews();
    }));
  }

  private async buildBaseline(): Promise<CommitBaseline> {
    const { state } = this;
    const bases = await this.findMergeBases();
    if (!this.fork || this.isOutdated || !isDeepEqual(bases, this.latest?.bases)) {
      this.isOutdated = false;
      const changes = await Promise.all(bases.map(({ root, commit }) => listTreeChanges(root, commit)));
      const previous = this.fork;
      const disk = await CommitDisk.create(changes.flat());
      const host = await state.host
        .forkBaseline(disk, (analysis) => this.getRenderScope(analysis))
        .catch((error: unknown) => {
          disk.dispose();
          throw error;
        });
      this.fork = { host, disk };
      previous?.disk.dispose();
    }
    const { host, disk } = this.fork;
    await host.render();
    return { analysis: await host.analysis(), bases, changed: disk.changed, unreadable: disk.unreadable };
  }

  private getRenderScope(analysis: Analysis): RenderScope | undefined {
    const isNeeded = this.state.mayRender && (this.isForChangesPage || this.state.open.size > 0);
    return isNeeded ? { traced: this.isForChangesPage ? analysis.paths() : [], open: [] } : undefined;
  }

  /** Returns the merge base of each checkout for which git can find one. Throws if there is none at all. */
  private async findMergeBases(): Promise<MergeBase[]> {
    if (!this.state.trusted) throw new GitError('Git is not run in an untrusted workspace.');
    const checkouts = this.state.listCheckouts();
    const answers = await Promise.allSettled(checkouts.map((root) => findMergeBase(root, this.revision)));
    const bases = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    this.gitWatcher.watch([
      ...checkouts.map(findGitFolder),
      ...bases.flatMap(({ root, revision }) => listBranchFolders(root, revision)),
    ]);
    if (bases.length > 0) return bases;
    throw answers[0]?.status === 'rejected'
      ? answers[0].reason
      : new GitError('This workspace is not in a Git repository.');
  }
}
