import * as vscode from 'vscode';
import type { DetailsRequest } from '../../server/src/lsp/protocol';

export const SHOW_DETAILS = 'kubeHeadroom.showHoverDetails';

/** Handles a hover's Details link. A hover cannot change once it is shown, so the link opens a new one in its place. */
export class HoverDetails implements vscode.Disposable {
  private pending: DetailsRequest | undefined;
  private readonly command = vscode.commands.registerCommand(SHOW_DETAILS, (request: DetailsRequest) =>
    this.show(request),
  );

  /** Returns the pending request if this hover is the one that the link asked for, and clears it either way. */
  take(document: vscode.TextDocument, { line }: vscode.Position): DetailsRequest | undefined {
    const { pending } = this;
    this.pending = undefined;
    return pending?.uri === document.uri.toString() && pending.position.line === line ? pending : undefined;
  }

  dispose(): void {
    this.command.dispose();
  }

  private async show(request: DetailsRequest): Promise<void> {
    const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
      (candidate) => candidate?.document.uri.toString() === request.uri,
    );
    if (!editor) return;
    const position = new vscode.Position(request.position.line, request.position.character);
    const selection = new vscode.Range(position, position);
    await vscode.window.showTextDocument(editor.document, { viewColumn: editor.viewColumn, selection });
    // An open hover must be closed first, or the editor would keep showing it.
    await vscode.commands.executeCommand('editor.action.hideHover').then(undefined, () => undefined);
    this.pending = request;
    await vscode.commands.executeCommand('editor.action.showHover');
  }
}
