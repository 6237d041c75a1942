import { ClusterError } from '../host/cluster/kubectl';
import { GitError } from '../host/git/git';
import { UsageError } from './arguments';
import { EXIT_CODE_BY_SIGNAL } from './supervisor';
import { printError } from './terminal';

/**
 * Runs `work` and sets the exit code that it returns. If it throws, `reportFailure` gets the reason, and the code is 2.
 */
export async function runAsProcess(work: () => Promise<number>, reportFailure = printError): Promise<void> {
  // A reader such as `head` may close the pipe early. The CLI then goes on, so that its exit code is still right.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE') return;
      if (stream === process.stdout) printError(`the output could not be written (${error.code ?? error.message}).`);
      process.exit(2);
    });
  }
  // process.exit runs the exit handlers that stop child processes, which the default action of a signal would skip.
  for (const [signal, code] of EXIT_CODE_BY_SIGNAL) process.on(signal, () => process.exit(code));
  try {
    process.exitCode = await work();
  } catch (error) {
    const isExpected =
      [UsageError, GitError, ClusterError].some((kind) => error instanceof kind) ||
      (error instanceof Error && 'syscall' in error);
    reportFailure(
      isExpected
        ? (error as Error).message
        : `internal error: ${error instanceof Error ? (error.stack ?? '') : String(error)}`,
    );
    process.exitCode = 2;
  }
}
