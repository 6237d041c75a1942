import * as vscode from 'vscode';

const EXPLAIN_COMMAND = 'kubeHeadroom.explainRule';

type Actions = (vscode.Command | vscode.CodeAction)[];

/**
 * Puts an "Explain" action first if a finding has no fix. VS Code preselects the first action, which must not be a
 * suppression.
 */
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

export function registerExplainCommand({ extensionUri }: vscode.ExtensionContext): vscode.Disposable {
  return vscode.commands.registerCommand(EXPLAIN_COMMAND, (rule: string) =>
    vscode.commands.executeCommand(
      'markdown.showPreviewToSide',
      vscode.Uri.joinPath(extensionUri, 'docs/rules.md').with({ fragment: rule }),
    ),
  );
}
