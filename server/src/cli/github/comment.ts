// Keeps one comment on a pull request up to date, through GitHub's REST API.

export interface Thread {
  /** Such as https://api.github.com. The token goes nowhere else. */
  readonly api: string;
  readonly repository: string;
  readonly number: number;
  readonly token: string;
}

/** Its message says why there is no comment. */
export class CommentError extends Error {}

interface Comment {
  readonly id: number;
  readonly body?: string;
  readonly user?: { readonly login: string; readonly type: string } | null;
}

const PAGE_SIZE = 100;
const MOST_PAGES = 100;
const TIMEOUT_MS = 30_000;

/** The body's first line is the marker. With `mayCreate` false, only a comment that is there is changed. */
export async function keepComment(thread: Thread, body: string, mayCreate: boolean): Promise<void> {
  const issues = `/repos/${thread.repository}/issues`;
  const own = await findComment(thread, `${issues}/${thread.number}/comments`, body.slice(0, body.indexOf('\n')));
  if (own && own.body?.trim() !== body.trim()) await send(thread, 'PATCH', `${issues}/comments/${own.id}`, { body });
  else if (!own && mayCreate) await send(thread, 'POST', `${issues}/${thread.number}/comments`, { body });
}

async function findComment(thread: Thread, path: string, marker: string): Promise<Comment | undefined> {
  for (let page = 1; page <= MOST_PAGES; page++) {
    const comments = await send(thread, 'GET', `${path}?per_page=${PAGE_SIZE}&page=${page}`);
    if (!Array.isArray(comments)) throw new CommentError('GitHub did not answer with a list of comments');
    for (const comment of comments as Comment[])
      if (comment.body?.startsWith(marker) && (await isOwn(thread, comment))) return comment;
    if (comments.length < PAGE_SIZE) break;
  }
  return undefined;
}

/** Anyone can write the marker. A workflow's own token comments as a bot, and may not ask who it is. */
async function isOwn(thread: Thread, { user }: Comment): Promise<boolean> {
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
    const cure = response.status === 403 ? '. It needs pull-requests: write, which the token for a fork never has' : '';
    throw new CommentError(`GitHub answered ${response.status}${cure}`);
  } catch (error) {
    if (error instanceof CommentError) throw error;
    // The message of a refused header would hold the token.
    const { name, cause } = error as Error;
    throw new CommentError(`GitHub could not be asked (${cause instanceof Error ? cause.message : name})`);
  }
}
