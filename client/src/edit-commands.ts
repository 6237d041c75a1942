import * as vscode from 'vscode';
import type { CommandAnswer, CommandName } from '../../server/src/lsp/protocol';
import { escapeIcons, escapeLinks } from './plain-text';
import type { Server } from './server';

/** The prompt of each command, for when it offers several choices. */
const PROMPTS: Record<CommandName, string> = {
  addMissingRequests: '',
  addMemoryLimits: '',
  fixAll: '',
  makeGuaranteed: 'Requests must equal limits. Which should change?',
  rightSizeContainer: 'Which container should be right-sized to its measured usage?',
  rightSizeFile: '',
  rightSizeEnvironment: 'The changed files will be opened, but not saved.',
};
const STATUS_MESSAGE_MS = 8000;

type Choice = CommandAnswer['choices'][number];

export function registerEditCommands(server: Server): vscode.Disposable[] {
  return (Object.keys(PROMPTS) as CommandName[]).map((name) =>
    vscode.commands.registerCommand(`kubeHeadroom.${name}`, () => runCommand(server, name)),
  );
}

async function runCommand(server: Server, name: CommandName): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const editsEnvironment = name === 'rightSizeEnvironment';
  if (!editor && !editsEnvironment) {
    void vscode.window.showInformationMessage('Open a manifest or a values file first.');
    return;
  }
  const { line = 0, character = 0 } = editor?.selection.active ?? {};
  const { uri, version } = editor?.document ?? {};
  const answer = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window }, () =>
    server.request('kubeHeadroom/command', { name, uri: uri?.toString(), position: { line, character } }),
  );
  // Editing a whole environment is always confirmed, even if there is only one choice.
  const choice =
    answer.choices.length > (editsEnvironment ? 0 : 1)
      ? await pickChoice(answer.choices, PROMPTS[name])
      : answer.choices[0];
  // An edit is applied only if the document's version is still the one that the edit was computed for.
  if (choice && !choice.edit) {
    void vscode.window.showWarningMessage(escapeLinks(`Nothing was changed: ${choice.detail}.`));
  } else if (choice?.edit && !(editor?.document.version === version && (await server.applyEdit(choice.edit)))) {
    void vscode.window.showWarningMessage(
      'The file changed while the command was running, so no edits were applied. Run the command again.',
    );
  } else if (answer.isBlocked) {
    void showObstacle(server, answer);
  } else if (choice) {
    vscode.window.setStatusBarMessage(escapeIcons(answer.message || choice.detail || choice.title), STATUS_MESSAGE_MS);
  } else if (answer.message) {
    void vscode.window.showInformationMessage(escapeLinks(answer.message));
  }
}

async function pickChoice(choices: readonly Choice[], placeHolder: string): Promise<Choice | undefined> {
  const items = choices
    .toSorted((left, right) => Number(!left.edit) - Number(!right.edit))
    .map((choice) => ({
      label: (choice.edit ? '' : '$(circle-slash) ') + escapeIcons(choice.title),
      detail: escapeIcons(choice.edit ? choice.detail : `Not possible: ${choice.detail}.`),
      choice,
    }));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.choice;
}

async function showObstacle(server: Server, { message, location }: CommandAnswer): Promise<void> {
  const chosen = await vscode.window.showWarningMessage(escapeLinks(message), ...(location ? ['Show'] : []));
  if (!chosen || !location) return;
  const { uri, range } = server.converter.asLocation(location);
  await vscode.window.showTextDocument(uri, { selection: range });
}
