import { diagnose, type Diagnostic } from '../analysis/diagnostics/diagnose';
import { prepare } from '../analysis/prepare';
import { paced } from '../host/pace';
import { toLspDiagnostic } from './convert';
import type { State } from './state';

/** Long enough for a hover that follows an edit to go first. */
const AFTER_EDIT_MS = 3;
/** Other files wait for a pause in typing. */
const AFTER_PAUSE_MS = 120;
/** A policy file that is not read yet could overturn these. */
const NEEDS_WHOLE_INDEX = ['limit-range', 'quota-requires', 'quota-exceeded'];

/** Sends diagnostics: for edited files at once, and for the rest after a pause. Each is computed as it is sent, so none is stale. */
export class Publisher {
  /** While true, nothing is sent. */
  isHeld = true;
  private readonly edited = new Set<string>();
  /** What each file's client has; undefined where it was not worth remembering. */
  private readonly sent = new Map<string, { text: string | undefined; revision: string }>();
  private generation = 0;
  private settingsGeneration = 0;
  private soon: NodeJS.Timeout | undefined;
  private later: NodeJS.Timeout | undefined;

  constructor(
    private readonly state: State,
    private readonly onSettled: () => void,
  ) {}

  /** With a path, only that document's text has changed. */
  schedule(editedPath?: string): void {
    this.generation++;
    if (editedPath === undefined) this.settingsGeneration++;
    else this.edited.add(editedPath);
    clearTimeout(this.later);
    if (this.isHeld) return;
    this.soon ??= setTimeout(() => {
      this.soon = undefined;
      this.state.inBackground('Publishing', paced(this.publishEdited()));
    }, AFTER_EDIT_MS);
    this.later = setTimeout(
      () => {
        this.state.inBackground('Publishing', this.publishAll());
      },
      editedPath === undefined ? AFTER_EDIT_MS : AFTER_PAUSE_MS,
    );
  }

  async publishAll(): Promise<void> {
    const { generation } = this;
    await paced(this.publishShown(generation));
    if (generation === this.generation) this.onSettled();
  }

  private *publishEdited(): Generator<void> {
    for (const path of this.edited) {
      yield* prepare(this.state.engine, path);
      if (this.edited.delete(path) && this.state.open.has(path)) this.publish(path, true);
    }
  }

  private *publishShown(generation: number): Generator<void> {
    const { engine } = this.state;
    yield* engine.workspace.catchUp();
    // A notice stands on the kustomization or chart, which is seldom the open file.
    const notices = [...this.state.open.keys()]
      .flatMap((path) => engine.workspace.renders.holding(path))
      .map(({ file }) => file);
    const noticed = engine.workspace.renders
      .notices()
      .map(({ file }) => file)
      .filter((file) => notices.includes(file));
    const shown = new Set([...this.state.open.keys(), ...this.state.shownPaths(), ...noticed]);
    for (const path of this.sent.keys()) {
      if (shown.has(path)) continue;
      this.sent.delete(path);
      this.send(path, []);
    }
    for (const path of shown) {
      yield* prepare(engine, path);
      if (generation !== this.generation) return;
      if (this.sent.get(path)?.revision !== this.revision()) this.publish(path, false);
      yield;
    }
  }

  private revision(): string {
    return `${this.settingsGeneration} ${this.state.engine.workspace.placements.revision}`;
  }

  private publish(path: string, isEdited: boolean): void {
    const { state } = this;
    const isPremature = ({ rule }: Diagnostic): boolean => state.isIndexing && NEEDS_WHOLE_INDEX.includes(rule.id);
    const diagnostics = diagnose(state.engine, path)
      .filter((one) => !isPremature(one))
      .map((one) => toLspDiagnostic(state, one));
    const previous = this.sent.get(path);
    if (!previous && !state.open.has(path) && diagnostics.length === 0) return;
    const text = isEdited ? undefined : JSON.stringify(diagnostics);
    this.sent.set(path, { text, revision: this.revision() });
    if (isEdited || previous?.text !== text) this.send(path, diagnostics);
  }

  private send(path: string, diagnostics: ReturnType<typeof toLspDiagnostic>[]): void {
    const { connection, uris, open } = this.state;
    this.state.inBackground(
      'Sending',
      connection.sendDiagnostics({ uri: uris.uriOf(path), version: open.get(path), diagnostics }),
    );
  }
}
