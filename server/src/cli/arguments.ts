import { parseArgs, type ParseArgsConfig } from 'node:util';
import { DEFAULT_DAYS } from '../host/measure/reading';

export const USAGE = `Tells what Kubernetes will do with the requests and limits in your manifests.

Usage:
  kube-headroom check  [PATH... | -] [--format text|json|sarif|github] [--fail-on error|warning]
                       [--since REVISION] [--quiet] [--rule RULE]... [--fix] [--diff] [--unsafe]
                       [--require-complete | --allow-incomplete] [--no-render] [--timeout SECONDS]
  kube-headroom diff   [REVISION] [--format text|json|markdown] [--fail-on error|warning]
                       [--require-complete | --allow-incomplete] [--no-render] [--timeout SECONDS]
  kube-headroom report [PATH... | -] [--format text|json|markdown] [--environment NAME] [--no-render]
                       [--suggest-quota [--namespace NAME]] [--timeout SECONDS]
  kube-headroom fetch  [PATH...] [--since REVISION] [--update] [--timeout SECONDS]
  kube-headroom import [--context NAME] [--namespace NAME] [--environment NAME] [--write-config]
                       [--timeout SECONDS]
  kube-headroom measure [--context NAME] [--namespace NAME] [--prometheus URL | --krr FILE] [--days N]
                       [--label NAME=VALUE]... [--environment NAME] [--write-config] [--timeout SECONDS]
  kube-headroom explain [RULE]
  kube-headroom lsp --stdio

Options:
  --fail-on       The least severity that gives exit code 1. The default is error.
  --since         Only findings that are new or worse since the merge base with this revision.
                  For a fetch, also what that commit needs.
  --quiet         Only errors.
  --environment   Report on this environment alone, as the overview names it.
                  For import and measure, the environment that the context belongs to: its name, or
                  one of its values files or folders. The choice is written to .kube-headroom.yaml.
  --suggest-quota Print a ResourceQuota for each namespace, or for that of --namespace.
  --rule          Report and fix only this rule. It may be given several times. With --unsafe, it also
                  applies the rule's fixes that are decisions, such as raising a quota.
  --fix           Apply the safe fixes.
  --diff          Show the fixes as a diff, and write nothing.
  --unsafe        With --fix or --diff, also fixes that change an accepted value or guess a number.
  --require-complete
                  Exit with 2 if anything that asks for resources could not be counted.
                  With diff or --since, only what the change touches.
  --allow-incomplete
                  Do not exit with 2 for a changed size that is not counted, or for a program that
                  is missing or timed out.
  --no-render     Do not run kustomize or helm.
  --timeout       The time limit for each run of kustomize, helm or kubectl. The default is 30,
                  for a fetch 300, and for each query of measure 120.
  --update        Fetch again what is in the cache, since a branch or a range of versions moves on.
  --write-config  After an import or a measurement, map the context to the only environment, or to
                  the environment that has the context's name.
  --prometheus    Measure from this URL, and not from the cluster. It alone is sent
                  KUBE_HEADROOM_PROMETHEUS_TOKEN and KUBE_HEADROOM_PROMETHEUS_HEADERS.
  --krr           Take the advice in this JSON file of KRR's.
  --days          How far to look back in Prometheus. The default is ${DEFAULT_DAYS}.
  --label         Picks one cluster in a store that several share.
  --help, --version

diff compares the working tree with its merge base with REVISION: by default the repository's default branch.
check and diff exit with 0, with 1 for findings at or above --fail-on, and with 2 when they could not do their job.
`;

/** Its message is the one line that the user sees. */
export class UsageError extends Error {}

export interface Selection {
  readonly name: 'check' | 'diff' | 'report' | 'fetch';
  readonly paths: readonly string[];
  readonly render: boolean;
  /** The files whose sizes are to be traced, with or without a finding. */
  readonly traced?: readonly string[];
  readonly timeoutSeconds: number | undefined;
}

/** What makes check and diff fail. */
export interface Gate {
  readonly failOn: 'error' | 'warning';
  /** Undefined for the default, which fails only on what could hide a finding. */
  readonly completeness: 'require' | 'allow' | undefined;
}

export interface CheckCommand extends Selection, Gate {
  readonly name: 'check';
  readonly format: 'text' | 'json' | 'sarif' | 'github';
  readonly fixing: 'write' | 'diff' | undefined;
  readonly unsafe: boolean;
  readonly since: string | undefined;
  readonly isQuiet: boolean;
  /** Empty for all. */
  readonly rules: readonly string[];
}

export interface DiffCommand extends Selection, Gate {
  readonly name: 'diff';
  readonly revision: string | undefined;
  readonly format: 'text' | 'json' | 'markdown';
}

export interface ReportCommand extends Selection {
  readonly name: 'report';
  readonly environment: string | undefined;
  readonly suggestsQuota: boolean;
  readonly namespace: string | undefined;
  readonly format: 'text' | 'json' | 'markdown';
}

export interface FetchCommand extends Selection {
  readonly name: 'fetch';
  readonly update: boolean;
  readonly since: string | undefined;
}

export interface ImportCommand {
  readonly name: 'import';
  readonly context: string | undefined;
  readonly namespace: string | undefined;
  readonly environment: string | undefined;
  readonly writeConfig: boolean;
  readonly timeoutSeconds: number | undefined;
}

export interface MeasureCommand extends Omit<ImportCommand, 'name'> {
  readonly name: 'measure';
  readonly prometheus: string | undefined;
  readonly krr: string | undefined;
  readonly days: number | undefined;
  readonly labels: Readonly<Record<string, string>>;
}

export interface ExplainCommand {
  readonly name: 'explain';
  readonly rule: string | undefined;
}

export type Command =
  | CheckCommand
  | DiffCommand
  | ReportCommand
  | FetchCommand
  | ImportCommand
  | MeasureCommand
  | ExplainCommand
  | { readonly name: 'lsp' | 'help' | 'version' };

const FLAG = { type: 'boolean' } as const;
const TEXT = { type: 'string' } as const;
const NAMESPACE = { ...TEXT, short: 'n' } as const;
const SELECTING = { format: TEXT, 'no-render': FLAG, timeout: TEXT };
const GATING = { 'fail-on': TEXT, 'require-complete': FLAG, 'allow-incomplete': FLAG };
const ON_CLUSTER = { context: TEXT, namespace: NAMESPACE, environment: TEXT, 'write-config': FLAG, timeout: TEXT };

export function parseCommand([name, ...args]: readonly string[]): Command {
  const flags = [name, ...(args.includes('--') ? args.slice(0, args.indexOf('--')) : args)];
  if (name === 'help' || flags.includes('--help') || flags.includes('-h')) return { name: 'help' };
  if (flags.includes('--version')) return { name: 'version' };
  switch (name) {
    case 'check': {
      const { values, positionals } = parse(args, {
        ...SELECTING,
        ...GATING,
        rule: { ...TEXT, multiple: true },
        since: TEXT,
        quiet: FLAG,
        fix: FLAG,
        diff: FLAG,
        unsafe: FLAG,
      });
      const fixing = values.diff ? 'diff' : values.fix ? 'write' : undefined;
      if (values.unsafe && !fixing) throw new UsageError('--unsafe needs --fix or --diff.');
      if (fixing === 'write' && positionals.includes('-'))
        throw new UsageError('--fix cannot write to standard input. Use --diff.');
      const { since, quiet: isQuiet = false } = values;
      if (since !== undefined && fixing) throw new UsageError('--since cannot be combined with --fix or --diff.');
      if (since !== undefined && positionals.includes('-'))
        throw new UsageError('--since needs files in a repository, not standard input.');
      const format = oneOf('--format', values.format, ['text', 'json', 'sarif', 'github']);
      const { unsafe = false, rule: rules = [] } = values;
      return {
        name,
        ...selectionOf(positionals, values),
        format,
        ...gateOf(values),
        fixing,
        unsafe,
        rules,
        since,
        isQuiet,
      };
    }
    case 'diff': {
      const { values, positionals } = parse(args, { ...SELECTING, ...GATING }, 1);
      const format = oneOf('--format', values.format, ['text', 'json', 'markdown']);
      return {
        name,
        ...selectionOf([], values),
        revision: positionals[0],
        format,
        ...gateOf(values),
      };
    }
    case 'report': {
      const { values, positionals } = parse(args, {
        ...SELECTING,
        environment: TEXT,
        'suggest-quota': FLAG,
        namespace: NAMESPACE,
      });
      const format = oneOf('--format', values.format, ['text', 'json', 'markdown']);
      const { environment, namespace, 'suggest-quota': suggestsQuota = false } = values;
      if (suggestsQuota && format !== 'text')
        throw new UsageError('--suggest-quota prints YAML, and takes no --format.');
      if (namespace !== undefined && !suggestsQuota) throw new UsageError('--namespace needs --suggest-quota.');
      return { name, ...selectionOf(positionals, values), format, environment, suggestsQuota, namespace };
    }
    case 'fetch': {
      const { values, positionals } = parse(args, { update: FLAG, since: TEXT, timeout: TEXT });
      return { name, ...selectionOf(positionals, values), update: values.update === true, since: values.since };
    }
    case 'import':
      return { name, ...clusterChoiceOf(parse(args, ON_CLUSTER, 0).values) };
    case 'measure':
      return measureCommandOf(args);
    case 'explain':
      return { name, rule: parse(args, {}, 1).positionals[0] };
    case 'lsp':
      parse(args, { stdio: FLAG, clientProcessId: TEXT }, 0);
      return { name };
    default:
      throw new UsageError(
        `${name === undefined ? 'A command is needed' : `${name} is not a command`}. See kube-headroom --help.`,
      );
  }
}

type Parsed<T extends ParseArgsConfig['options']> = ReturnType<
  typeof parseArgs<{ options: T; allowPositionals: true }>
>;

function parse<T extends ParseArgsConfig['options']>(
  args: string[],
  options: T,
  mostPositionals = Infinity,
): Parsed<T> {
  let parsed: Parsed<T>;
  try {
    parsed = parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new UsageError(`${(error as Error).message.split(/\.\s|\n/)[0] ?? ''}. See kube-headroom --help.`);
  }
  const extra = parsed.positionals[mostPositionals];
  if (extra !== undefined) throw new UsageError(`Unexpected argument '${extra}'. See kube-headroom --help.`);
  return parsed;
}

export function gateOf(values: Parsed<typeof GATING>['values']): Gate {
  const { 'require-complete': requires, 'allow-incomplete': allows } = values;
  if (requires && allows) throw new UsageError('--require-complete cannot be combined with --allow-incomplete.');
  return {
    failOn: oneOf('--fail-on', values['fail-on'], ['error', 'warning']),
    completeness: requires ? 'require' : allows ? 'allow' : undefined,
  };
}

function clusterChoiceOf(values: Parsed<typeof ON_CLUSTER>['values']): Omit<ImportCommand, 'name'> {
  const { context, namespace, environment, timeout, 'write-config': writeConfig = false } = values;
  return { context, namespace, environment, writeConfig, timeoutSeconds: secondsOf(timeout) };
}

function measureCommandOf(args: string[]): MeasureCommand {
  const { values } = parse(
    args,
    { ...ON_CLUSTER, prometheus: TEXT, krr: TEXT, days: TEXT, label: { ...TEXT, multiple: true } },
    0,
  );
  const { prometheus, krr, label = [] } = values;
  const days = values.days === undefined ? undefined : Number(values.days);
  if (values.context === '') throw new UsageError('--context needs a name.');
  if (krr !== undefined && (prometheus ?? days ?? label[0]) !== undefined)
    throw new UsageError('--krr cannot be combined with --prometheus, --days or --label.');
  if (label.some((one) => !one.includes('='))) throw new UsageError('--label takes NAME=VALUE.');
  const labels = Object.fromEntries(
    label.map((one) => [one.slice(0, one.indexOf('=')), one.slice(one.indexOf('=') + 1)]),
  );
  return { name: 'measure', ...clusterChoiceOf(values), prometheus, krr, days, labels };
}

function selectionOf(
  paths: readonly string[],
  values: { 'no-render'?: boolean; timeout?: string },
): Omit<Selection, 'name'> {
  return {
    paths: paths.length > 0 ? paths : ['.'],
    render: !values['no-render'],
    timeoutSeconds: secondsOf(values.timeout),
  };
}

/** The first choice is the default. */
export function oneOf<const T extends string>(
  flag: string,
  value: string | undefined,
  choices: readonly [T, ...T[]],
): T {
  const chosen = value === undefined ? choices[0] : choices.find((choice) => choice === value);
  if (chosen === undefined) throw new UsageError(`${flag} takes ${choices.join(', ')}, not '${value ?? ''}'.`);
  return chosen;
}

function secondsOf(text: string | undefined): number | undefined {
  const seconds = text === undefined ? undefined : Number(text);
  if (seconds !== undefined && !(seconds > 0 && seconds <= 3600))
    throw new UsageError('--timeout takes a number of seconds, up to 3600.');
  return seconds;
}
