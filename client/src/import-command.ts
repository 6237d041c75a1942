// The Import from Cluster command, and the dialogs that it shares with Measure Usage.
import * as vscode from 'vscode';
import type { EnvironmentChoice, ImportResult, MappingTarget } from '../../server/src/lsp/protocol';
import { withDialog, type Dialog } from './dialog';
import { notify } from './notification';
import { escapeIcons, escapeLinks } from './plain-text';
import type { Server } from './server';
import { inWorkspaceFolder, showConfigResult } from './workspace-config';

const MAX_PROMPTS_SHOWN = 3;

/** Imports or measures with `readAndSave`, then asks which environment the kubectl context belongs to. */
export function saveInFolder(
  server: Server,
  title: string,
  readAndSave: (folder: string) => Promise<ImportResult | undefined>,
): Promise<void> {
  return inWorkspaceFolder(async (folder) => {
    const saved = await readAndSave(folder);
    if (saved) await offerMapping(server, title, folder, saved);
  });
}

export async function pickKubectlContext(dialog: Dialog, server: Server, folder: string): Promise<string | undefined> {
  const { contexts, current } = await server.request('kubeHeadroom/contexts', { folder });
  if (contexts.length === 0) throw new Error('Your kubeconfig has no contexts.');
  return pickContext(dialog, 'The kubectl context to read', contexts, current);
}

/** The current context comes first. `extraItems` come last, and are shown whatever the user types. */
export async function pickContext(
  dialog: Dialog,
  placeholder: string,
  contexts: readonly string[],
  current: string | undefined,
  ...extraItems: { context: string; label: string }[]
): Promise<string | undefined> {
  const items = contexts
    .map((context) => ({ context, label: escapeIcons(context), description: context === current ? 'current' : '' }))
    // Only the current context has a description, so this sorts it to the top.
    .sort((left, right) => right.description.length - left.description.length);
  const allItems = [...items, ...extraItems.map((item) => ({ ...item, alwaysShow: true }))];
  return (await dialog.pick(allItems, placeholder))?.context;
}

/** Returns undefined if the user cancels. */
export async function askNamespace(dialog: Dialog): Promise<{ namespace: string | undefined } | undefined> {
  const text = await dialog.askText({
    prompt: 'A namespace. Leave this empty to read all namespaces that you have access to.',
  });
  return text === undefined ? undefined : { namespace: text.trim() || undefined };
}

/** Runs a request while showing its progress and kubectl's prompts. Returns undefined if the user cancels. */
export function withProgress<T>(
  server: Server,
  title: string,
  request: (token: vscode.CancellationToken) => Promise<T>,
): Thenable<T | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: escapeLinks(title), cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    // Several prompts are shown together, because a login may print its URL and its code separately.
    const prompts: string[] = [];
    let percent = 0;
    const listeners = [
      server.onNotification('kubeHeadroom/importPrompt', ({ text }) => {
        prompts.push(text);
        progress.report({ message: escapeLinks(`kubectl says: ${prompts.slice(-MAX_PROMPTS_SHOWN).join(' ')}`) });
      }),
      server.onNotification('kubeHeadroom/measureProgress', ({ done, total, message }) => {
        const increment = Math.max(0, (100 * done) / total - percent);
        percent += increment;
        progress.report({ message: escapeLinks(message), ...(increment > 0 && { increment }) });
      }),
    ];
    try {
      return await request(token);
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      throw error;
    } finally {
      for (const listener of listeners) listener.dispose();
    }
  });
}

async function offerMapping(server: Server, title: string, folder: string, saved: ImportResult): Promise<void> {
  const { headline, summary, missing, isMapped, mappedEnvironments, choices, context, namespace } = saved;
  const result = { headline, warnings: missing, details: [summary] };
  const askEnvironment = (): Promise<MappingTarget | undefined> =>
    withDialog(title, (dialog) => askForEnvironment(dialog, saved));
  const askAfterNotifying = async (): Promise<MappingTarget | undefined> => {
    const appliesTo = isMapped
      ? `It applies to ${mappedEnvironments.join(', ')}.`
      : 'No environment uses this context yet.';
    const buttons = choices.length > 0 ? [isMapped ? 'Add an Environment' : 'Choose an Environment'] : [];
    return (await notify(server, { ...result, headline: `${headline} ${appliesTo}` }, buttons))
      ? askEnvironment()
      : undefined;
  };
  // A new context is asked about at once. If the user dismisses the question, the notification's button repeats it.
  const firstAnswer = isMapped || choices.length === 0 ? undefined : await askEnvironment();
  const mappingTarget = firstAnswer ?? (await askAfterNotifying());
  if (!mappingTarget) return;
  const mapped = await server.request('kubeHeadroom/mapContext', { ...mappingTarget, folder, context, namespace });
  await showConfigResult(server, mapped, firstAnswer && result);
}

/** Enter picks the first item, so that is the suggested environment if there is one, and otherwise "None for now". */
async function askForEnvironment(
  dialog: Dialog,
  { context, choices }: ImportResult,
): Promise<MappingTarget | undefined> {
  const toItem = ({ name, contexts }: EnvironmentChoice): vscode.QuickPickItem & { environment?: string } => ({
    label: name === '.' ? 'The root folder' : escapeIcons(name),
    description: contexts.length > 0 ? escapeIcons(`currently mapped to context ${contexts.join(', ')}`) : '',
    environment: name,
  });
  const byPath = { label: 'A values file, folder or glob…', alwaysShow: true };
  const items: ReturnType<typeof toItem>[] = [
    ...choices.filter(({ isSuggested }) => isSuggested).map(toItem),
    { label: 'None for now' },
    ...choices.filter(({ isSuggested }) => !isSuggested).map(toItem),
    byPath,
  ];
  const picked = await dialog.pick(items, `Which environment does context ${context} belong to?`);
  if (picked !== byPath) return picked?.environment === undefined ? undefined : { environment: picked.environment };
  const prompt = 'A values file, folder or glob that belongs to this cluster, relative to the workspace folder';
  const match = (await dialog.askText({ prompt }))?.trim();
  return match ? { match } : undefined;
}

const TITLE = 'Import from cluster';

export function importFromCluster(server: Server): Promise<void> {
  return saveInFolder(server, TITLE, async (folder) => {
    const params = await withDialog(TITLE, async (dialog) => {
      const context = await pickKubectlContext(dialog, server, folder);
      if (context === undefined) return undefined;
      const scope = await askNamespace(dialog);
      return scope && { folder, context, ...scope };
    });
    if (!params) return undefined;
    return withProgress(server, `Importing from ${params.context}`, (token) =>
      server.request('kubeHeadroom/import', params, token),
    );
  });
}
