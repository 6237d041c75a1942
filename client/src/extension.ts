import * as vscode from 'vscode';
import { registerEditCommands } from './edit-commands';
import { registerExamples } from './examples';
import { registerExplainCommand } from './explain-action';
import { importFromCluster } from './import-command';
import { measureUsage } from './measure-command';
import { ReportPanel } from './report-panel';
import { isServed, Server } from './server';
import { StatusItem } from './status-item';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const own = (server = new Server(context));
  const report = new ReportPanel(context, own);
  const startFor = (document: vscode.TextDocument): void => {
    if (isServed(document)) void own.start();
  };
  context.subscriptions.push(
    report,
    new StatusItem(own),
    ...registerEditCommands(own),
    registerExplainCommand(context),
    registerExamples(context),
    vscode.commands.registerCommand('kubeHeadroom.showReport', () => {
      report.show();
    }),
    vscode.commands.registerCommand('kubeHeadroom.showChanges', () => {
      report.showChanges();
    }),
    vscode.commands.registerCommand('kubeHeadroom.chooseBase', () => report.chooseBase()),
    vscode.commands.registerCommand('kubeHeadroom.importFromCluster', () => importFromCluster(own)),
    vscode.commands.registerCommand('kubeHeadroom.measureUsage', () => measureUsage(own, context)),
    vscode.commands.registerCommand('kubeHeadroom.checkWorkspace', () => checkWorkspace(own)),
    vscode.commands.registerCommand('kubeHeadroom.fetch', async () => {
      await own.start();
      await vscode.commands.executeCommand('kubeHeadroom.fetchRemotes');
    }),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(() => own.restart()),
  );
  vscode.workspace.textDocuments.forEach(startFor);
  if (vscode.workspace.getConfiguration('kubeHeadroom').get('diagnostics.scope') === 'workspace') void own.start();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}

async function checkWorkspace(own: Server): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Kube Headroom: checking the workspace' };
  const { files, findings, notCounted } = await vscode.window.withProgress(progress, () =>
    own.request('kubeHeadroom/checkWorkspace', {}),
  );
  if (findings > 0) await vscode.commands.executeCommand('workbench.actions.view.problems');
  if (notCounted !== undefined)
    void vscode.window.showWarningMessage(`Kube Headroom could not check everything. ${notCounted}`);
  else if (findings === 0) void vscode.window.showInformationMessage(`Kube Headroom found nothing in ${files} files.`);
}
