import * as vscode from 'vscode';
import type { Server } from './server';

/** Each palette command applies the first code action of one kind. */
const COMMANDS = [
  [
    'addMissingRequests',
    'source.addMissingRequests.kubeHeadroom',
    'No container in this file lacks a request that can be added.',
  ],
  [
    'addMemoryLimits',
    'source.addMemoryLimits.kubeHeadroom',
    'No container in this file lacks a memory limit that can be added.',
  ],
  ['fixAll', 'source.fixAll.kubeHeadroom', 'Nothing in this file has a safe fix.'],
  [
    'makeGuaranteed',
    'refactor.rewrite.guaranteed',
    'The cursor is not in a workload that can be made Guaranteed, or it already is.',
  ],
] as const;

export function registerEditCommands(server: Server): vscode.Disposable[] {
  return COMMANDS.map(([name, kind, whenNothing]) =>
    vscode.commands.registerCommand(`kubeHeadroom.${name}`, async () => {
      const editor = vscode.window.activeTextEditor;
      await server.start();
      const actions = editor
        ? await vscode.commands.executeCommand<vscode.CodeAction[]>(
            'vscode.executeCodeActionProvider',
            editor.document.uri,
            editor.selection,
            kind,
            1,
          )
        : [];
      const edit = actions[0]?.edit;
      if (edit?.size) await vscode.workspace.applyEdit(edit);
      else void vscode.window.showInformationMessage(whenNothing);
    }),
  );
}
