import * as vscode from 'vscode';
import type { PageMessage } from './page/messages';
import type { Server } from './server';

/** The capacity report, which follows edits while it is visible. */
export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private target: string | undefined;
  private uri: string | undefined;
  private latestRequest = 0;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.subscription = server.onChanged(() => this.update());
  }

  async show(): Promise<void> {
    const uri = vscode.window.activeTextEditor?.document.uri.toString();
    if (uri) [this.uri, this.target] = [uri, undefined];
    this.panel?.reveal();
    this.panel ??= this.create();
    await this.update();
  }

  dispose(): void {
    this.subscription.dispose();
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.context.extensionUri, 'dist');
    const options = { enableScripts: true, localResourceRoots: [assets] };
    const panel = vscode.window.createWebviewPanel(
      'kubeHeadroom.report',
      'Capacity Report',
      vscode.ViewColumn.Beside,
      options,
    );
    panel.webview.html = pageOf(panel.webview, assets);
    panel.webview.onDidReceiveMessage((message: PageMessage) => this.receive(message));
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async receive(message: PageMessage): Promise<void> {
    if (message.type === 'open') {
      const { file, range } = message.location;
      const start = new vscode.Position(range.start.line, range.start.character);
      const viewColumn =
        this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
      await vscode.window.showTextDocument(vscode.Uri.parse(file), {
        selection: new vscode.Range(start, start),
        viewColumn,
      });
      return;
    }
    if (message.type === 'select') this.target = message.target;
    await this.update();
  }

  private async update(): Promise<void> {
    if (!this.panel?.visible) return;
    const request = ++this.latestRequest;
    const report = await this.server.request('kubeHeadroom/report', { target: this.target, uri: this.uri });
    if (request === this.latestRequest)
      await (this.panel as vscode.WebviewPanel | undefined)?.webview.postMessage(report);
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
