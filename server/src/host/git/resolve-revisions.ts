// Asks git whether the revisions that deployers name are branches, tags or commits.
import { COMMIT_ID, isRange, type RevisionAnswer, type RevisionQuery } from '../../deploy/revisions';
import type { Gap } from '../../render/gap';
import { REAL_DISK } from '../files/disk';
import { GitError, runGit } from './git';
import { hasRef, isShallow } from './repositories';

interface Refs {
  readonly tags: ReadonlySet<string>;
  /** The local branches, and those of every remote without the remote's name. */
  readonly branches: ReadonlySet<string>;
}

/** A tag or an object id whose commit is still to be looked up. */
interface Candidate {
  readonly name: string;
  readonly object: string;
}

const UNTRUSTED: Gap = {
  cause: 'untrusted',
  reason: 'it is pinned to a revision, and git is not run because the workspace is not trusted',
};

/** Answers the queries about one checkout, in their order. Git runs twice at most, however many there are. */
export async function resolveRevisions(
  root: string,
  queries: readonly RevisionQuery[],
  isTrusted: boolean,
): Promise<RevisionAnswer[]> {
  if (!REAL_DISK.stat(`${root}/.git`)) return queries.map(() => ({ type: 'no-checkout' }));
  if (!isTrusted) return queries.map((query) => answerWithoutGit(query, UNTRUSTED));
  try {
    return await askGit(root, queries);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const cause = error.cause === 'missing' || error.cause === 'timeout' ? error.cause : 'unsupported';
    const message = error.message.replace(/\.$/, '');
    const reason = cause === 'missing' ? message : `its pinned revision cannot be read (${message})`;
    return queries.map((query) => answerWithoutGit(query, { cause, reason }));
  }
}

async function askGit(root: string, queries: readonly RevisionQuery[]): Promise<RevisionAnswer[]> {
  const refs = await listRefs(root);
  const candidates = await Promise.all(queries.map((query) => findCandidate(query, refs)));
  const commits = await lookUpCommits(root, [...new Set(candidates.flatMap((candidate) => candidate?.object ?? []))]);
  return queries.map((query, index): RevisionAnswer => {
    const candidate = candidates[index];
    const commit = candidate && commits.get(candidate.object);
    if (!candidate || commit === undefined) return { type: isBranch(query, refs) ? 'branch' : 'absent' };
    return { type: 'commit', name: candidate.name, commit, mayBeOutdated: isRange(query) && isShallow(root) };
  });
}

/** As in Argo CD, a range such as 1.x means a tag if any matches, and otherwise the branch of that name. */
async function findCandidate(query: RevisionQuery, refs: Refs): Promise<Candidate | undefined> {
  const { name, kind } = query;
  let tag = kind === 'commit' ? undefined : toTagName(name);
  if (isRange(query)) {
    const { findNewestTag } = await import('./tag-ranges');
    tag = findNewestTag([...refs.tags], name, kind === 'any') ?? tag;
  }
  if (tag !== undefined && refs.tags.has(tag)) return { name: tag, object: `refs/tags/${tag}` };
  const isCommitId = (kind === 'any' || kind === 'commit') && COMMIT_ID.test(name) && !isBranch(query, refs);
  return isCommitId ? { name: name.slice(0, 7), object: name } : undefined;
}

function toTagName(name: string): string {
  return name.replace(/^refs\/tags\//, '');
}

function isBranch({ name, kind }: RevisionQuery, { branches }: Refs): boolean {
  return kind === 'any' && branches.has(name);
}

async function listRefs(root: string): Promise<Refs> {
  const listing = await runGit(root, [
    'for-each-ref',
    '--format=%(refname)',
    'refs/tags',
    'refs/heads',
    'refs/remotes',
  ]);
  const collect = (pattern: RegExp): Set<string> =>
    new Set([...listing.matchAll(pattern)].map(([, name = '']) => name));
  return { tags: collect(/^refs\/tags\/(.+)/gm), branches: collect(/^refs\/(?:heads|remotes\/[^/]+)\/(.+)/gm) };
}

/** Returns the commit of each tag or id that leads to one. */
async function lookUpCommits(root: string, objects: readonly string[]): Promise<Map<string, string | undefined>> {
  if (objects.length === 0) return new Map();
  const input = objects.map((object) => `${object}^{commit}\n`).join('');
  const lines = await runGit(root, ['cat-file', '--batch-check=%(objectname)'], { input }).then(
    (output) => output.split('\n'),
    // In a partial clone, git stops at the first commit that it would have to fetch.
    async (error: unknown) => {
      if (!(error instanceof GitError) || error.cause !== 'partial') throw error;
      const found: (string | undefined)[] = [];
      for (const object of objects.length > 1 ? objects : [])
        found.push((await lookUpCommits(root, [object])).get(object));
      return found;
    },
  );
  return new Map(objects.map((object, index) => [object, COMMIT_ID.exec(lines[index] ?? '')?.[0]]));
}

function answerWithoutGit({ root, name, kind }: RevisionQuery, gap: Gap): RevisionAnswer {
  const isTag = hasRef(root, `refs/tags/${toTagName(name)}`);
  const hasBranch = ['refs/heads', 'refs/remotes/origin'].some((folder) => hasRef(root, `${folder}/${name}`));
  return kind === 'any' && hasBranch && !isTag ? { type: 'branch' } : { type: 'unknown', gap, isTag };
}
