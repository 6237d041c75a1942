import * as vscode from 'vscode';
import type { Location, Scope } from '../../server/src/lsp/protocol';
import type { HostMessage, PageMessage } from './page/messages';
import type { Server } from './server';

const VIEW_TYPE = 'kubeHeadroom.report';

/** The capacity report, which follows edits while it is visible. The page itself remembers what the user chose. */
export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private scope: Scope | undefined;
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
      if (message.type === 'fetch') return vscode.commands.executeCommand('kubeHeadroom.fetch');
      this.scope = message.scope;
      return this.update();
    });
    panel.onDidDispose(() => {
      if (this.panel === panel) [this.panel, this.scope] = [undefined, undefined];
    });
  }

  private async open({ file, range }: Location): Promise<void> {
    const start = new vscode.Position(range.start.line, range.start.character);
    const viewColumn =
      this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
    await vscode.window.showTextDocument(vscode.Uri.parse(file), {
      selection: new vscode.Range(start, start),
      viewColumn,
    });
  }

  /** One request at a time: all that changes meanwhile is covered by one more. */
  private async update(): Promise<void> {
    this.isOutdated = true;
    if (this.isAsking) return;
    this.isAsking = true;
    while (this.isOutdated && this.panel?.visible) {
      this.isOutdated = false;
      const { scope } = this;
      const message: HostMessage = await this.server.request('kubeHeadroom/report', { ...scope }).then(
        (report) => ({ scope, report }),
        (error: unknown) => ({ scope, failure: `The report could not be made: ${String(error)}` }),
      );
      void (this.panel as vscode.WebviewPanel | undefined)?.webview.postMessage(message);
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
