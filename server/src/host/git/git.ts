// Asks the user's git about a checkout. Nothing here writes to it, or uses the network.
import { runProgram, type RunOptions } from '../programs/run-program';

/** An error whose message is shown to the user, without a stack trace. */
export class GitError extends Error {}

/** Git sets these variables for hooks. If inherited, they would override the repository of the working directory. */
export const NO_INHERITED_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

const ENVIRONMENT = {
  ...NO_INHERITED_REPOSITORY,
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone would fetch what it lacks, and so would Git LFS.
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_LFS_SKIP_SMUDGE: '1',
};
const LIMITS = { timeoutSeconds: 120, maxMegabytes: 256 };

type GitOptions = Pick<RunOptions, 'input' | 'env' | 'encoding'>;

export async function runGit(
  root: string,
  args: readonly string[],
  { env, ...options }: GitOptions = {},
): Promise<string> {
  const result = await runProgram('git', args, {
    ...LIMITS,
    ...options,
    folder: root,
    env: { ...ENVIRONMENT, ...env },
  });
  if ('output' in result) return result.output;
  const { cause, message } = result;
  if (/transport '\w+' not allowed|promisor/.test(message))
    throw new GitError(
      'This partial clone does not contain earlier versions of the files. Clone the repository without --filter.',
      {
        cause: 'partial',
      },
    );
  const reason = /^(?:fatal|error): (.*)/m.exec(message)?.[1] ?? message.split('\n')[0] ?? '';
  throw new GitError(`${cause === 'failed' ? 'git failed: ' : ''}${reason.replace(/\.$/, '')}.`, { cause });
}

/** Returns git's trimmed output, or undefined if git exits with an error, which is how many of its commands say no. */
export async function tryGit(root: string, args: readonly string[]): Promise<string | undefined> {
  try {
    return (await runGit(root, args)).trim();
  } catch (error) {
    if (error instanceof GitError && error.cause === 'failed') return undefined;
    throw error;
  }
}
