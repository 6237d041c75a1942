// The Set Up Environments command. The server leads the dialog, and this file shows its questions.
import * as vscode from 'vscode';
import type { PickQuestion } from '../../server/src/lsp/protocol';
import { withDialog, type Dialog } from './dialog';
import { escapeIcons } from './plain-text';
import type { Server } from './server';
import { inWorkspaceFolder, showConfigResult } from './workspace-config';

const TITLE = 'Set up environments';

export function registerSetupCommand(server: Server): vscode.Disposable[] {
  let latestDialog: Dialog | undefined;
  const setUp = async (folder: string): Promise<void> => {
    const result = await withDialog(TITLE, (dialog) => {
      latestDialog = dialog;
      dialog.showBusy('Detecting environments…');
      return server.request('kubeHeadroom/setUp', { folder });
    });
    if (result) await showConfigResult(server, result);
  };
  return [
    vscode.commands.registerCommand('kubeHeadroom.setUpEnvironments', () => inWorkspaceFolder(setUp)),
    server.onRequest('kubeHeadroom/pick', async (question) =>
      latestDialog ? pickOption(latestDialog, question) : null,
    ),
    server.onRequest('kubeHeadroom/askText', async (question) => (await latestDialog?.askText(question)) ?? null),
  ];
}

async function pickOption(dialog: Dialog, { prompt, options }: PickQuestion): Promise<number | null> {
  const items = options.flatMap(({ label, description = '', heading }, index) => [
    ...(heading !== undefined && heading !== options[index - 1]?.heading
      ? [{ label: heading, kind: vscode.QuickPickItemKind.Separator, index }]
      : []),
    { label: escapeIcons(label), description: escapeIcons(description), index },
  ]);
  return (await dialog.pick(items, prompt))?.index ?? null;
}
