import {
  LSPErrorCodes,
  ResponseError,
  ShowMessageNotification,
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  type MessageType,
} from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, Location, RenderScope } from '../analysis/results';
import { isInside } from '../base/paths';
import { runWhileWanted, type Task } from '../base/task';
import { condenseForEditor } from '../features/condense';
import { isOmittedFromWholeCheck } from '../features/whole-check';
import { ClusterError } from '../host/cluster/kubectl';
import { findCheckoutRoot } from '../host/git/repositories';
import { runInSlices } from '../host/pace';
import { WorkspaceHost } from '../host/workspace-host';
import { toMessageText } from '../features/markup';
import type { Requests } from './protocol';
import { parseSettings } from './settings';
import { Uris } from './uris';

/**
 * How much of the workspace the server covers. Each scope includes the earlier ones:
 * - `open`: the open files get diagnostics, and nothing is rendered while no file is open.
 * - `rendered`: every target is rendered, as the report needs.
 * - `traced`: the findings in every file are traced to their source, as edits beyond the open files need.
 * - `checked`: every file gets diagnostics.
 */
const SCOPES = ['open', 'rendered', 'traced', 'checked'] as const;
type WorkspaceScope = (typeof SCOPES)[number];

type Handler<M extends keyof Requests> = (params: Requests[M][0], token: CancellationToken) => Promise<Requests[M][1]>;

/** The state that all parts of the language server share. */
export class State {
  readonly host: WorkspaceHost = new WorkspaceHost({
    getScope: (analysis) => this.getRenderScope(analysis),
    isTrusted: () => this.trusted,
    getTimeoutSeconds: () => this.settings.timeoutSeconds,
    getUserFolder: ({ folder }) => this.roots.find((root) => isInside(folder, root)) ?? this.roots[0] ?? folder,
    onFailure: this.logFailure.bind(this),
  });
  readonly engine = this.host.engine;
  readonly uris = new Uris();
  /** The version of each open document, by path. The most recently opened or edited document comes last. */
  readonly open = new Map<string, number>();
  /** For each open document, the range that the client last asked for hints or a hover in. */
  readonly visible = new Map<string, Location>();
  capabilities: ClientCapabilities = {};
  settings = parseSettings(undefined);
  trusted = true;
  /** The client's command for a hover's Details link. */
  detailsCommand: string | undefined;
  /** The files that differ on this branch, once the user has looked at its changes. They are traced like open files. */
  branchChanges: ReadonlySet<string> | undefined;
  /** The render behind the last link that the user clicked in the report. */
  requestedRender: string | undefined;
  /** Whether the client has yet to send the settings, which may forbid rendering. */
  awaitsSettings = true;
  /** Settles when the client has sent the settings. */
  settingsReceived: Promise<void> = Promise.resolve();
  private scope: WorkspaceScope = 'open';

  constructor(readonly connection: Connection) {}

  get roots(): readonly string[] {
    return this.host.roots;
  }

  get mayRender(): boolean {
    return this.trusted && !this.awaitsSettings && this.settings.render;
  }

  /** Returns the git checkouts that contain the workspace folders. */
  listCheckouts(): string[] {
    return [...new Set(this.roots.flatMap((root) => findCheckoutRoot(root) ?? []))];
  }

  /** Covers at least this scope from now on. Returns whether that is more than before. */
  widenScope(scope: WorkspaceScope): boolean {
    const isWider = SCOPES.indexOf(scope) > SCOPES.indexOf(this.scope);
    if (isWider) this.scope = scope;
    return isWider;
  }

  configure(section: unknown): void {
    this.settings = parseSettings(section);
    const rendering = this.trusted ? (this.settings.render ? 'on' : 'off') : 'untrusted';
    this.engine.apply({ preferences: this.settings, rendering });
  }

  /** Returns the files that get diagnostics, with the most recently used first. */
  listShownPaths(analysis: Analysis): string[] {
    const open = [...this.open.keys()].reverse();
    return this.covers('checked') ? [...new Set([...open, ...analysis.paths()])] : open;
  }

  /**
   * Returns a file's diagnostics. A file that is not open omits advice on what is not deployed and, if it is a symbolic
   * link, the diagnostics that are shown on its target.
   */
  *listDiagnostics(analysis: Analysis, path: string): Task<readonly Diagnostic[]> {
    const [isOpen, { isIndexing }] = [this.open.has(path), this.host];
    const diagnostics = yield* analysis.diagnostics(path, () => this.covers('checked') && !isOpen);
    const shown = diagnostics.filter(
      (item) => !(isIndexing && item.rule.awaitsIndex) && (isOpen || !isOmittedFromWholeCheck(analysis, item)),
    );
    return condenseForEditor(analysis, shown);
  }

  /** Answers a question from the latest analysis without blocking. Returns undefined if the client cancels. */
  ask<T>(question: (analysis: Analysis) => Task<T>, token?: CancellationToken): Promise<T | undefined> {
    const { engine } = this;
    function* answer(): Task<T> {
      return yield* question(yield* engine.analysis());
    }
    return runInSlices(runWhileWanted(answer(), () => token?.isCancellationRequested !== true));
  }

  /** Registers the handler of a request that this server adds to LSP, with the types that `Requests` gives it. */
  onRequest<M extends keyof Requests>(method: M, handler: Handler<M>): void {
    this.connection.onRequest(method, (params: Requests[M][0] | undefined, token: CancellationToken) =>
      handler(params ?? {}, token).catch((error: unknown) => {
        throw error instanceof ClusterError ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
      }),
    );
  }

  /** Tells the client that the report and the status may be out of date. */
  notifyChanged(): void {
    this.runInBackground('Notifying', this.connection.sendNotification('kubeHeadroom/changed'));
  }

  /** Tells the client that the report, the status and the inlay hints may be out of date. */
  refreshViews(): void {
    this.notifyChanged();
    if (this.capabilities.workspace?.inlayHint?.refreshSupport)
      this.runInBackground('Refreshing hints', this.connection.languages.inlayHint.refresh());
  }

  showMessage(type: MessageType, text: string): Promise<void> {
    return this.connection.sendNotification(ShowMessageNotification.type, { type, message: toMessageText(text) });
  }

  logFailure(where: string, error: unknown): void {
    const description = error instanceof Error ? (error.stack ?? error.message) : String(error);
    this.connection.console.error(`${where}: ${description}`);
  }

  /** Logs a failure of work that nothing awaits. */
  runInBackground(what: string, work: Promise<unknown>): void {
    work.catch((error: unknown) => {
      this.logFailure(what, error);
    });
  }

  private covers(scope: WorkspaceScope): boolean {
    return this.settings.wholeWorkspace || SCOPES.indexOf(scope) <= SCOPES.indexOf(this.scope);
  }

  private getRenderScope(analysis: Analysis): RenderScope | undefined {
    const open = [...this.open.keys()].reverse();
    if (!this.mayRender || (open.length === 0 && !this.covers('rendered'))) return undefined;
    const visible = open.flatMap((path) => this.visible.get(path) ?? []);
    const traced = this.covers('traced') ? analysis.paths() : open;
    return { traced, visible, requested: this.requestedRender, open: [...open, ...(this.branchChanges ?? [])] };
  }
}
