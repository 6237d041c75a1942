// Git's own files are read, since no program may be run in an untrusted workspace.
import { findAncestor, folderOf, resolveFrom } from '../../base/paths';
import type { Repository } from '../../deploy/sources';
import { ifPossible, REAL_DISK } from '../files/disk';

/** The git checkouts that some folders are in, each with the URLs of its remotes. */
export function repositoriesAround(folders: readonly string[]): Repository[] {
  const roots = folders.flatMap((folder) => checkoutAround(folder) ?? []);
  return [...new Set(roots)].map((root) => ({ root, urls: remoteUrlsOf(root) }));
}

export function checkoutAround(folder: string): string | undefined {
  return findAncestor(folder, (one) => REAL_DISK.stat(`${one}/.git`) !== undefined);
}

/** In a worktree or a submodule, .git is a file that says where the folder is. */
export function gitFolderOf(root: string): string {
  return resolveFrom(root, /^gitdir: *(.*\S)/.exec(read(`${root}/.git`))?.[1] ?? '.git');
}

/** The folders in which git may write a branch, which is a local one or one such as origin/main. */
export function foldersOfBranch(root: string, name: string): string[] {
  return ['refs/heads', 'refs/remotes'].map((refs) => folderOf(`${sharedGitFolderOf(root)}/${refs}/${name}`));
}

/** All the worktrees of a repository have one config, and one set of branches. */
function sharedGitFolderOf(root: string): string {
  const own = gitFolderOf(root);
  return resolveFrom(own, read(`${own}/commondir`).trim());
}

function read(path: string): string {
  return ifPossible(() => REAL_DISK.readText(path)) ?? '';
}

function remoteUrlsOf(root: string): string[] {
  const config = read(`${sharedGitFolderOf(root)}/config`);
  return config
    .split(/^\s*(?=\[)/m)
    .filter((section) => /^\[remote\b/i.test(section))
    .flatMap((section) =>
      [...section.matchAll(/^\s*(?:push)?url\s*=\s*"?([^"\r\n]*[^"\s])/gim)].map(([, url = '']) => url),
    );
}
