import { watch, type FSWatcher } from 'node:fs';
import { tryOrUndefined } from '../host/files/disk';

/** A commit or a rebase writes many files in git's folder, so their events are collected for this long. */
const DEBOUNCE_MS = 200;

/** Watches git's own folders, because a commit, a push or a new tag changes no file in the workspace. */
export class GitWatcher {
  private readonly watchers = new Map<string, FSWatcher | undefined>();
  private debounceTimer: NodeJS.Timeout | undefined;

  constructor(private readonly onChange: () => void) {}

  /** Watches these folders, and no others. */
  watch(folders: readonly string[]): void {
    for (const [folder, watcher] of this.watchers) {
      if (folders.includes(folder)) continue;
      watcher?.close();
      this.watchers.delete(folder);
    }
    const onEvent = (): void => {
      clearTimeout(this.debounceTimer);
      this.debounceTimer = setTimeout(this.onChange, DEBOUNCE_MS);
    };
    const startWatching = (folder: string): FSWatcher | undefined =>
      tryOrUndefined(() => watch(folder, { persistent: false }, onEvent).on('error', onEvent));
    for (const folder of folders) this.watchers.set(folder, this.watchers.get(folder) ?? startWatching(folder));
  }
}
