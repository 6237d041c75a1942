// Declares the subcommands with their options and help texts. The types of the options are inferred from them.
import { Command, Option } from '@commander-js/extra-typings';
import { DEFAULT_DAYS } from '../host/measure/reading';
import { parseChoice, UsageError } from './arguments';

const MAX_TIMEOUT_SECONDS = 3600;
const PATHS_HELP = 'The files or folders to read. Use - to read standard input.';

const timeout = new Option(
  '--timeout <seconds>',
  'The time limit for each run of kustomize, helm or kubectl. The default is 30 seconds, except for fetch (300 seconds) and for each query of measure (120 seconds).',
).argParser(parseTimeout);
const noRender = new Option('--no-render', 'Do not run kustomize or helm.');
const reportFormat = createChoice('--format <format>', 'The output format.', ['text', 'json', 'markdown']);
const failOn = createChoice('--fail-on <severity>', 'The lowest severity that causes exit code 1.', [
  'error',
  'warning',
]);
const requireComplete = new Option(
  '--require-complete',
  'Exit with code 2 if anything that requests resources could not be counted. In the diff command and with --since, this applies only to what the change affects.',
);
const allowIncomplete = new Option(
  '--allow-incomplete',
  'Do not exit with code 2 when a changed request, limit, replica count or quota is not counted, or when a required program is missing or times out.',
);
const context = new Option('--context <name>', 'The kubectl context to use. The default is the current context.');
const namespace = new Option('-n, --namespace <name>', 'Include only this namespace.');
const contextEnvironment = new Option(
  '--environment <name>',
  'The environment that the context belongs to. Specify its name, or one of its values files or folders. The mapping is written to .kube-headroom.yaml.',
);
const writeConfig = new Option(
  '--write-config',
  'Map the context to an environment in .kube-headroom.yaml without asking, if there is only one environment or one has the same name as the context.',
);

export const checkCommand = new Command('check')
  .description('Report problems with requests and limits in manifests, charts and overlays.')
  .argument('[paths...]', PATHS_HELP, ['.'])
  .addOption(createChoice('--format <format>', 'The output format.', ['text', 'json', 'sarif', 'github']))
  .addOption(failOn)
  .option('--since <revision>', 'Report only findings that are new or worse since the merge base with this revision.')
  .option('--quiet', 'Show only errors.')
  .option('--hints', 'Also show findings with severity hint in text output.')
  .option(
    '--rule <rule>',
    "Report and fix only this rule. This option can be repeated. With --unsafe, it also applies the rule's fixes that need your decision, such as raising a quota.",
    collect,
  )
  .option('--fix', 'Apply the safe fixes.')
  .option('--diff', 'Show the fixes as a diff without changing any files.')
  .option('--unsafe', 'With --fix or --diff, also include fixes that change a valid value or guess a number.')
  .addOption(requireComplete)
  .addOption(allowIncomplete)
  .addOption(noRender)
  .addOption(timeout);

export const diffCommand = new Command('diff')
  .description('Show how your changes affect capacity, quotas, cost and findings, compared with a Git revision.')
  .argument(
    '[revision]',
    "The working tree is compared with the merge base of HEAD and this revision. The default is the repository's default branch.",
  )
  .addOption(reportFormat)
  .addOption(failOn)
  .addOption(requireComplete)
  .addOption(allowIncomplete)
  .addOption(noRender)
  .addOption(timeout);

export const reportCommand = new Command('report')
  .description('Print the total requests of each environment, compared with its quotas and nodes.')
  .argument('[paths...]', PATHS_HELP, ['.'])
  .addOption(reportFormat)
  .option('--environment <name>', 'Report only on this environment. Use the name that the overview shows.')
  .option(
    '--details',
    'Also print every namespace, workload, quota and node. --environment does this for one environment.',
  )
  .option(
    '--suggest-quota',
    'Print a suggested ResourceQuota for each namespace, or only for the one specified with --namespace.',
  )
  .addOption(namespace)
  .addOption(noRender)
  .addOption(timeout);

export const initCommand = new Command('init')
  .description('Review the assumptions about your environments, and save them to .kube-headroom.yaml.')
  .option('-y, --yes', 'Confirm every assumption without asking.')
  .addOption(timeout);

export const fetchCommand = new Command('fetch')
  .description('Download remote charts and bases into the cache.')
  .argument('[paths...]', 'The files or folders whose remote charts and bases are downloaded.', ['.'])
  .option('--since <revision>', 'Also fetch the charts and bases that are used at the merge base with this revision.')
  .option(
    '--update',
    'Download cached charts and bases again, to update those that refer to a branch or a version range.',
  )
  .addOption(timeout);

export const importCommand = new Command('import')
  .description("Save a snapshot of a cluster's quotas, LimitRanges and nodes.")
  .addOption(context)
  .addOption(namespace)
  .addOption(contextEnvironment)
  .addOption(writeConfig)
  .addOption(timeout);

export const measureCommand = new Command('measure')
  .description('Save the measured CPU and memory usage of each container.')
  .addOption(context)
  .addOption(namespace)
  .option(
    '--prometheus <url>',
    'Query the Prometheus server at this URL instead of the cluster. KUBE_HEADROOM_PROMETHEUS_TOKEN and KUBE_HEADROOM_PROMETHEUS_HEADERS are sent only to this URL.',
  )
  .option('--krr <file>', 'Import the recommendations from this KRR JSON file.')
  .option('--days <days>', `The number of days of Prometheus history to query. The default is ${DEFAULT_DAYS}.`, Number)
  .option(
    '--label <name=value>',
    'Select one cluster by label when several clusters share a Prometheus server. This option can be repeated.',
    collectLabel,
  )
  .addOption(contextEnvironment)
  .addOption(writeConfig)
  .addOption(timeout);

export const explainCommand = new Command('explain')
  .description('Describe a rule, or list all rules.')
  .argument('[rule]');

export const lspCommand = new Command('lsp')
  .description('Start the language server.')
  .option('--stdio', 'Communicate over standard input and output. No other transport is supported.')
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
  throw new UsageError(`--timeout must be a number of seconds, up to ${MAX_TIMEOUT_SECONDS}.`);
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function collectLabel(label: string, earlier: Record<string, string> = {}): Record<string, string> {
  const separator = label.indexOf('=');
  if (separator < 0) throw new UsageError('--label must have the form NAME=VALUE.');
  return { ...earlier, [label.slice(0, separator)]: label.slice(separator + 1) };
}
