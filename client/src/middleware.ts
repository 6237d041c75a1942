// Adjusts hovers and code actions where VS Code needs more than the LSP can express.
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
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    const editor = editors.find((candidate) => candidate?.document.uri.toString() === request.uri);
    if (!editor) return;
    const position = new vscode.Position(request.position.line, request.position.character);
    const selection = new vscode.Range(position, position);
    await vscode.window.showTextDocument(editor.document, { viewColumn: editor.viewColumn, selection });
    // An open hover must be closed first. The oldest supported versions of VS Code lack this command.
    await vscode.commands.executeCommand('editor.action.hideHover').then(undefined, () => undefined);
    this.pending = request;
    await vscode.commands.executeCommand('editor.action.showHover');
  }
}

const EXPLAIN_COMMAND = 'kubeHeadroom.explainRule';

type Actions = (vscode.Command | vscode.CodeAction)[];

/** VS Code preselects the first action, which must not be a suppression. A finding with no fix gets "Explain". */
export function prependExplainAction(actions: Actions): Actions {
  const quickFixes = actions
    .filter((action) => action instanceof vscode.CodeAction)
    .filter(({ kind }) => kind && vscode.CodeActionKind.QuickFix.contains(kind));
  const diagnostics = quickFixes[0]?.diagnostics;
  const rule = diagnostics?.[0]?.code;
  if (typeof rule !== 'string' || quickFixes.some(({ isPreferred }) => isPreferred)) return actions;
  const explain = new vscode.CodeAction(`Explain ${rule}`, vscode.CodeActionKind.QuickFix);
  explain.command = { title: explain.title, command: EXPLAIN_COMMAND, arguments: [rule] };
  if (diagnostics) explain.diagnostics = diagnostics;
  return [explain, ...actions];
}

export function registerManualCommand({ extensionUri }: vscode.ExtensionContext): vscode.Disposable {
  return vscode.commands.registerCommand('kubeHeadroom.openManual', () =>
    vscode.commands.executeCommand('markdown.showPreview', vscode.Uri.joinPath(extensionUri, 'dist/manual.md')),
  );
}

export function registerExplainCommand({ extensionUri }: vscode.ExtensionContext): vscode.Disposable {
  return vscode.commands.registerCommand(EXPLAIN_COMMAND, (rule: string) =>
    vscode.commands.executeCommand(
      'markdown.showPreviewToSide',
      vscode.Uri.joinPath(extensionUri, 'docs/rules.md').with({ fragment: rule }),
    ),
  );
}
