import * as vscode from 'vscode';
import { registerEditCommands } from './edit-commands';
import { registerExamples } from './examples';
import { importFromCluster } from './import-command';
import { measureUsage } from './measure-command';
import { registerExplainCommand, registerManualCommand } from './middleware';
import { ReportPanel } from './report-panel';
import { isServed, Server } from './server';
import { registerSetupCommand } from './setup-command';
import { StatusItem } from './status-item';

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (activeServer = new Server(context));
  const report = new ReportPanel(context, server);
  const startIfServed = (document: vscode.TextDocument): void => {
    if (isServed(document)) void server.start();
  };
  const commands = {
    showReport: report.show.bind(report),
    showChanges: report.showChanges.bind(report),
    chooseBase: () => report.chooseBase(),
    importFromCluster: () => importFromCluster(server),
    measureUsage: () => measureUsage(server, context),
    checkWorkspace: () => checkWorkspace(server),
    fetch: () => server.start().then(() => vscode.commands.executeCommand('kubeHeadroom.fetchRemotes')),
  };
  context.subscriptions.push(
    new StatusItem(server),
    ...registerEditCommands(server),
    ...registerSetupCommand(server),
    registerExplainCommand(context),
    registerManualCommand(context),
    registerExamples(context),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`kubeHeadroom.${name}`, run)),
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
  else if (findings === 0)
    void vscode.window.showInformationMessage(`Kube Headroom found no problems in ${files} files.`);
}
