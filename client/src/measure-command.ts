import * as vscode from 'vscode';
import type { ImportResult, Labels, MeasureParams, Requests } from '../../server/src/lsp/protocol';
import { askNamespace, pickContext, pickKubectlContext, saveInFolder, withProgress } from './cluster-steps';
import { asText, withoutIcons } from './plain-text';
import type { Server } from './server';

const TITLE = 'Measure usage';
const LAST_URL = 'lastPrometheusUrl';
/** A URL or a token is often fetched from another window. */
const STAYING = { title: TITLE, ignoreFocusOut: true };

type Source = Partial<Pick<MeasureParams, 'prometheus' | 'krr' | 'context'>>;
type Choices = Requests['kubeHeadroom/measureChoices'][1];

export function measureUsage(server: Server, { secrets, workspaceState }: vscode.ExtensionContext): Promise<void> {
  return saveInFolder(server, TITLE, async (folder) => {
    const choices = await server.request('kubeHeadroom/measureChoices', { folder });
    const source = await pickSource(choices, folder, workspaceState);
    const context = source && (source.context ?? (await askContext(server, folder, source, choices)));
    const scope = context ? await askNamespace(TITLE) : undefined;
    return context && scope ? measure(server, secrets, { ...source, folder, context, ...scope }) : undefined;
  });
}

/** To pick a URL of the config's is to agree to it, so it is shown whole and is never the first choice. */
async function pickSource({ stores }: Choices, folder: string, memory: vscode.Memento): Promise<Source | undefined> {
  const items: (vscode.QuickPickItem & { choose: () => Source | Promise<Source | undefined> })[] = [
    {
      label: 'The cluster',
      detail: 'Through your kubectl: its Prometheus, or else VPA recommendations and the metrics API',
      choose: () => ({}),
    },
    ...stores.map(({ url, context }) => ({
      label: withoutIcons(URL.canParse(url) ? new URL(url).href : url),
      detail: withoutIcons(`Contact this URL, which the workspace's config names${context ? ` for ${context}` : ''}`),
      choose: () => ({ prometheus: url, context }),
    })),
    { label: 'Prometheus at a URL…', detail: 'Also Thanos, Mimir or VictoriaMetrics', choose: () => askUrl(memory) },
    { label: "KRR's JSON…", detail: 'From krr simple --formatter json', choose: () => pickKrrFile(folder) },
  ];
  return (await vscode.window.showQuickPick(items, { title: TITLE, placeHolder: 'Where to measure from' }))?.choose();
}

async function askUrl(memory: vscode.Memento): Promise<Source | undefined> {
  const text = await vscode.window.showInputBox({
    ...STAYING,
    prompt: 'The URL of Prometheus, up to /api/v1',
    placeHolder: 'http://localhost:9090',
    value: memory.get(LAST_URL),
    validateInput: (value) =>
      /^https?:\/\/[^@\s/]+(?:\/\S*)?$/.test(value.trim())
        ? undefined
        : 'Write an http or https URL without a password.',
  });
  if (text === undefined) return undefined;
  // A query may hold a key.
  await memory.update(LAST_URL, text.trim().replace(/\?.*/, ''));
  return { prometheus: text.trim() };
}

async function pickKrrFile(folder: string): Promise<Source | undefined> {
  const [file] =
    (await vscode.window.showOpenDialog({ title: "KRR's JSON", defaultUri: vscode.Uri.parse(folder) })) ?? [];
  return file && { krr: file.toString() };
}

async function askContext(server: Server, folder: string, source: Source, named: Choices): Promise<string | undefined> {
  if ((source.prometheus ?? source.krr) === undefined) return pickKubectlContext(server, TITLE, folder);
  // A URL or a file needs no kubectl, but its measurements need a name.
  const { contexts, current } = await server
    .request('kubeHeadroom/contexts', { folder })
    .catch(() => ({ contexts: [], current: undefined }));
  const all = [...new Set([...named.contexts, ...contexts])];
  const placeHolder = 'Which cluster are these figures from?';
  const other = { context: '', label: 'Another name…' };
  const picked = all.length > 0 ? await pickContext({ title: TITLE, placeHolder }, all, current, other) : '';
  if (picked !== '') return picked;
  return (await vscode.window.showInputBox({ ...STAYING, prompt: `${placeHolder} Give a name such as prod.` }))?.trim();
}

async function pickCluster(context: string, clusters: readonly Labels[]): Promise<Labels | undefined> {
  const items = clusters
    .map((labels) => ({
      labels,
      label: withoutIcons(
        Object.entries(labels)
          .map(([name, value]) => (value === '' ? `no ${name} label` : `${name}=${value}`))
          .join(', '),
      ),
      isNamesake: Object.values(labels).includes(context),
    }))
    .sort((left, right) => Number(right.isNamesake) - Number(left.isNamesake));
  const placeHolder = `The store holds several clusters. Which one is context ${context}?`;
  return (await vscode.window.showQuickPick(items, { ...STAYING, placeHolder }))?.labels;
}

/** Credentials are asked for once a URL wants them, and are kept for that URL alone. */
async function measure(
  server: Server,
  secrets: vscode.SecretStorage,
  params: MeasureParams,
): Promise<ImportResult | undefined> {
  const key = params.prometheus?.replace(/\/*(?:\?.*)?$/, '');
  let labels: Labels | undefined;
  for (let credentials = key && (await secrets.get(key)); ;) {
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
      if (key && credentials && answer) await secrets.store(key, credentials);
      return answer;
    }
    credentials = await vscode.window.showInputBox({
      ...STAYING,
      password: true,
      placeHolder: 'A bearer token, or headers such as X-Scope-OrgID: team; Authorization: Basic …',
      prompt: asText(`${answer.refusal} What you enter is kept in VS Code's secret storage, for this URL alone.`),
    });
    if (!credentials) return undefined;
  }
}
