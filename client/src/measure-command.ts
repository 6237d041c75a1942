import * as vscode from 'vscode';
import type { ClusterLabels, ImportResult, MeasureParams, Requests } from '../../server/src/lsp/protocol';
import { withDialog, type Dialog } from './dialog';
import { askNamespace, pickContext, pickKubectlContext, saveInFolder, withProgress } from './import-command';
import { escapeIcons, escapeLinks } from './plain-text';
import type { Server } from './server';

const TITLE = 'Measure usage';
const LAST_URL_KEY = 'lastPrometheusUrl';

type Source = Partial<Pick<MeasureParams, 'prometheus' | 'krr' | 'context'>>;
type Choices = Requests['kubeHeadroom/measureChoices'][1];

export function measureUsage(server: Server, { secrets, workspaceState }: vscode.ExtensionContext): Promise<void> {
  return saveInFolder(server, TITLE, async (folder) => {
    const choices = await server.request('kubeHeadroom/measureChoices', { folder });
    const params = await withDialog(TITLE, async (dialog) => {
      const source = await pickSource(dialog, choices, folder, workspaceState);
      if (!source) return undefined;
      const context = source.context ?? (await askContext(dialog, server, folder, source, choices.contexts));
      if (!context) return undefined;
      const scope = await askNamespace(dialog);
      return scope && { ...source, folder, context, ...scope };
    });
    return params && measure(server, secrets, params);
  });
}

/** Picking a URL from the config is consent to contact it, so the URL is shown in full and is never the first item. */
async function pickSource(
  dialog: Dialog,
  { stores }: Choices,
  folder: string,
  state: vscode.Memento,
): Promise<Source | undefined> {
  const items: (vscode.QuickPickItem & { choose: () => Source | Promise<Source | undefined> })[] = [
    {
      label: 'The cluster',
      detail:
        'Uses kubectl to query Prometheus in the cluster, or falls back to VPA recommendations and the metrics API',
      choose: () => ({}),
    },
    ...stores.map(({ url, context }) => ({
      label: escapeIcons(URL.canParse(url) ? new URL(url).href : url),
      detail: escapeIcons(
        `Connect to this URL, which is set in .kube-headroom.yaml${context ? ` for ${context}` : ''}`,
      ),
      choose: () => ({ prometheus: url, context }),
    })),
    {
      label: 'Prometheus at a URL…',
      detail: 'Also works with Thanos, Mimir or VictoriaMetrics',
      choose: () => askUrl(dialog, state),
    },
    {
      label: "KRR's JSON…",
      detail: 'The output of krr simple --formatter json',
      choose: () => pickKrrFile(dialog, folder),
    },
  ];
  return (await dialog.pick(items, 'Select the source of the usage data'))?.choose();
}

async function askUrl(dialog: Dialog, workspaceState: vscode.Memento): Promise<Source | undefined> {
  const text = await dialog.askText({
    prompt: 'The base URL of the Prometheus server (the part before /api/v1)',
    placeholder: 'http://localhost:9090',
    value: workspaceState.get(LAST_URL_KEY),
    validate: (value) =>
      /^https?:\/\/[^@\s/]+(?:\/\S*)?$/.test(value.trim())
        ? undefined
        : 'Enter an http or https URL without a password.',
  });
  if (text === undefined) return undefined;
  // The query string may contain a key, so it is not stored.
  await workspaceState.update(LAST_URL_KEY, text.trim().replace(/\?.*/, ''));
  return { prometheus: text.trim() };
}

async function pickKrrFile(dialog: Dialog, folder: string): Promise<Source | undefined> {
  // In a remote window the file picker replaces the open question, which would count as cancelling it.
  dialog.close();
  const [file] =
    (await vscode.window.showOpenDialog({ title: "KRR's JSON", defaultUri: vscode.Uri.parse(folder) })) ?? [];
  return file && { krr: file.toString() };
}

async function askContext(
  dialog: Dialog,
  server: Server,
  folder: string,
  source: Source,
  configuredContexts: string[],
): Promise<string | undefined> {
  if ((source.prometheus ?? source.krr) === undefined) return pickKubectlContext(dialog, server, folder);
  // A URL or a file needs no kubectl, but the measurements still need a context name.
  const { contexts, current } = await server
    .request('kubeHeadroom/contexts', { folder })
    .catch(() => ({ contexts: [], current: undefined }));
  const allContexts = [...new Set([...configuredContexts, ...contexts])];
  const placeholder = 'Which cluster are these measurements from?';
  const anotherName = { context: '', label: 'Another name…' };
  const picked =
    allContexts.length > 0 ? await pickContext(dialog, placeholder, allContexts, current, anotherName) : '';
  if (picked !== '') return picked;
  return (await dialog.askText({ prompt: `${placeholder} Enter a name such as prod.` }))?.trim();
}

async function pickCluster(context: string, clusters: readonly ClusterLabels[]): Promise<ClusterLabels | undefined> {
  const items = clusters
    .map((labels) => ({
      labels,
      label: escapeIcons(
        Object.entries(labels)
          .map(([name, value]) => (value === '' ? `no ${name} label` : `${name}=${value}`))
          .join(', '),
      ),
      matchesContext: Object.values(labels).includes(context),
    }))
    .sort((left, right) => Number(right.matchesContext) - Number(left.matchesContext));
  const placeholder = `The Prometheus server contains data for several clusters. Which cluster is context ${context}?`;
  return (await withDialog(TITLE, (dialog) => dialog.pick(items, placeholder)))?.labels;
}

/** Retries after asking for a cluster or for credentials, if needed. Credentials are stored for their URL only. */
async function measure(
  server: Server,
  secrets: vscode.SecretStorage,
  params: MeasureParams,
): Promise<ImportResult | undefined> {
  // The key is the URL without its query string and trailing slashes.
  const secretKey = params.prometheus?.replace(/\/*(?:\?.*)?$/, '');
  let labels: ClusterLabels | undefined;
  for (let credentials = secretKey && (await secrets.get(secretKey)); ;) {
    const answer = await withProgress(server, `Measuring ${params.context}`, (token) =>
      server.request('kubeHeadroom/measure', { ...params, credentials, labels }, token),
    );
    if (answer && 'clusters' in answer) {
      const picked = await pickCluster(params.context, answer.clusters);
      if (!picked) return undefined;
      labels = { ...labels, ...picked };
      continue;
    }
    if (!answer || !('refusal' in answer)) {
      if (secretKey && credentials && answer) await secrets.store(secretKey, credentials);
      return answer;
    }
    credentials = await withDialog(TITLE, (dialog) =>
      dialog.askText({
        password: true,
        placeholder: 'A bearer token, or headers such as X-Scope-OrgID: team; Authorization: Basic …',
        prompt: escapeLinks(
          `${answer.refusal} Your credentials are kept in VS Code's secret storage and are sent only to this URL.`,
        ),
      }),
    );
    if (!credentials) return undefined;
  }
}
