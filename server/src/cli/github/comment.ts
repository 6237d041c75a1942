// Keeps one comment on a pull request up to date, through GitHub's REST API.

export interface Thread {
  /** Such as https://api.github.com. The token goes nowhere else. */
  readonly api: string;
  readonly repository: string;
  readonly number: number;
  readonly token: string;
}

/** The message says why the comment could not be written. */
export class CommentError extends Error {}

interface Comment {
  readonly id: number;
  readonly body?: string;
  readonly user?: { readonly login: string; readonly type: string } | null;
}

const PAGE_SIZE = 100;
const MAX_PAGES = 100;
const TIMEOUT_MS = 30_000;

/**
 * Updates the action's comment, which the first line of `body` identifies. If there is none, creates it if `mayCreate`.
 */
export async function upsertComment(thread: Thread, body: string, mayCreate: boolean): Promise<void> {
  const issues = `/repos/${thread.repository}/issues`;
  const existing = await findComment(thread, `${issues}/${thread.number}/comments`, body.slice(0, body.indexOf('\n')));
  if (existing && existing.body?.trim() !== body.trim())
    await send(thread, 'PATCH', `${issues}/comments/${existing.id}`, { body });
  else if (!existing && mayCreate) await send(thread, 'POST', `${issues}/${thread.number}/comments`, { body });
}

async function findComment(thread: Thread, path: string, firstLine: string): Promise<Comment | undefined> {
  for (let page = 1; page <= MAX_PAGES; page++) {
    const comments = await send(thread, 'GET', `${path}?per_page=${PAGE_SIZE}&page=${page}`);
    if (!Array.isArray(comments)) throw new CommentError('GitHub did not return a list of comments');
    for (const comment of comments as Comment[])
      if (comment.body?.startsWith(firstLine) && (await isWrittenByToken(thread, comment))) return comment;
    if (comments.length < PAGE_SIZE) break;
  }
  return undefined;
}

/** Anyone can copy the first line, so check the author. A workflow's token posts as a bot, and cannot call /user. */
async function isWrittenByToken(thread: Thread, { user }: Comment): Promise<boolean> {
  if (user?.type !== 'User') return true;
  const me = (await send(thread, 'GET', '/user').catch(() => undefined)) as Comment['user'];
  return me?.login === user.login;
}

async function send({ api, token }: Thread, method: string, path: string, body?: object): Promise<unknown> {
  const headers = {
    accept: 'application/vnd.github+json',
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    'user-agent': 'kube-headroom',
    'x-github-api-version': '2022-11-28',
  };
  try {
    const response = await fetch(api + path, {
      method,
      headers,
      body: body ? JSON.stringify(body) : null,
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return await response.json();
    const remedy =
      response.status === 403
        ? '. The token needs the pull-requests: write permission, which is never granted for pull requests from forks'
        : '';
    throw new CommentError(`GitHub returned HTTP ${response.status}${remedy}`);
  } catch (error) {
    if (error instanceof CommentError) throw error;
    // The error's own message is not used, because for an invalid header it would contain the token.
    const { name, cause } = error as Error;
    throw new CommentError(`the request to GitHub failed (${cause instanceof Error ? cause.message : name})`);
  }
}
