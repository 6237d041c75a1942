import * as vscode from 'vscode';
import type { ReportLocation } from '../../server/src/features/report/links';
import type { ReportScope } from '../../server/src/lsp/protocol';
import { withDialog, type Dialog } from './dialog';
import type { Answer, HostMessage, Page, PageMessage } from './page/messages';
import { escapeIcons } from './plain-text';
import type { Server } from './server';

const VIEW_TYPE = 'kubeHeadroom.report';
/** The key in workspace state of the revision that the user has chosen to compare with. */
const BASE_KEY = 'changesBase';

/** The panel of the capacity report, which follows edits while it is visible. The webview keeps its own state. */
export class ReportPanel {
  private panel: vscode.WebviewPanel | undefined;
  private page: Page;
  /** True from the Show Changes command until the webview, which may still be loading, asks for that page. */
  private isSwitchingToChanges = false;
  private isRequesting = false;
  private isOutdated = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    // The panel itself is not disposed of with the extension, so that VS Code restores it.
    context.subscriptions.push(
      server.onChanged(() => this.update()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => {
          this.attach(panel);
          return Promise.resolve();
        },
      }),
    );
  }

  show(): void {
    if (this.panel) this.panel.reveal();
    else this.attach(vscode.window.createWebviewPanel(VIEW_TYPE, 'Capacity Report', vscode.ViewColumn.Beside));
  }

  showChanges(): void {
    this.isSwitchingToChanges = true;
    this.show();
    this.post({ turnTo: 'changes' });
  }

  async chooseBase(): Promise<void> {
    const { branches } = await this.server.request('kubeHeadroom/branches', {});
    const choice = await withDialog('Compare this branch with', (dialog) => askForBase(dialog, branches));
    if (!choice) return;
    await this.context.workspaceState.update(BASE_KEY, choice.revision);
    this.showChanges();
  }

  private attach(panel: vscode.WebviewPanel): void {
    // VS Code restores a hidden panel only when it is shown, and by then another may have been opened.
    this.panel?.dispose();
    this.panel = panel;
    const assets = vscode.Uri.joinPath(this.context.extensionUri, 'dist');
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = buildHtml(panel.webview, assets);
    panel.webview.onDidReceiveMessage((message: PageMessage) => {
      if (message.type === 'open') return this.open(message.location);
      if (message.type === 'command') return vscode.commands.executeCommand(`kubeHeadroom.${message.name}`);
      if (message.type === 'suggestQuota') return this.suggestQuota(message.scope);
      this.page = message.page;
      // Repeat the request to switch until the webview asks for the page of changes.
      this.isSwitchingToChanges &&= this.page !== 'changes';
      if (this.isSwitchingToChanges) this.post({ turnTo: 'changes' });
      return this.update();
    });
    panel.onDidDispose(() => {
      if (this.panel === panel) [this.panel, this.page] = [undefined, undefined];
    });
  }

  private async open({ subject, ...known }: ReportLocation): Promise<void> {
    const { location } = subject ? await this.server.request('kubeHeadroom/followLink', subject) : {};
    const [file, { range }] = [location?.uri ?? known.file, location ?? known];
    const start = new vscode.Position(range.start.line, range.start.character);
    await vscode.window.showTextDocument(vscode.Uri.parse(file), {
      selection: new vscode.Range(start, start),
      viewColumn: this.otherColumn,
    });
  }

  /** Opens the suggestion as an untitled document, because only the user knows where it belongs. */
  private async suggestQuota(scope: ReportScope): Promise<void> {
    const { text: content } = await this.server.request('kubeHeadroom/suggestQuota', scope);
    if (content === '')
      void vscode.window.showInformationMessage('No workload here runs pods, so there is no quota to suggest.');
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

  private async fetchPage(page: Page): Promise<Answer> {
    try {
      if (page !== 'changes') return { page, report: await this.server.request('kubeHeadroom/report', { ...page }) };
      const base = this.context.workspaceState.get<string>(BASE_KEY);
      return { page, changes: await this.server.request('kubeHeadroom/changes', { base }) };
    } catch (error) {
      return { page, failure: `The report could not be built: ${String(error)}` };
    }
  }

  /** Sends one request at a time. Any number of changes during a request lead to a single further one. */
  private async update(): Promise<void> {
    this.isOutdated = true;
    if (this.isRequesting) return;
    this.isRequesting = true;
    while (this.isOutdated && this.panel?.visible) {
      this.isOutdated = false;
      this.post(await this.fetchPage(this.page));
    }
    this.isRequesting = false;
  }
}

/** The HTML contains no text from the user's files. The script adds that as text nodes. */
function buildHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = crypto.randomUUID();
  const toUrl = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="stylesheet" href="${toUrl('report.css')}">
    <title>Capacity Report</title>
  </head>
  <body>
    <main>Reading the workspace…</main>
    <script nonce="${nonce}" src="${toUrl('report.js')}"></script>
  </body>
</html>`;
}

/** Asks for the revision to compare with, which is undefined for the default branch. Returns nothing if cancelled. */
async function askForBase(
  dialog: Dialog,
  branches: readonly string[],
): Promise<{ revision: string | undefined } | undefined> {
  const typedByHand = { label: 'A tag or a commit…', revision: undefined };
  const item = await dialog.pick([
    { label: 'The default branch', revision: undefined },
    { label: 'The last commit', description: 'Uncommitted changes only', revision: 'HEAD' },
    ...branches.map((revision) => ({ label: escapeIcons(revision), revision })),
    typedByHand,
  ]);
  if (item !== typedByHand) return item;
  const revision = (await dialog.askText({ placeholder: 'Such as v1.4.0 or HEAD~3' }))?.trim();
  return revision ? { revision } : undefined;
}
