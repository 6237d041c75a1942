import * as vscode from 'vscode';
import type { CommandAnswer, CommandName } from '../../server/src/lsp/protocol';
import { asText, withoutIcons } from './plain-text';
import type { Server } from './server';

/** Each command, and what it asks where there is a choice. */
const COMMANDS: Record<CommandName, string> = {
  addMissingRequests: '',
  addMemoryLimits: '',
  fixAll: '',
  makeGuaranteed: 'Requests must equal limits. Which should change?',
  rightSizeContainer: 'Which should be set to its measured use?',
  rightSizeFile: '',
  rightSizeEnvironment: 'The changed files are opened, and are not saved.',
};
const STATUS_MS = 8000;

type Choice = CommandAnswer['choices'][number];

export function registerEditCommands(server: Server): vscode.Disposable[] {
  return (Object.keys(COMMANDS) as CommandName[]).map((name) =>
    vscode.commands.registerCommand(`kubeHeadroom.${name}`, () => run(server, name)),
  );
}

async function run(server: Server, name: CommandName): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const isOnEnvironment = name === 'rightSizeEnvironment';
  if (!editor && !isOnEnvironment) {
    void vscode.window.showInformationMessage('Open a manifest or a values file first.');
    return;
  }
  const { line = 0, character = 0 } = editor?.selection.active ?? {};
  const { uri, version } = editor?.document ?? {};
  const answer = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window }, () =>
    server.request('kubeHeadroom/command', { name, uri: uri?.toString(), position: { line, character } }),
  );
  // An edit of a whole environment is never made unasked.
  const choice =
    answer.choices.length > (isOnEnvironment ? 0 : 1) ? await pick(answer.choices, COMMANDS[name]) : answer.choices[0];
  if (choice && !choice.edit) {
    void vscode.window.showWarningMessage(asText(`Nothing was changed: ${choice.detail}.`));
  } else if (choice?.edit && !(editor?.document.version === version && (await server.applyEdit(choice.edit)))) {
    void vscode.window.showWarningMessage('The file changed meanwhile, so nothing was done. Run the command again.');
  } else if (answer.isBlocked) {
    void showObstacle(server, answer);
  } else if (choice) {
    vscode.window.setStatusBarMessage(withoutIcons(answer.message || choice.detail || choice.title), STATUS_MS);
  } else if (answer.message) {
    void vscode.window.showInformationMessage(asText(answer.message));
  }
}

async function pick(choices: readonly Choice[], placeHolder: string): Promise<Choice | undefined> {
  const items = choices
    .toSorted((left, right) => Number(!left.edit) - Number(!right.edit))
    .map((choice) => ({
      label: (choice.edit ? '' : '$(circle-slash) ') + withoutIcons(choice.title),
      detail: withoutIcons(choice.edit ? choice.detail : `Not possible: ${choice.detail}.`),
      choice,
    }));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.choice;
}

async function showObstacle(server: Server, { message, location }: CommandAnswer): Promise<void> {
  const chosen = await vscode.window.showWarningMessage(asText(message), ...(location ? ['Show'] : []));
  if (!chosen || !location) return;
  const { uri, range } = server.converter.asLocation(location);
  await vscode.window.showTextDocument(uri, { selection: range });
}
