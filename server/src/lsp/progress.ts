import type { WorkDoneProgressServerReporter } from 'vscode-languageserver';
import type { State } from './state';

/** Work that ends within this time shows no progress at all. */
const DELAY_MS = 200;

/** Shows the progress of some long work in the client. */
export class WorkProgress {
  private reporter: Promise<WorkDoneProgressServerReporter> | undefined;
  private readonly timer: NodeJS.Timeout;
  private percent = 0;

  /** If `onCancel` is given, the user can cancel the work. */
  constructor(
    private readonly state: State,
    private message: string,
    private readonly onCancel?: () => void,
  ) {
    this.timer = setTimeout(() => {
      this.reporter = state.connection.window.createWorkDoneProgress();
      this.send((reporter) => {
        reporter.begin('Kube Headroom', this.percent, this.message, onCancel !== undefined);
        if (onCancel) reporter.token.onCancellationRequested(onCancel);
      });
    }, DELAY_MS);
  }

  report(done: number, total: number, message: string): void {
    // The total may grow, but a progress bar must not move backwards.
    const percent = Math.max(this.percent, Math.floor((100 * done) / total));
    const isDue = percent > this.percent || done === total || this.onCancel !== undefined;
    [this.percent, this.message] = [percent, message];
    // Work that can be cancelled shows every message, which says what it is waiting for.
    if (!isDue) return;
    this.send((reporter) => {
      reporter.report(percent, message);
    });
  }

  end(): void {
    clearTimeout(this.timer);
    this.send((reporter) => {
      reporter.done();
    });
  }

  private send(action: (reporter: WorkDoneProgressServerReporter) => void): void {
    if (this.reporter) this.state.runInBackground('Showing progress', this.reporter.then(action));
  }
}
