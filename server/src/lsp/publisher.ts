import { whileWanted, type Task } from '../base/task';
import { paced } from '../host/pace';
import { toLspDiagnostic } from './convert';
import type { State } from './state';

/** Long enough for a hover that follows an edit to go first. */
const AFTER_EDIT_MS = 3;
/** Other files wait for a pause in typing. */
const AFTER_PAUSE_MS = 120;
/** While renders come in, the rest between two rounds is this many times as long as a round. */
const REST_PER_ROUND = 4;

/** Sends diagnostics: for edited files at once, and in a round over all shown files after a pause. */
export class Publisher {
  /** While true, nothing is sent. */
  isHeld = true;
  private readonly edited = new Set<string>();
  /** The diagnostics last sent for each file, and after which change. They are not serialised while the user types. */
  private readonly sent = new Map<string, { json: string | undefined; change: number }>();
  private changes = 0;
  private isPublishingEdited = false;
  private next: NodeJS.Timeout | undefined;
  /** Stands for the round that is under way. */
  private round: object | undefined;
  private restMs = 0;

  constructor(private readonly state: State) {}

  /** With a path, only that document's text has changed. */
  schedule(editedPath?: string): void {
    this.changes++;
    if (editedPath !== undefined) this.edited.add(editedPath);
    if (this.isHeld) return;
    if (!this.isPublishingEdited && this.edited.size > 0) {
      this.isPublishingEdited = true;
      setTimeout(() => {
        this.state.inBackground('Publishing', paced(this.publishEdited()));
      }, AFTER_EDIT_MS);
    }
    this.startRoundIn(editedPath === undefined ? AFTER_EDIT_MS : AFTER_PAUSE_MS);
  }

  /** For one of many changes in a row, which share their rounds. */
  scheduleAtLeisure(): void {
    this.changes++;
    if (!this.isHeld && !this.next && !this.round) this.startRoundIn(this.restMs);
  }

  private startRoundIn(milliseconds: number): void {
    clearTimeout(this.next);
    this.round = undefined;
    this.next = setTimeout(() => {
      this.next = undefined;
      this.state.inBackground('Publishing', this.makeRound());
    }, milliseconds);
  }

  private async makeRound(): Promise<void> {
    const [round, { changes }, start] = [(this.round = {}), this, performance.now()];
    try {
      await paced(whileWanted(this.publishShown(), () => this.round === round));
    } finally {
      if (this.round === round) {
        this.round = undefined;
        this.restMs = REST_PER_ROUND * (performance.now() - start);
        if (this.changes !== changes) this.startRoundIn(this.restMs);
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
    // A notice stands on the kustomization, the chart or the deployer, which is seldom the open file.
    const notices = analysis.renderNotices();
    const open = notices.length > 0 ? [...this.state.open.keys()] : [];
    const leading = new Set(open.flatMap((path) => analysis.rendersOf(path)).map(({ id }) => id));
    const noticed = notices.filter(({ renders }) => renders.some((id) => leading.has(id))).map(({ file }) => file);
    const shown = new Set([...this.state.shownPaths(analysis), ...noticed]);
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
    const [change, version, { isIndexing }] = [this.changes, state.open.get(path), state.host];
    const found = yield* state.diagnosticsOf(analysis, path);
    const previous = this.sent.get(path);
    // What overtook this is already sent, or on its way.
    if (state.open.get(path) !== version || (previous && previous.change > change)) return;
    const diagnostics = found
      .filter(({ rule }) => !(isIndexing && rule.awaitsIndex))
      .map((one) => toLspDiagnostic(state, one));
    if (!previous && version === undefined && diagnostics.length === 0) return;
    const json = isEdited ? undefined : JSON.stringify(diagnostics);
    this.sent.set(path, { json, change });
    if (isEdited || previous?.json !== json) this.send(path, diagnostics);
  }

  private send(path: string, diagnostics: ReturnType<typeof toLspDiagnostic>[]): void {
    const { connection, uris, open } = this.state;
    const params = { uri: uris.uriOf(path), version: open.get(path), diagnostics };
    this.state.inBackground('Sending', connection.sendDiagnostics(params));
  }
}
