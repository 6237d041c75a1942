import { runWhileWanted, type Task } from '../base/task';
import { runInSlices } from '../host/pace';
import { toLspDiagnostic } from './convert';
import type { State } from './state';

/** The edited file waits just long enough for a hover that follows the edit to go first. */
const AFTER_EDIT_MS = 3;
/** Other files wait for a pause in typing. */
const AFTER_PAUSE_MS = 120;
/** While render results arrive, the pause between two rounds is this many times as long as a round. */
const PAUSE_PER_ROUND = 4;

/** Sends diagnostics: for an edited file at once, and for all shown files in a round that follows a pause. */
export class Publisher {
  /** While true, nothing is sent. */
  isHeld = true;
  private readonly edited = new Set<string>();
  /** Each file's last diagnostics, and the value of `changes` then. `json` is omitted while the user types. */
  private readonly sent = new Map<string, { json: string | undefined; change: number }>();
  private changes = 0;
  private isPublishingEdited = false;
  private roundTimer: NodeJS.Timeout | undefined;
  /** A token for the round in progress. Replacing the token cancels the round. */
  private round: object | undefined;
  private pauseMs = 0;

  constructor(private readonly state: State) {}

  /** Schedules a round after a change. If a path is given, only that document's text has changed. */
  schedule(editedPath?: string): void {
    this.changes++;
    if (editedPath !== undefined) this.edited.add(editedPath);
    if (this.isHeld) return;
    if (!this.isPublishingEdited && this.edited.size > 0) {
      this.isPublishingEdited = true;
      setTimeout(() => {
        this.state.runInBackground('Publishing', runInSlices(this.publishEdited()));
      }, AFTER_EDIT_MS);
    }
    this.scheduleRound(editedPath === undefined ? AFTER_EDIT_MS : AFTER_PAUSE_MS);
  }

  /** Schedules a round without interrupting one, so that a series of changes shares its rounds. */
  scheduleThrottled(): void {
    this.changes++;
    if (!this.isHeld && !this.roundTimer && !this.round) this.scheduleRound(this.pauseMs);
  }

  private scheduleRound(milliseconds: number): void {
    clearTimeout(this.roundTimer);
    this.round = undefined;
    this.roundTimer = setTimeout(() => {
      this.roundTimer = undefined;
      this.state.runInBackground('Publishing', this.runRound());
    }, milliseconds);
  }

  private async runRound(): Promise<void> {
    const [round, { changes }, start] = [(this.round = {}), this, performance.now()];
    try {
      await runInSlices(runWhileWanted(this.publishShown(), () => this.round === round));
    } finally {
      if (this.round === round) {
        this.round = undefined;
        this.pauseMs = PAUSE_PER_ROUND * (performance.now() - start);
        if (this.changes !== changes) this.scheduleRound(this.pauseMs);
        this.state.refreshViews();
      }
    }
  }

  private *publishEdited(): Task {
    try {
      for (const path of this.edited) {
        this.edited.delete(path);
        if (this.state.open.has(path)) yield* this.publish(path, true);
      }
    } finally {
      this.isPublishingEdited = false;
    }
  }

  private *publishShown(): Task {
    const analysis = yield* this.state.engine.analysis();
    // A render notice is on the kustomization, the chart or the deployer, which is seldom the open file.
    const notices = analysis.listRenderNotices();
    const open = notices.length > 0 ? [...this.state.open.keys()] : [];
    const openRenderIds = new Set(open.flatMap((path) => analysis.listAffectedRenders(path)).map(({ id }) => id));
    const noticeFiles = notices
      .filter(({ renders }) => renders.some((id) => openRenderIds.has(id)))
      .map(({ file }) => file);
    const shown = new Set([...this.state.listShownPaths(analysis), ...noticeFiles]);
    for (const path of this.sent.keys()) {
      if (shown.has(path)) continue;
      this.sent.delete(path);
      this.send(path, []);
    }
    for (const path of shown) {
      if (this.sent.get(path)?.change !== this.changes) yield* this.publish(path, false);
      yield;
    }
  }

  private *publish(path: string, isEdited: boolean): Task {
    const { state } = this;
    const analysis = yield* state.engine.analysis();
    const [change, version] = [this.changes, state.open.get(path)];
    const found = yield* state.listDiagnostics(analysis, path);
    const previous = this.sent.get(path);
    // A later change has overtaken these diagnostics, and its own are already sent or on their way.
    if (state.open.get(path) !== version || (previous && previous.change > change)) return;
    const diagnostics = found.map((diagnostic) => toLspDiagnostic(state, diagnostic));
    if (!previous && version === undefined && diagnostics.length === 0) return;
    const json = isEdited ? undefined : JSON.stringify(diagnostics);
    this.sent.set(path, { json, change });
    if (isEdited || previous?.json !== json) this.send(path, diagnostics);
  }

  private send(path: string, diagnostics: ReturnType<typeof toLspDiagnostic>[]): void {
    const { connection, uris, open } = this.state;
    if (uris.isSuperseded(path)) return;
    const params = { uri: uris.toUri(path), version: open.get(path), diagnostics };
    this.state.runInBackground('Sending', connection.sendDiagnostics(params));
  }
}
