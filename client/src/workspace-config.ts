// The steps that the commands which write into a workspace folder have in common.
import * as vscode from 'vscode';
import type { ConfigResult } from '../../server/src/lsp/protocol';
import { notify, type Result } from './notification';
import { escapeLinks } from './plain-text';
import type { Server } from './server';

/** Runs a command in the workspace folder, which the user picks if there are several, and shows any error. */
export async function inWorkspaceFolder(run: (folder: string) => Promise<void>): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void vscode.window.showErrorMessage('Open a folder first, because the result is saved in the workspace folder.');
    return;
  }
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  try {
    if (folder) await run(folder.uri.toString());
  } catch (error) {
    void vscode.window.showErrorMessage(escapeLinks(error instanceof Error ? error.message : String(error)));
  }
}

/** Reports a change to the config, and opens the config if it was written. `earlier` is what led to the change. */
export async function showConfigResult(
  server: Server,
  { uri, summary, isWritten, warning }: ConfigResult,
  earlier?: Result,
): Promise<void> {
  void notify(server, {
    headline: earlier ? `${earlier.headline} ${summary}` : summary,
    warnings: [...(warning ? [warning] : []), ...(earlier?.warnings ?? [])],
    details: earlier?.details ?? [],
  });
  if (isWritten) await vscode.window.showTextDocument(vscode.Uri.parse(uri));
}
