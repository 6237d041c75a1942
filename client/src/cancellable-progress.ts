import * as vscode from 'vscode';
import type { Middleware, ProgressToken } from 'vscode-languageclient/node';

interface Notification {
  readonly report: (message: string | undefined, percentage: number | undefined) => void;
  readonly close: () => void;
}

/** Shows cancellable work in a notification. The language client uses the status bar, where Cancel is hidden. */
export function showCancellableProgress(
  cancel: (token: ProgressToken) => void,
): NonNullable<Middleware['handleWorkDoneProgress']> {
  const notifications = new Map<ProgressToken, Notification>();
  return (token, params, next) => {
    if (params.kind === 'begin' && params.cancellable)
      notifications.set(token, openNotification(params.title, cancel.bind(undefined, token)));
    const notification = notifications.get(token);
    if (notification && params.kind !== 'end') {
      notification.report(params.message, params.percentage);
      return;
    }
    notification?.close();
    notifications.delete(token);
    next(token, params);
  };
}

function openNotification(title: string, onCancel: () => void): Notification {
  let shownPercentage = 0;
  let notification!: Notification;
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  void vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(onCancel);
    const report: Notification['report'] = (message, percentage = 0) => {
      const increment = percentage - shownPercentage;
      shownPercentage = Math.max(shownPercentage, percentage);
      progress.report({ ...(message !== undefined && { message }), ...(increment > 0 && { increment }) });
    };
    return new Promise<void>((close) => (notification = { report, close }));
  });
  return notification;
}
