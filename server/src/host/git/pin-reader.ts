// Keeps an engine supplied with what git says about pinned revisions, and with the files that the plan needs from them.
import type { Engine } from '../../analysis/engine';
import { groupBy, isDeepEqual } from '../../base/collections';
import { NO_REVISIONS, toQueryKey, type RevisionQuery, type Revisions } from '../../deploy/revisions';
import { REAL_DISK, type Disk } from '../files/disk';
import type { Indexer } from '../indexing/indexer';
import { runInSlices } from '../pace';
import { GitObjects } from './objects';
import { PinnedDisk } from './pinned-disk';
import { resolveRevisions } from './resolve-revisions';

export class PinReader {
  readonly disk: PinnedDisk;
  /** Set when a tag may have changed or a commit may have arrived, so that the next `update` asks git again. */
  isOutdated = false;
  /** What the engine was last given. */
  revisions = NO_REVISIONS;
  /** What the plan last asked. */
  queries: readonly RevisionQuery[] = [];
  private isUpdating = false;

  constructor(
    private readonly isTrusted: () => boolean,
    base: Disk = REAL_DISK,
    objects = new GitObjects(),
  ) {
    this.disk = new PinnedDisk(base, objects);
  }

  /** Returns a reader for a baseline, which has another disk and starts with what this reader has read. */
  fork(base: Disk): PinReader {
    const fork = new PinReader(this.isTrusted, base, this.disk.objects);
    fork.revisions = this.revisions;
    for (const [folder, reason] of this.revisions.unreadable) fork.disk.unreadable.set(folder, reason);
    return fork;
  }

  /** Whether the plan that asks these queries may still lack an answer or a file. */
  isBehind(queries: readonly RevisionQuery[]): boolean {
    const { answers } = this.revisions;
    return this.isUpdating || this.disk.hasWanted || queries.some((query) => !answers.has(toQueryKey(query)));
  }

  /** Reads until the plan needs nothing more. Returns whether anything changed. No task of the indexer may overlap. */
  async update(engine: Engine, indexer: Indexer): Promise<boolean> {
    this.isUpdating = true;
    try {
      let isChanged = false;
      while (await this.readOnce(engine, indexer)) isChanged = true;
      return isChanged;
    } finally {
      this.isUpdating = false;
    }
  }

  private async readOnce(engine: Engine, indexer: Indexer): Promise<boolean> {
    const queries = (await runInSlices(engine.analysis())).listRevisionQueries();
    const { revisions: last, isOutdated } = this;
    [this.queries, this.isOutdated] = [queries, false];
    if (queries.length === 0 && last.answers.size === 0 && !this.disk.hasWanted) return false;
    const answers = new Map(isOutdated ? [] : last.answers);
    const retried = isOutdated ? [...this.disk.unreadable.keys()] : [];
    if (isOutdated) this.disk.unreadable.clear();
    const unanswered = queries.filter((query) => !answers.has(toQueryKey(query)));
    for (const [root, inCheckout] of groupBy(unanswered, (query) => query.root)) {
      const found = await resolveRevisions(root, inCheckout, this.isTrusted());
      for (const [index, query] of inCheckout.entries())
        answers.set(toQueryKey(query), found[index] ?? { type: 'absent' });
    }
    const folders = [...retried, ...(await this.disk.readWanted())];
    const revisions = { answers, unreadable: new Map(this.disk.unreadable) };
    const listEntries = (value: Revisions): unknown => [[...value.answers], [...value.unreadable]];
    if (!isDeepEqual(listEntries(revisions), listEntries(last)))
      engine.apply({ revisions: (this.revisions = revisions) });
    else if (folders.length === 0) return false;
    await runInSlices(indexer.rereadFolders(folders));
    return true;
  }
}
