import * as vscode from 'vscode';
import { escapeIcons } from './plain-text';
import type { Server } from './server';

const DEBOUNCE_MS = 100;

/** Shows the QoS class and the fullest quota line of the workload at the cursor. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    'kubeHeadroom.status',
    vscode.StatusBarAlignment.Right,
    200,
  );
  private readonly subscriptions: { dispose(): unknown }[];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {
    this.item.name = 'Kube Headroom';
    this.item.command = 'kubeHeadroom.showReport';
    const schedule = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.update(), DEBOUNCE_MS);
    };
    this.subscriptions = [
      this.item,
      server.onChanged(schedule),
      vscode.window.onDidChangeActiveTextEditor(schedule),
      vscode.window.onDidChangeTextEditorSelection(schedule),
    ];
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async update(): Promise<void> {
    const { timer, item, server } = this;
    const editor = server.isRunning ? vscode.window.activeTextEditor : undefined;
    const { line = 0, character = 0 } = editor?.selection.active ?? {};
    const params = editor && { uri: editor.document.uri.toString(), position: { line, character } };
    const status = params && (await server.request('kubeHeadroom/status', params).catch(() => null));
    // A later event has scheduled another update, so this answer is outdated.
    if (timer !== this.timer) return;
    if (!status) {
      item.hide();
      return;
    }
    item.text = `$(dashboard) ${escapeIcons(status.text)}`;
    item.tooltip = `${status.tooltip} Click for the capacity report.`;
    item.backgroundColor = status.overQuota ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  }
}
