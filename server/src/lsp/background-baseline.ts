import { watch, type FSWatcher } from 'node:fs';
import type { Analysis } from '../analysis/analysis';
import type { RenderScope } from '../analysis/results';
import { isDeepEqual } from '../base/collections';
import { isInside } from '../base/paths';
import { ifPossible } from '../host/files/disk';
import { GitError } from '../host/git/git';
import { mergeBaseOf, type MergeBase } from '../host/git/merge-base';
import { PastDisk } from '../host/git/past-disk';
import { foldersOfBranch, gitFolderOf } from '../host/git/repositories';
import { changesSince } from '../host/git/tree-changes';
import type { WorkspaceHost } from '../host/workspace-host';
import type { BackgroundIndex } from './background-index';
import type { BackgroundRender } from './background-render';
import type { State } from './state';

/** A commit or a rebase writes many files in git's folder. */
const GATHER_MS = 200;

export interface Past extends Pick<PastDisk, 'changed' | 'unreadable'> {
  readonly analysis: Analysis;
  readonly bases: readonly MergeBase[];
}

/** Not for a file that is in no checkout, or that git ignores. */
export function hasPast({ analysis, bases, changed }: Past, path: string): boolean {
  return bases.some(({ root }) => isInside(path, root)) && (changed.has(path) || analysis.fileAt(path) !== undefined);
}

/** Keeps the workspace as it was at a commit, from the first time that it is asked for. No keystroke concerns it. */
export class BackgroundBaseline {
  /** The last that was complete. It stays while the next is made. */
  past: Past | undefined;
  /** Why there is none, as a sentence. */
  obstacle: string | undefined;
  /** Whether the files on disk or the settings have changed, so that the next update must fork again. */
  isOutdated = true;
  private baseline: { readonly host: WorkspaceHost; readonly disk: PastDisk } | undefined;
  private isWanted = false;
  private queue: Promise<void> = Promise.resolve();
  private isQueued = false;
  private unfinished = 0;
  private readonly watchers = new Map<string, FSWatcher | undefined>();
  private gathering: NodeJS.Timeout | undefined;

  /** Whether it is for the page of changes, which needs the whole workspace, and not for the hints. */
  private readonly isReviewed: boolean;

  /** With no revision, it is the merge base with the default branch, until the user chooses another. */
  constructor(
    private readonly state: State,
    private readonly index: BackgroundIndex,
    private readonly renderer: BackgroundRender,
    private revision: string | undefined,
  ) {
    this.isReviewed = revision === undefined;
  }

  /** Starts keeping the baseline, unless it is already kept for this revision. */
  compareWith(revision: string | undefined): void {
    if (this.isWanted && revision === this.revision) return;
    [this.isWanted, this.revision] = [true, revision];
    void this.update();
  }

  get isBusy(): boolean {
    return this.unfinished > 0;
  }

  analysisFor(path: string): Analysis | undefined {
    this.compareWith(this.revision);
    return this.past && hasPast(this.past, path) ? this.past.analysis : undefined;
  }

  update(): Promise<void> {
    if (!this.isWanted || this.isQueued) return this.queue;
    this.isQueued = true;
    this.unfinished++;
    return (this.queue = this.queue.then(async () => {
      const { past } = this;
      try {
        // The live engine's runs come first, and most are the baseline's too.
        await this.index.whenIdle();
        await this.renderer.whenIdle();
        this.isQueued = false;
        [this.past, this.obstacle] = [await this.currentPast(), undefined];
      } catch (error) {
        if (!(error instanceof GitError)) this.state.logFailure('Reading an earlier commit', error);
        [this.past, this.obstacle, this.isQueued, this.isOutdated] = [undefined, (error as Error).message, false, true];
      }
      this.unfinished--;
      if (this.past?.analysis !== past?.analysis || this.isReviewed) this.state.refreshViews();
    }));
  }

  private async currentPast(): Promise<Past> {
    const { state } = this;
    const bases = await this.bases();
    if (!this.baseline || this.isOutdated || !isDeepEqual(bases, this.past?.bases)) {
      this.isOutdated = false;
      const changes = await Promise.all(bases.map(({ root, commit }) => changesSince(root, commit)));
      const earlier = this.baseline;
      const disk = await PastDisk.before(changes.flat());
      const host = await state.host
        .forkBaseline(disk, (analysis) => this.getRenderScope(analysis))
        .catch((error: unknown) => {
          disk.dispose();
          throw error;
        });
      this.baseline = { host, disk };
      earlier?.disk.dispose();
    }
    const { host, disk } = this.baseline;
    await host.render();
    return { analysis: await host.analysis(), bases, changed: disk.changed, unreadable: disk.unreadable };
  }

  private getRenderScope(analysis: Analysis): RenderScope | undefined {
    const isNeeded = this.state.mayRender && (this.isReviewed || this.state.open.size > 0);
    return isNeeded ? { traced: this.isReviewed ? analysis.paths() : [], open: [] } : undefined;
  }

  /** One checkout that git cannot answer for spares the others. */
  private async bases(): Promise<MergeBase[]> {
    if (!this.state.trusted) throw new GitError('Git is not run in an untrusted workspace.');
    const checkouts = this.state.listCheckouts();
    const answers = await Promise.allSettled(checkouts.map((root) => mergeBaseOf(root, this.revision)));
    const bases = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    this.watch([
      ...checkouts.map(gitFolderOf),
      ...bases.flatMap(({ root, revision }) => foldersOfBranch(root, revision)),
    ]);
    if (bases.length > 0) return bases;
    throw answers[0]?.status === 'rejected'
      ? answers[0].reason
      : new GitError('This workspace is in no git repository.');
  }

  /** A commit or a push changes no file of the workspace, and git's folders may be outside it. */
  private watch(folders: readonly string[]): void {
    for (const [folder, watcher] of this.watchers) {
      if (folders.includes(folder)) continue;
      watcher?.close();
      this.watchers.delete(folder);
    }
    const onEvent = (): void => {
      clearTimeout(this.gathering);
      this.gathering = setTimeout(() => void this.update(), GATHER_MS);
    };
    const startWatching = (folder: string): FSWatcher | undefined =>
      ifPossible(() => watch(folder, { persistent: false }, onEvent).on('error', onEvent));
    for (const folder of folders) this.watchers.set(folder, this.watchers.get(folder) ?? startWatching(folder));
  }
}
