import { Command, CommanderError } from '@commander-js/extra-typings';
import { version } from '../../../package.json';
import { UsageError } from './arguments';
import * as subcommands from './subcommands';
import { writeOutput } from './terminal';

const SEE_HELP = 'See kube-headroom --help.';

/** Runs the subcommand that the arguments name, and returns its exit code. */
export async function runCommandLine(args: readonly string[]): Promise<number> {
  let exitCode = 0;
  const program = new Command('kube-headroom')
    .description('Predicts what Kubernetes will do with the requests and limits in your manifests.')
    .version(version, '--version', 'Print the version.')
    .helpOption('-h, --help', 'Print this help, or the help for a command.')
    .configureOutput({ writeOut: writeOutput, outputError: () => undefined })
    .exitOverride();
  // Each subcommand loads its modules only when it runs, so that the language server starts quickly.
  for (const command of [
    subcommands.checkCommand.action(async (paths, options) => {
      exitCode = await (await import('./check')).runCheck(paths, options, version);
    }),
    subcommands.diffCommand.action(async (revision, options) => {
      exitCode = await (await import('./diff')).runDiff(revision, options);
    }),
    subcommands.reportCommand.action(async (paths, options) => {
      exitCode = await (await import('./report')).runReport(paths, options);
    }),
    subcommands.initCommand.action(async (options) => {
      exitCode = await (await import('./init')).runInit(options);
    }),
    subcommands.fetchCommand.action(async (paths, options) => {
      exitCode = await (await import('./fetch')).runFetch(paths, options);
    }),
    subcommands.importCommand.action(async (options) => {
      await (await import('./import')).runImport(options);
    }),
    subcommands.measureCommand.action(async (options) => {
      exitCode = await (await import('./measure')).runMeasure(options);
    }),
    subcommands.explainCommand.action(async (rule) => {
      (await import('./explain')).runExplain(rule);
    }),
    subcommands.lspCommand.action(async () => {
      (await import('../lsp/server')).serve(process.stdin, process.stdout, version);
    }),
  ])
    program.addCommand(command.copyInheritedSettings(program));
  program.allowExcessArguments().action(() => {
    const [name] = program.args;
    if (name === 'help') program.help();
    throw new UsageError(`${name === undefined ? 'A command is required' : `${name} is not a command`}. ${SEE_HELP}`);
  });

  await program.parseAsync(args, { from: 'user' }).catch(rethrowAsUsageError);
  return exitCode;
}

/** Commander also throws after it has printed the help or the version, with the exit code 0. */
function rethrowAsUsageError(error: unknown): void {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode === 0) return;
  const reason = error.message.replace(/^error: (.)/, (_, initial: string) => initial.toUpperCase());
  throw new UsageError(`${reason.replace(/\.$/, '').replace('\n', ' ')}. ${SEE_HELP}`);
}
