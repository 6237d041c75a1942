import * as vscode from 'vscode';
import type { DetailsRequest } from '../../server/src/lsp/protocol';

export const SHOW_DETAILS = 'kubeHeadroom.showHoverDetails';

/** A hover cannot change once it is shown, so its Details link opens another in the same place. */
export class HoverDetails implements vscode.Disposable {
  private wanted: DetailsRequest | undefined;
  private readonly command = vscode.commands.registerCommand(SHOW_DETAILS, (request: DetailsRequest) =>
    this.show(request),
  );

  /** The request, if this hover is the one that the link asked for. */
  take(document: vscode.TextDocument, { line }: vscode.Position): DetailsRequest | undefined {
    const { wanted } = this;
    this.wanted = undefined;
    return wanted?.uri === document.uri.toString() && wanted.position.line === line ? wanted : undefined;
  }

  dispose(): void {
    this.command.dispose();
  }

  private async show(request: DetailsRequest): Promise<void> {
    const editor = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
      (one) => one?.document.uri.toString() === request.uri,
    );
    if (!editor) return;
    const position = new vscode.Position(request.position.line, request.position.character);
    const selection = new vscode.Range(position, position);
    await vscode.window.showTextDocument(editor.document, { viewColumn: editor.viewColumn, selection });
    // The editor would keep an open hover as it is.
    await vscode.commands.executeCommand('editor.action.hideHover').then(undefined, () => undefined);
    this.wanted = request;
    await vscode.commands.executeCommand('editor.action.showHover');
  }
}
