// Reads git's own files instead of running git, since no program may be run in an untrusted workspace.
import { findAncestor, getFolder, resolveFrom } from '../../base/paths';
import type { Repository } from '../../deploy/sources';
import { REAL_DISK, tryOrUndefined } from '../files/disk';

/** Returns the git checkouts that contain these folders, each with the URLs of its remotes. */
export function listRepositories(folders: readonly string[]): Repository[] {
  const roots = folders.flatMap((folder) => findCheckoutRoot(folder) ?? []);
  return [...new Set(roots)].map((root) => ({ root, urls: readRemoteUrls(root) }));
}

export function findCheckoutRoot(folder: string): string | undefined {
  return findAncestor(folder, (ancestor) => REAL_DISK.stat(`${ancestor}/.git`) !== undefined);
}

/** Returns the .git folder. In a worktree or a submodule, .git is a file that holds that folder's path. */
export function findGitFolder(root: string): string {
  return resolveFrom(root, /^gitdir: *(.*\S)/.exec(readOrEmpty(`${root}/.git`))?.[1] ?? '.git');
}

/** Returns the folders in which git may store the ref of a local or remote branch. */
export function listBranchFolders(root: string, name: string): string[] {
  return ['refs/heads', 'refs/remotes'].map((refs) => getFolder(`${findCommonGitFolder(root)}/${refs}/${name}`));
}

/** Returns the folders whose files change when a tag is created, moved or fetched, or when a commit is fetched. */
export function listTagFolders(root: string): string[] {
  const common = findCommonGitFolder(root);
  const folders = [`${common}/refs/tags`];
  for (const folder of folders)
    for (const entry of REAL_DISK.list(folder)) if (entry.isDirectory()) folders.push(`${folder}/${entry.name}`);
  return [findGitFolder(root), common, `${common}/reftable`, ...folders];
}

/** Whether git's files have a ref, given by its full name. */
export function hasRef(root: string, ref: string): boolean {
  const common = findCommonGitFolder(root);
  const isLoose = !ref.includes('..') && REAL_DISK.stat(`${common}/${ref}`)?.isFile() === true;
  return isLoose || readOrEmpty(`${common}/packed-refs`).includes(` ${ref}\n`);
}

export function isShallow(root: string): boolean {
  return REAL_DISK.stat(`${findCommonGitFolder(root)}/shallow`) !== undefined;
}

/** All the worktrees of a repository have one config, and one set of branches. */
function findCommonGitFolder(root: string): string {
  const gitFolder = findGitFolder(root);
  return resolveFrom(gitFolder, readOrEmpty(`${gitFolder}/commondir`).trim());
}

function readOrEmpty(path: string): string {
  return tryOrUndefined(() => REAL_DISK.readText(path)) ?? '';
}

function readRemoteUrls(root: string): string[] {
  return readOrEmpty(`${findCommonGitFolder(root)}/config`)
    .split(/^\s*(?=\[)/m)
    .filter((section) => /^\[remote\b/i.test(section))
    .flatMap((section) =>
      [...section.matchAll(/^\s*(?:push)?url\s*=\s*"?([^"\r\n]*[^"\s])/gim)].map(([, url = '']) => url),
    );
}
