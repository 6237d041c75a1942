import * as vscode from 'vscode';
import type { ImportResult } from '../../server/src/lsp/protocol';
import { asText } from './plain-text';
import type { Server } from './server';

const TITLE = 'Import from cluster';
const SHOWN_PROMPTS = 3;

export async function importFromCluster(server: Server): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void vscode.window.showErrorMessage('Open a folder first: the snapshot is saved in it.');
    return;
  }
  const folder = (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())?.uri.toString();
  try {
    const imported = folder && (await askAndImport(server, folder));
    if (imported) await offerMapping(server, folder, imported);
  } catch (error) {
    void vscode.window.showErrorMessage(asText(error instanceof Error ? error.message : String(error)));
  }
}

async function askAndImport(server: Server, folder: string): Promise<ImportResult | undefined> {
  const { contexts, current } = await server.request('kubeHeadroom/contexts', { folder });
  if (contexts.length === 0) throw new Error('kubectl has no contexts.');
  const items = contexts
    .map((label) => ({ label, description: label === current ? 'current' : '' }))
    .sort((left, right) => right.description.length - left.description.length);
  const context = (
    await vscode.window.showQuickPick(items, { title: TITLE, placeHolder: 'The kubectl context to read' })
  )?.label;
  if (context === undefined) return undefined;
  const namespace = await vscode.window.showInputBox({
    title: TITLE,
    prompt: 'A namespace, or nothing for all that you may list',
  });
  if (namespace === undefined) return undefined;
  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: asText(`Importing from ${context}`),
    cancellable: true,
  };
  return vscode.window.withProgress(progress, async (shown, token) => {
    // A login may give its address and its code one after the other.
    const said: string[] = [];
    const listening = server.onNotification('kubeHeadroom/importPrompt', ({ text }) => {
      said.push(text);
      shown.report({ message: asText(`kubectl says: ${said.slice(-SHOWN_PROMPTS).join(' ')}`) });
    });
    try {
      return await server.request(
        'kubeHeadroom/import',
        { folder, context, namespace: namespace.trim() || undefined },
        token,
      );
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      throw error;
    } finally {
      listening.dispose();
    }
  });
}

async function offerMapping(
  server: Server,
  folder: string,
  { summary, missing, isMapped, context, namespace }: ImportResult,
): Promise<void> {
  const text = asText([summary, ...missing, isMapped ? '' : 'It applies to no file yet.'].join(' '));
  const choices = isMapped ? [] : ['Choose Files'];
  const chosen = await (missing.length > 0
    ? vscode.window.showWarningMessage(text, ...choices)
    : vscode.window.showInformationMessage(text, ...choices));
  const match =
    chosen &&
    (await vscode.window.showInputBox({
      title: TITLE,
      value: '**',
      prompt: 'The folder or glob that is applied to this cluster',
    }));
  if (!match) return;
  const mapped = await server.request('kubeHeadroom/mapContext', { folder, match, context, namespace });
  void (mapped.warning
    ? vscode.window.showWarningMessage(asText(`${mapped.summary} ${mapped.warning}`))
    : vscode.window.showInformationMessage(asText(mapped.summary)));
  await vscode.window.showTextDocument(vscode.Uri.parse(mapped.uri));
}
