// Lists the files of a working tree that may differ from a commit, and restores copies of them as they were.
import { REAL_DISK } from '../files/disk';
import { runGit, tryGit } from './git';
import { isCommit } from './merge-base';

/** The changes in one checkout. A submodule is a checkout of its own. */
export interface TreeChanges {
  readonly root: string;
  /** Paths are relative to the root. A file whose modification time has changed is listed even if its content has not. */
  readonly edited: readonly { readonly path: string; readonly mode: string; readonly blob: string }[];
  readonly added: readonly string[];
  /** The submodules whose commit has changed, and whose earlier or later commit is not available. */
  readonly unreadable: readonly string[];
}

const SUBMODULE = '160000';
const ABSENT = '000000';

export async function listTreeChanges(root: string, commit: string): Promise<TreeChanges[]> {
  // Unlike git diff and git status, these commands never refresh the index.
  const [inTree, staged, untracked] = await Promise.all([
    listDifferences(root, [commit]),
    listDifferences(root, ['--cached', commit]),
    runGit(root, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  // A file that a sparse checkout leaves out is missing from the disk, but was not deleted.
  const entries = inTree.filter(({ status, path }) => status === 'D' || REAL_DISK.linkStat(`${root}/${path}`));
  const inSubmodules: TreeChanges[] = [];
  const unreadable = new Set<string>();
  for (const { path, blob } of entries.filter(({ mode }) => mode === SUBMODULE)) {
    const folder = `${root}/${path}`;
    if (isCheckedOut(folder) && (await isCommit(folder, blob)))
      inSubmodules.push(...(await listTreeChanges(folder, blob)));
    else unreadable.add(path);
  }
  // After git pull or git switch, a submodule's folder still has the commit that it had before.
  for (const { path, blob } of staged.filter(({ newMode }) => newMode === SUBMODULE)) {
    const folder = `${root}/${path}`;
    // The change cannot be read if the folder is empty, or if it is still at the earlier commit.
    if (!isCheckedOut(folder) || (await tryGit(folder, ['rev-parse', 'HEAD'])) === blob) unreadable.add(path);
  }
  const added = [
    ...entries.filter(({ mode }) => mode === ABSENT).map(({ path }) => path),
    // A name that ends in a slash is a nested repository that is not a submodule.
    ...untracked.split('\0').filter((path) => path !== '' && !path.endsWith('/')),
  ];
  const edited = entries.filter(({ mode }) => mode !== SUBMODULE && mode !== ABSENT);
  return [{ root, edited, added, unreadable: [...unreadable] }, ...inSubmodules];
}

/** One entry of git's raw diff format. `mode` and `blob` describe the file at the commit. */
type Difference = Readonly<Record<'mode' | 'newMode' | 'blob' | 'status' | 'path', string>>;

async function listDifferences(root: string, args: readonly string[]): Promise<Difference[]> {
  const flags = ['--raw', '-z', '--no-renames', '--no-abbrev', '--ignore-submodules=none'];
  const raw = await runGit(root, ['diff-index', ...flags, ...args, '--']);
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) \w+ (\w+)\0([^\0]+)\0/g)].map(
    ([, mode = '', newMode = '', blob = '', status = '', path = '']) => ({ mode, newMode, blob, status, path }),
  );
}

function isCheckedOut(submodule: string): boolean {
  return REAL_DISK.stat(`${submodule}/.git`) !== undefined;
}

/** Checks out the commit's version of the edited files into a folder. The temporary file `index` replaces the user's index. */
export async function restoreFiles({ root, edited }: TreeChanges, folder: string, index: string): Promise<void> {
  if (edited.length === 0) return;
  const settings = [
    `core.hooksPath=${index}.none`,
    'core.splitIndex=false',
    'core.sparseCheckout=false',
    'core.fsmonitor=false',
  ].flatMap((setting) => ['-c', setting]);
  const env = { GIT_INDEX_FILE: index };
  const input = edited.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`).join('');
  await runGit(root, [...settings, 'update-index', '-z', '--index-info'], { env, input });
  await runGit(root, [...settings, 'checkout-index', '--all', '--force', `--prefix=${folder}/`], { env });
}
