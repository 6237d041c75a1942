import { getFolder } from '../base/paths';
import { REAL_DISK, resolveArgument } from '../host/files/disk';
import { GitError } from '../host/git/git';
import { findMergeBase, type MergeBase } from '../host/git/merge-base';
import { findCheckoutRoot } from '../host/git/repositories';
import { listTreeChanges, type TreeChanges } from '../host/git/tree-changes';

/** The merge base of each checkout that a command covers, and the files that have changed since then. */
export interface GitHistory {
  readonly bases: readonly MergeBase[];
  readonly changes: readonly TreeChanges[];
}

export async function readGitHistory(paths: readonly string[], revision: string | undefined): Promise<GitHistory> {
  const roots = paths.map((argument) => {
    const path = resolveArgument(argument);
    const root = findCheckoutRoot(REAL_DISK.stat(path)?.isDirectory() ? path : getFolder(path));
    if (root === undefined)
      throw new GitError(`${path} is not in a Git repository, so there is nothing to compare it with.`);
    return root;
  });
  const bases = await Promise.all([...new Set(roots)].map((root) => findMergeBase(root, revision)));
  const changes = await Promise.all(bases.map(({ root, commit }) => listTreeChanges(root, commit)));
  return { bases, changes: changes.flat() };
}

export function listChangedPaths({ changes }: GitHistory): string[] {
  return changes.flatMap(({ root, edited, added }) =>
    [...edited.map(({ path }) => path), ...added].map((path) => `${root}/${path}`),
  );
}
