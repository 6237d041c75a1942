/** Undefined where the disk refuses: a file is gone, unreadable or behind a loop of links, or a folder is read-only. */
export function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
