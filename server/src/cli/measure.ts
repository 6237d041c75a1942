import { relativeTo } from '../base/paths';
import type { Config } from '../config/config';
import { listContexts } from '../config/project-files';
import { CONFIG_FILE } from '../config/schema';
import { selectPrometheusEntries } from '../config/usage';
import { ClusterError, Kubectl, type KubectlOptions } from '../host/cluster/kubectl';
import { readConfigFile } from '../host/files/config-file';
import { resolveArgument } from '../host/files/disk';
import { findProjectRoot } from '../host/files/workspace-files';
import { measure, MEASURE_TIMEOUT_SECONDS } from '../host/measure/measure';
import { PrometheusError } from '../host/measure/prometheus-client';
import { openKrr } from '../host/measure/read-krr';
import { describeUrl, toAuthorizationHeader } from '../host/measure/transports';
import { getSoleItem } from '../render/trace';
import { UsageError } from './arguments';
import { listRules } from './explain';
import { offerMapping } from './offer-mapping';
import type { MeasureOptions } from './subcommands';
import { clearProgress, confirm, printError, printLine, relayPrompt, showProgress } from './terminal';

const [TOKEN, HEADERS] = ['KUBE_HEADROOM_PROMETHEUS_TOKEN', 'KUBE_HEADROOM_PROMETHEUS_HEADERS'];

export async function runMeasure(command: MeasureOptions): Promise<number> {
  if (command.context === '') throw new UsageError('--context requires a name.');
  if (command.krr !== undefined && (command.prometheus ?? command.days ?? command.label) !== undefined)
    throw new UsageError('--krr cannot be combined with --prometheus, --days or --label.');
  const { namespace, days, writeConfig, timeout: timeoutSeconds = MEASURE_TIMEOUT_SECONDS } = command;
  const credentials = takeCredentials();
  const cwd = resolveArgument('.');
  const root = findProjectRoot(cwd) ?? cwd;
  const config = await readConfigFile(root, listRules());
  const options = { folder: cwd, timeoutSeconds, onPrompt: relayPrompt };
  const krr = command.krr === undefined ? undefined : await openKrr(command.krr);
  const context =
    command.context ?? getSoleItem(krr?.contexts ?? []) ?? (await findDefaultContext(command, config, options));
  const entries = krr ? [] : selectPrometheusEntries(config.prometheus, context);
  const url = command.prometheus ?? (await confirmUrl(entries[0]?.url, credentials));
  const { file, summary, failures, notes } = await measure({
    ...options,
    root,
    context,
    namespace,
    days,
    krr,
    prometheus: url === undefined ? undefined : { url, credentials },
    stores: config.prometheus,
    labels: command.label ?? {},
    onProgress(done, total, message) {
      showProgress(() => `${message}${total > 1 ? `: ${Math.floor((100 * done) / total)}%` : ''}`);
    },
  }).catch((error: unknown) => {
    const lacksCredentials = error instanceof PrometheusError && error.kind === 'credentials';
    throw lacksCredentials
      ? new UsageError(`${error.message} Set ${TOKEN} to send a token, or ${HEADERS} to send headers.`)
      : error;
  });
  clearProgress();
  printLine(`${summary} Written to ${relativeTo(cwd, file)}.`);
  [...failures, ...notes].forEach(printError);
  const { environment } = command;
  const { analysis } = await offerMapping({ root, context, namespace, environment, writeConfig, timeoutSeconds });
  const mismatch = analysis.describeNameMismatch(root, context);
  if (mismatch) printError(mismatch);
  return failures.length > 0 ? 2 : 0;
}

/**
 * Reads the Prometheus credentials and removes them from the environment, so that kubectl and its plugins do not get
 * them.
 */
function takeCredentials(): string {
  const [token, headers = ''] = [TOKEN, HEADERS].map((name) => process.env[name]?.trim());
  for (const name of [TOKEN, HEADERS]) Reflect.deleteProperty(process.env, name);
  return `${token ? toAuthorizationHeader(token) : ''}\n${headers}`.trim();
}

/**
 * Returns kubectl's current context. Measuring from a URL or a file works without kubectl, if the config names exactly
 * one context to save the measurements under.
 */
async function findDefaultContext(
  { prometheus, krr }: MeasureOptions,
  config: Config,
  options: KubectlOptions,
): Promise<string> {
  try {
    return await new Kubectl(options).getCurrentContext();
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    const named = (prometheus ?? krr ?? config.prometheus[0]) ? getSoleItem(listContexts(config)) : undefined;
    if (named !== undefined) return named;
    throw new UsageError(`${error.message} Specify the cluster with --context.`);
  }
}

/**
 * Asks before contacting a URL from the config, because anyone who can edit the config could have the token sent there.
 */
async function confirmUrl(url: string | undefined, credentials: string): Promise<string | undefined> {
  if (url === undefined) return undefined;
  const name = describeUrl(url);
  if (
    await confirm(
      `${CONFIG_FILE} specifies the Prometheus server ${name}. Connect to it${credentials ? ' and send it your token' : ''}? [y/N] `,
    )
  )
    return url;
  printError(
    `The Prometheus server ${name} from ${CONFIG_FILE} was not contacted. To use it, pass its URL with --prometheus.`,
  );
  return undefined;
}
