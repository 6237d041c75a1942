// Declares the subcommands with their options and help texts. The types of the options are inferred from them.
import { Command, Option } from '@commander-js/extra-typings';
import { DEFAULT_DAYS } from '../host/measure/reading';
import { parseChoice, UsageError } from './arguments';

const MAX_TIMEOUT_SECONDS = 3600;
const PATHS_HELP = 'Files or folders, or - for standard input.';

const timeout = new Option(
  '--timeout <seconds>',
  'The time limit for each run of kustomize, helm or kubectl. The default is 30, for a fetch 300, and for each query of measure 120.',
).argParser(parseTimeout);
const noRender = new Option('--no-render', 'Do not run kustomize or helm.');
const reportFormat = createChoice('--format <format>', 'The output format.', ['text', 'json', 'markdown']);
const failOn = createChoice('--fail-on <severity>', 'The least severity that gives exit code 1.', ['error', 'warning']);
const requireComplete = new Option(
  '--require-complete',
  'Exit with 2 if anything that asks for resources could not be counted. With diff or --since, only what the change touches.',
);
const allowIncomplete = new Option(
  '--allow-incomplete',
  'Do not exit with 2 for a changed size that is not counted, or for a program that is missing or timed out.',
);
const context = new Option('--context <name>', 'The kubectl context. The default is the current one.');
const namespace = new Option('-n, --namespace <name>', 'Only this namespace.');
const contextEnvironment = new Option(
  '--environment <name>',
  'The environment that the context belongs to: its name, or one of its values files or folders. The choice is written to .kube-headroom.yaml.',
);
const writeConfig = new Option(
  '--write-config',
  "Map the context to the only environment, or to the environment that has the context's name.",
);

export const checkCommand = new Command('check')
  .description('Report the findings in manifests, charts and overlays.')
  .argument('[paths...]', PATHS_HELP, ['.'])
  .addOption(createChoice('--format <format>', 'The output format.', ['text', 'json', 'sarif', 'github']))
  .addOption(failOn)
  .option('--since <revision>', 'Only findings that are new or worse since the merge base with this revision.')
  .option('--quiet', 'Show only errors.')
  .option('--hints', 'Also show hints in the text format.')
  .option(
    '--rule <rule>',
    "Report and fix only this rule. It may be given several times. With --unsafe, it also applies the rule's fixes that are decisions, such as raising a quota.",
    collect,
  )
  .option('--fix', 'Apply the safe fixes.')
  .option('--diff', 'Show the fixes as a diff, and write nothing.')
  .option('--unsafe', 'With --fix or --diff, also fixes that change an accepted value or guess a number.')
  .addOption(requireComplete)
  .addOption(allowIncomplete)
  .addOption(noRender)
  .addOption(timeout);

export const diffCommand = new Command('diff')
  .description('Compare the working tree with its merge base with a revision.')
  .argument('[revision]', "The default is the repository's default branch.")
  .addOption(reportFormat)
  .addOption(failOn)
  .addOption(requireComplete)
  .addOption(allowIncomplete)
  .addOption(noRender)
  .addOption(timeout);

export const reportCommand = new Command('report')
  .description('Print the totals of each environment, against its quotas and nodes.')
  .argument('[paths...]', PATHS_HELP, ['.'])
  .addOption(reportFormat)
  .option('--environment <name>', 'Report on this environment alone, as the overview names it.')
  .option('--suggest-quota', 'Print a ResourceQuota for each namespace, or for that of --namespace.')
  .addOption(namespace)
  .addOption(noRender)
  .addOption(timeout);

export const initCommand = new Command('init')
  .description('Review what is assumed about the environments, and write it to .kube-headroom.yaml.')
  .option('-y, --yes', 'Confirm every assumption without asking.')
  .addOption(timeout);

export const fetchCommand = new Command('fetch')
  .description('Download remote charts and bases into the cache.')
  .argument('[paths...]', 'Files or folders.', ['.'])
  .option('--since <revision>', 'Also fetch what the merge base with this revision needs.')
  .option('--update', 'Fetch again what is in the cache, since a branch or a range of versions moves on.')
  .addOption(timeout);

export const importCommand = new Command('import')
  .description("Save a snapshot of a cluster's quotas, LimitRanges and nodes.")
  .addOption(context)
  .addOption(namespace)
  .addOption(contextEnvironment)
  .addOption(writeConfig)
  .addOption(timeout);

export const measureCommand = new Command('measure')
  .description('Save the measured CPU and memory use of each container.')
  .addOption(context)
  .addOption(namespace)
  .option(
    '--prometheus <url>',
    'Measure from this URL, and not from the cluster. It alone is sent KUBE_HEADROOM_PROMETHEUS_TOKEN and KUBE_HEADROOM_PROMETHEUS_HEADERS.',
  )
  .option('--krr <file>', "Take the recommendations in this JSON file of KRR's.")
  .option('--days <days>', `How far to look back in Prometheus. The default is ${DEFAULT_DAYS}.`, Number)
  .option('--label <name=value>', 'Picks one cluster in a store that several share. It may be repeated.', collectLabel)
  .addOption(contextEnvironment)
  .addOption(writeConfig)
  .addOption(timeout);

export const explainCommand = new Command('explain').description('Describe a rule, or list all.').argument('[rule]');

export const lspCommand = new Command('lsp')
  .description('Start the language server.')
  .option('--stdio', 'Use standard input and output, which is the only transport.')
  // VS Code's language client adds this argument.
  .addOption(new Option('--clientProcessId <pid>').hideHelp());

export type CheckOptions = ReturnType<typeof checkCommand.opts>;
export type DiffOptions = ReturnType<typeof diffCommand.opts>;
export type ReportCommandOptions = ReturnType<typeof reportCommand.opts>;
export type InitOptions = ReturnType<typeof initCommand.opts>;
export type FetchOptions = ReturnType<typeof fetchCommand.opts>;
export type ImportOptions = ReturnType<typeof importCommand.opts>;
export type MeasureOptions = ReturnType<typeof measureCommand.opts>;

/** Creates an option that takes one of `choices`. The first choice is the default. */
function createChoice<Flags extends string, const Choice extends string>(
  flags: Flags,
  description: string,
  choices: readonly [Choice, ...Choice[]],
): Option<Flags, undefined, Choice, Choice, false, Choice> {
  const option = new Option(flags, description).choices(choices).default(choices[0]);
  return option.argParser((value) => parseChoice(`--${option.name()}`, value, choices));
}

function parseTimeout(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new UsageError(`--timeout takes a number of seconds, up to ${MAX_TIMEOUT_SECONDS}.`);
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function collectLabel(label: string, earlier: Record<string, string> = {}): Record<string, string> {
  const separator = label.indexOf('=');
  if (separator < 0) throw new UsageError('--label takes NAME=VALUE.');
  return { ...earlier, [label.slice(0, separator)]: label.slice(separator + 1) };
}
