import { version } from '../../../package.json';
import { GitError } from '../host/git';
import { parseCommand, USAGE, UsageError, type Command } from './arguments';
import { complain } from './terminal';

// Each command loads only what it needs, so that the language server starts quickly.
async function run(command: Command): Promise<number> {
  switch (command.name) {
    case 'help':
      process.stdout.write(USAGE);
      return 0;
    case 'version':
      process.stdout.write(`${version}\n`);
      return 0;
    case 'lsp':
      (await import('../lsp/server')).serve(process.stdin, process.stdout, version);
      return 0;
    case 'check':
      return (await import('./check')).check(command, version);
    case 'diff':
      return (await import('./diff')).diff(command);
    case 'report':
      return (await import('./report')).report(command);
    case 'fetch':
      return (await import('./fetch')).fetchCommand(command);
    case 'explain':
      return (await import('./explain')).explain(command);
    case 'import':
      return (await import('./import')).importCommand(command);
  }
}

async function main(): Promise<void> {
  // When the reader has gone, as `head` does, the exit code is still worth having.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE') return;
      if (stream === process.stdout) complain(`the output could not be written (${error.code ?? error.message}).`);
      process.exit(2);
    });
  }
  // Exiting, unlike dying, stops the child processes.
  for (const [signal, code] of [
    ['SIGHUP', 129],
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)
    process.on(signal, () => process.exit(code));
  try {
    process.exitCode = await run(parseCommand(process.argv.slice(2)));
  } catch (error) {
    const isExpected =
      error instanceof UsageError || error instanceof GitError || (error instanceof Error && 'syscall' in error);
    complain(
      isExpected ? error.message : `internal error: ${error instanceof Error ? (error.stack ?? '') : String(error)}`,
    );
    process.exitCode = 2;
  }
}

void main();
