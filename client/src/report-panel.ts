import * as vscode from 'vscode';
import type { Location, Scope } from '../../server/src/lsp/protocol';
import { chooseBase } from './choose-base';
import type { Answer, HostMessage, Page, PageMessage } from './page/messages';
import type { Server } from './server';

const VIEW_TYPE = 'kubeHeadroom.report';
/** The revision that the user has chosen to compare this workspace with. */
const BASE_KEY = 'changesBase';

/** The capacity report, which follows edits while it is visible. The page itself remembers what the user chose. */
export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private page: Page;
  /** The command has asked for the changes, and the page may not be listening yet. */
  private isTurning = false;
  private isAsking = false;
  private isOutdated = false;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.subscriptions = [
      server.onChanged(() => this.update()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => {
          this.adopt(panel);
          return Promise.resolve();
        },
      }),
    ];
  }

  show(): void {
    if (this.panel) this.panel.reveal();
    else this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Capacity Report', vscode.ViewColumn.Beside));
  }

  showChanges(): void {
    this.isTurning = true;
    this.show();
    this.post({ turnTo: 'changes' });
  }

  async chooseBase(): Promise<void> {
    const choice = await chooseBase(this.server);
    if (!choice) return;
    await this.context.workspaceState.update(BASE_KEY, choice.revision);
    this.showChanges();
  }

  /** The panel is left open, so that VS Code restores it. */
  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    // VS Code restores a hidden panel only when it is shown, and by then another may have been opened.
    this.panel?.dispose();
    this.panel = panel;
    const assets = vscode.Uri.joinPath(this.context.extensionUri, 'dist');
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageOf(panel.webview, assets);
    panel.webview.onDidReceiveMessage((message: PageMessage) => {
      if (message.type === 'open') return this.open(message.location);
      if (message.type === 'command') return vscode.commands.executeCommand(`kubeHeadroom.${message.name}`);
      if (message.type === 'suggestQuota') return this.suggestQuota(message.scope);
      this.page = message.page;
      this.isTurning &&= this.page !== 'changes';
      if (this.isTurning) this.post({ turnTo: 'changes' });
      return this.update();
    });
    panel.onDidDispose(() => {
      if (this.panel === panel) [this.panel, this.page] = [undefined, undefined];
    });
  }

  private async open({ file, range }: Location): Promise<void> {
    const start = new vscode.Position(range.start.line, range.start.character);
    await vscode.window.showTextDocument(vscode.Uri.parse(file), {
      selection: new vscode.Range(start, start),
      viewColumn: this.otherColumn,
    });
  }

  /** As a new document, since only the user knows where it belongs. */
  private async suggestQuota(scope: Scope): Promise<void> {
    const { text: content } = await this.server.request('kubeHeadroom/suggestQuota', scope);
    if (content === '')
      void vscode.window.showInformationMessage('No workload here makes pods, so there is no quota to suggest.');
    else
      await vscode.window.showTextDocument(
        await vscode.workspace.openTextDocument({ language: 'yaml', content }),
        this.otherColumn,
      );
  }

  private get otherColumn(): vscode.ViewColumn {
    return this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
  }

  private post(message: HostMessage): void {
    void this.panel?.webview.postMessage(message);
  }

  private async answerFor(page: Page): Promise<Answer> {
    try {
      return page === 'changes'
        ? {
            page,
            changes: await this.server.request('kubeHeadroom/changes', {
              base: this.context.workspaceState.get(BASE_KEY),
            }),
          }
        : { page, report: await this.server.request('kubeHeadroom/report', { ...page }) };
    } catch (error) {
      return { page, failure: `The report could not be made: ${String(error)}` };
    }
  }

  /** One request at a time: all that changes meanwhile is covered by one more. */
  private async update(): Promise<void> {
    this.isOutdated = true;
    if (this.isAsking) return;
    this.isAsking = true;
    while (this.isOutdated && this.panel?.visible) {
      this.isOutdated = false;
      this.post(await this.answerFor(this.page));
    }
    this.isAsking = false;
  }
}

/** No text of the user's is in the page itself: the script adds it as text nodes. */
function pageOf(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = crypto.randomUUID();
  const urlOf = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${urlOf('report.css')}">
    <title>Capacity Report</title>
  </head>
  <body>
    <main>Reading the workspace…</main>
    <script nonce="${nonce}" src="${urlOf('report.js')}"></script>
  </body>
</html>`;
}
