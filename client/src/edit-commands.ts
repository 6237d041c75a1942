import * as vscode from 'vscode';
import type { CommandAnswer, CommandName } from '../../server/src/lsp/protocol';
import { asText, withoutIcons } from './plain-text';
import type { Server } from './server';

const COMMANDS: readonly CommandName[] = ['addMissingRequests', 'addMemoryLimits', 'fixAll', 'makeGuaranteed'];
const STATUS_MS = 8000;

type Choice = CommandAnswer['choices'][number];

export function registerEditCommands(server: Server): vscode.Disposable[] {
  return COMMANDS.map((name) => vscode.commands.registerCommand(`kubeHeadroom.${name}`, () => run(server, name)));
}

async function run(server: Server, name: CommandName): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    void vscode.window.showInformationMessage('Open a manifest or a values file first.');
    return;
  }
  const { document } = editor;
  const { line, character } = editor.selection.active;
  const { version } = document;
  const answer = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window }, () =>
    server.request('kubeHeadroom/command', { name, uri: document.uri.toString(), position: { line, character } }),
  );
  const choice = answer.choices.length > 1 ? await pick(answer.choices) : answer.choices[0];
  if (choice && !choice.edit) {
    void vscode.window.showWarningMessage(asText(`Nothing was changed: ${choice.detail}.`));
  } else if (choice?.edit && !(document.version === version && (await server.applyEdit(choice.edit)))) {
    void vscode.window.showWarningMessage('The file changed meanwhile, so nothing was done. Run the command again.');
  } else if (answer.isBlocked) {
    void showObstacle(server, answer);
  } else if (choice) {
    vscode.window.setStatusBarMessage(withoutIcons(answer.message || choice.detail), STATUS_MS);
  } else if (answer.message) {
    void vscode.window.showInformationMessage(asText(answer.message));
  }
}

async function pick(choices: readonly Choice[]): Promise<Choice | undefined> {
  const items = choices
    .toSorted((left, right) => Number(!left.edit) - Number(!right.edit))
    .map((choice) => ({
      label: (choice.edit ? '' : '$(circle-slash) ') + withoutIcons(choice.title),
      detail: withoutIcons(choice.edit ? choice.detail : `Not possible: ${choice.detail}.`),
      choice,
    }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Requests must equal limits. Which should change?' }))
    ?.choice;
}

async function showObstacle(server: Server, { message, location }: CommandAnswer): Promise<void> {
  const chosen = await vscode.window.showWarningMessage(asText(message), ...(location ? ['Show'] : []));
  if (!chosen || !location) return;
  const { uri, range } = server.converter.asLocation(location);
  await vscode.window.showTextDocument(uri, { selection: range });
}
