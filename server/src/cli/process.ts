import { ClusterError } from '../host/cluster/kubectl';
import { GitError } from '../host/git/git';
import { UsageError } from './arguments';
import { EXIT_CODE_BY_SIGNAL } from './supervisor';
import { complain } from './terminal';

/** `work` gives the exit code. If it fails, `tell` is given the reason, and the code is 2. */
export async function runAsProcess(work: () => Promise<number>, tell = complain): Promise<void> {
  // When the reader has gone, as `head` does, the exit code is still worth having.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE') return;
      if (stream === process.stdout) complain(`the output could not be written (${error.code ?? error.message}).`);
      process.exit(2);
    });
  }
  // Exiting, unlike dying, stops the child processes.
  for (const [signal, code] of EXIT_CODE_BY_SIGNAL) process.on(signal, () => process.exit(code));
  try {
    process.exitCode = await work();
  } catch (error) {
    const isExpected =
      [UsageError, GitError, ClusterError].some((kind) => error instanceof kind) ||
      (error instanceof Error && 'syscall' in error);
    tell(
      isExpected
        ? (error as Error).message
        : `internal error: ${error instanceof Error ? (error.stack ?? '') : String(error)}`,
    );
    process.exitCode = 2;
  }
}
