import type { WorkDoneProgressServerReporter } from 'vscode-languageserver';
import type { State } from './state';

/** Quick work shows no progress at all. */
const QUIET_MS = 200;

/** Tells the client how far some long work has come. */
export class Progress {
  private reporter: Promise<WorkDoneProgressServerReporter> | undefined;
  private readonly timer: NodeJS.Timeout;
  private shown = -1;

  /** With `onCancel`, the user may stop it. */
  constructor(
    private readonly state: State,
    private message: string,
    onCancel?: () => void,
  ) {
    this.timer = setTimeout(() => {
      this.reporter = state.connection.window.createWorkDoneProgress();
      this.tell((reporter) => {
        reporter.begin('Kube Headroom', 0, this.message, onCancel !== undefined);
        if (onCancel) reporter.token.onCancellationRequested(onCancel);
      });
    }, QUIET_MS);
  }

  report(done: number, total: number, message: string): void {
    const percent = Math.floor((100 * done) / total);
    if (percent === this.shown) return;
    [this.shown, this.message] = [percent, message];
    this.tell((reporter) => {
      reporter.report(percent, message);
    });
  }

  end(): void {
    clearTimeout(this.timer);
    this.tell((reporter) => {
      reporter.done();
    });
  }

  private tell(what: (reporter: WorkDoneProgressServerReporter) => void): void {
    if (this.reporter) this.state.inBackground('Showing progress', this.reporter.then(what));
  }
}
