// Asks the user's git about a checkout. Nothing here writes to it, or uses the network.
import { runProgram } from '../programs/run-program';

/** Its message is the one line that the user sees. */
export class GitError extends Error {}

/** Git finds its repository by these before it looks at the folder, and sets them for hooks. */
export const NO_INHERITED_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

const ENVIRONMENT = {
  ...NO_INHERITED_REPOSITORY,
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone would fetch what it lacks, and so would Git LFS.
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_LFS_SKIP_SMUDGE: '1',
};
const LIMITS = { timeoutSeconds: 120, maxMegabytes: 256 };

export interface GitOptions {
  readonly input?: string;
  readonly env?: NodeJS.ProcessEnv;
}

export async function git(root: string, args: readonly string[], { input, env }: GitOptions = {}): Promise<string> {
  const result = await runProgram('git', args, { ...LIMITS, folder: root, input, env: { ...ENVIRONMENT, ...env } });
  if ('output' in result) return result.output;
  if (/transport '\w+' not allowed|promisor/.test(result.message))
    throw new GitError('This is a partial clone, which lacks the earlier files. Clone it without --filter.');
  const cause = /^(?:fatal|error): (.*)/m.exec(result.message)?.[1] ?? result.message.split('\n')[0] ?? '';
  throw new GitError(`${result.cause === 'failed' ? 'git failed: ' : ''}${cause.replace(/\.$/, '')}.`, {
    cause: result.cause,
  });
}

/** For a question that git answers with its exit status. Undefined is no. */
export async function gitAnswer(root: string, args: readonly string[]): Promise<string | undefined> {
  try {
    return (await git(root, args)).trim();
  } catch (error) {
    if (error instanceof GitError && error.cause === 'failed') return undefined;
    throw error;
  }
}
