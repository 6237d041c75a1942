// Finds the commit that a working tree is compared with.
import { GitError, runGit, tryGit } from './git';

export interface MergeBase {
  /** The top of the checkout. */
  readonly root: string;
  /** The revision that the user named, or else the default branch. */
  readonly revision: string;
  readonly commit: string;
}

const DEEPEN_ADVICE =
  'Run git fetch --unshallow, or check out the full history in CI (fetch-depth: 0, or GIT_DEPTH: 0).';
/** A checkout that was not made by `git clone`, as in CI, has no HEAD for its remote. */
const DEFAULT_BRANCHES = ['HEAD', 'main', 'master'];
const LOCAL_DEFAULT_BRANCHES = ['main', 'master', 'trunk', 'develop'];

/** Finds the merge base of HEAD and a revision. The default revision is the remote's default branch, the local one, or HEAD. */
export async function findMergeBase(root: string, named: string | undefined): Promise<MergeBase> {
  const [shallow, branch] = await Promise.all([
    runGit(root, ['rev-parse', '--is-shallow-repository']),
    named ?? findRemoteDefaultBranch(root),
  ]);
  const isShallow = shallow.trim() === 'true';
  // Falling back on HEAD would pass every pull request in a shallow clone.
  if (branch === undefined && isShallow)
    throw new GitError(`This shallow clone does not contain the default branch. ${DEEPEN_ADVICE}`);
  const revision = branch ?? (await findLocalDefaultBranch(root)) ?? 'HEAD';
  const commit = revision.startsWith('-') ? undefined : await tryGit(root, ['merge-base', revision, 'HEAD']);
  if (commit !== undefined) return { root, revision, commit };

  if (!(await isCommit(root, 'HEAD'))) throw new GitError('The repository has no commits to compare with yet.');
  const isKnown = await isCommit(root, revision);
  if (isShallow)
    throw new GitError(
      `This shallow clone does not contain ${isKnown ? 'the merge base of HEAD and ' : ''}${revision}. ${DEEPEN_ADVICE}`,
    );
  throw new GitError(isKnown ? `${revision} and HEAD have no commit in common.` : `Unknown git revision ${revision}.`);
}

/** Returns a text such as "origin/main (1a2b3c4)". */
export function describeBase({ revision, commit }: MergeBase): string {
  const short = commit.slice(0, 7);
  return commit.startsWith(revision) ? short : `${revision} (${short})`;
}

export async function isCommit(root: string, revision: string): Promise<boolean> {
  if (revision.startsWith('-')) return false;
  return (await tryGit(root, ['rev-parse', '--verify', '--quiet', `${revision}^{commit}`])) !== undefined;
}

/** Lists the local and remote branches, the most recently changed first. */
export async function listBranches(root: string, folders = ['refs/heads', 'refs/remotes']): Promise<string[]> {
  const format = '--format=%(if)%(symref)%(then)%(else)%(refname:lstrip=2)%(end)';
  return (await runGit(root, ['for-each-ref', '--sort=-committerdate', format, ...folders]))
    .split('\n')
    .filter(Boolean);
}

/** Returns undefined if there is no default branch, or if it is the current branch. */
async function findLocalDefaultBranch(root: string): Promise<string | undefined> {
  const [branches, configured = '', current] = await Promise.all([
    listBranches(root, ['refs/heads']),
    tryGit(root, ['config', 'init.defaultBranch']),
    tryGit(root, ['branch', '--show-current']),
  ]);
  const otherBranches = branches.filter((name) => name !== current);
  const found = [configured, ...LOCAL_DEFAULT_BRANCHES].find((name) => branches.includes(name));
  // With just two branches and no usual name, the other branch is the default if the current one descends from it.
  const [only] = found === undefined && otherBranches.length === 1 ? otherBranches : [];
  if (only !== undefined)
    return (await tryGit(root, ['merge-base', '--is-ancestor', only, 'HEAD'])) === undefined ? undefined : only;
  return found === current ? undefined : found;
}

async function findRemoteDefaultBranch(root: string): Promise<string | undefined> {
  const patterns = DEFAULT_BRANCHES.map((name) => `refs/remotes/*/${name}`);
  const listing = await runGit(root, ['for-each-ref', '--format=%(refname:lstrip=2) %(symref:lstrip=2)', ...patterns]);
  const refs = new Map(listing.split('\n').map((line) => line.split(' ') as [string, string | undefined]));
  const remotes = ['origin', ...[...refs.keys()].map((name) => name.split('/')[0] ?? '')];
  const found = remotes
    .flatMap((remote) => DEFAULT_BRANCHES.map((name) => `${remote}/${name}`))
    .find((name) => refs.has(name));
  const target = refs.get(found ?? '');
  return target === '' ? found : target;
}
