// The steps that the commands which write into a workspace folder have in common.
import * as vscode from 'vscode';
import type { ConfigResult } from '../../server/src/lsp/protocol';
import { escapeLinks } from './plain-text';

/** Runs a command in the workspace folder, which the user picks if there are several, and shows any error. */
export async function inWorkspaceFolder(run: (folder: string) => Promise<void>): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void vscode.window.showErrorMessage('Open a folder first: the result is saved in it.');
    return;
  }
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  try {
    if (folder) await run(folder.uri.toString());
  } catch (error) {
    void vscode.window.showErrorMessage(escapeLinks(error instanceof Error ? error.message : String(error)));
  }
}

/** Reports a change to the config, with any further warnings and notes, and opens the config if it was written. */
export async function showConfigResult(
  { uri, summary, isWritten, warning }: ConfigResult,
  otherWarnings: readonly string[] = [],
  notes: readonly string[] = [],
): Promise<void> {
  // A collapsed notification shows only one line, so the warnings come first.
  const warnings = [...(warning ? [warning] : []), ...otherWarnings];
  void notify([...warnings, summary, ...notes], warnings.length > 0);
  if (isWritten) await vscode.window.showTextDocument(vscode.Uri.parse(uri));
}

/** Resolves to the button that the user clicks. */
export function notify(sentences: string[], isWarning: boolean, buttons: string[] = []): Thenable<string | undefined> {
  const text = escapeLinks(sentences.join(' '));
  return vscode.window[isWarning ? 'showWarningMessage' : 'showInformationMessage'](text, ...buttons);
}
