import * as vscode from 'vscode';
import { registerEditCommands } from './edit-commands';
import { registerExamples } from './examples';
import { importFromCluster } from './import-command';
import { measureUsage } from './measure-command';
import { registerExplainCommand } from './middleware';
import { ReportPanel } from './report-panel';
import { isServed, Server } from './server';
import { StatusItem } from './status-item';

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (activeServer = new Server(context));
  const report = new ReportPanel(context, server);
  const startIfServed = (document: vscode.TextDocument): void => {
    if (isServed(document)) void server.start();
  };
  context.subscriptions.push(
    report,
    new StatusItem(server),
    ...registerEditCommands(server),
    registerExplainCommand(context),
    registerExamples(context),
    vscode.commands.registerCommand('kubeHeadroom.showReport', () => {
      report.show();
    }),
    vscode.commands.registerCommand('kubeHeadroom.showChanges', () => {
      report.showChanges();
    }),
    vscode.commands.registerCommand('kubeHeadroom.chooseBase', () => report.chooseBase()),
    vscode.commands.registerCommand('kubeHeadroom.importFromCluster', () => importFromCluster(server)),
    vscode.commands.registerCommand('kubeHeadroom.measureUsage', () => measureUsage(server, context)),
    vscode.commands.registerCommand('kubeHeadroom.checkWorkspace', () => checkWorkspace(server)),
    vscode.commands.registerCommand('kubeHeadroom.fetch', async () => {
      await server.start();
      await vscode.commands.executeCommand('kubeHeadroom.fetchRemotes');
    }),
    vscode.workspace.onDidOpenTextDocument(startIfServed),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
  );
  vscode.workspace.textDocuments.forEach(startIfServed);
  if (vscode.workspace.getConfiguration('kubeHeadroom').get('diagnostics.scope') === 'workspace') void server.start();
}

export function deactivate(): Promise<void> | undefined {
  return activeServer?.stop();
}

async function checkWorkspace(server: Server): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Kube Headroom: checking the workspace' };
  const { files, findings, notCounted } = await vscode.window.withProgress(progress, () =>
    server.request('kubeHeadroom/checkWorkspace', {}),
  );
  if (findings > 0) await vscode.commands.executeCommand('workbench.actions.view.problems');
  if (notCounted !== undefined)
    void vscode.window.showWarningMessage(`Kube Headroom could not check everything. ${notCounted}`);
  else if (findings === 0) void vscode.window.showInformationMessage(`Kube Headroom found nothing in ${files} files.`);
}
