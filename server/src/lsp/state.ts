import {
  LSPErrorCodes,
  ResponseError,
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
} from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, Location, RenderScope } from '../analysis/results';
import { isInside } from '../base/paths';
import { whileWanted, type Task } from '../base/task';
import { ClusterError } from '../host/cluster/kubectl';
import { checkoutAround } from '../host/git/repositories';
import { paced } from '../host/pace';
import { WorkspaceHost } from '../host/workspace-host';
import type { Requests } from './protocol';
import { settingsFrom } from './settings';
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

/** What the parts of the server share. */
export class State {
  readonly host: WorkspaceHost = new WorkspaceHost({
    getScope: (analysis) => this.getRenderScope(analysis),
    getTimeoutSeconds: () => this.settings.timeoutSeconds,
    getUserFolder: ({ folder }) => this.roots.find((root) => isInside(folder, root)) ?? this.roots[0] ?? folder,
    onFailure: this.logFailure.bind(this),
  });
  readonly engine = this.host.engine;
  readonly uris = new Uris();
  /** The version of each open document. The one that was opened or edited last comes last. */
  readonly open = new Map<string, number>();
  /** For each open document, the range that the client last asked for hints or a hover in. */
  readonly visible = new Map<string, Location>();
  capabilities: ClientCapabilities = {};
  settings = settingsFrom(undefined);
  trusted = true;
  /** The client's command for a hover's Details link. */
  detailsCommand: string | undefined;
  /** The files that differ on this branch, once the user has looked at its changes. They are traced like open files. */
  reviewed: ReadonlySet<string> | undefined;
  /** The client is yet to answer for the settings, which may forbid rendering. */
  awaitsSettings = true;
  /** Settles once it has. */
  configured: Promise<void> = Promise.resolve();
  private scope: WorkspaceScope = 'open';

  constructor(readonly connection: Connection) {}

  /** The workspace folders. */
  get roots(): readonly string[] {
    return this.host.roots;
  }

  get mayRender(): boolean {
    return this.trusted && !this.awaitsSettings && this.settings.render;
  }

  /** Returns the git checkouts that contain the workspace folders. */
  listCheckouts(): string[] {
    return [...new Set(this.roots.flatMap((root) => checkoutAround(root) ?? []))];
  }

  /** Covers at least this scope from now on. Returns whether that is more than before. */
  widenScope(scope: WorkspaceScope): boolean {
    const isWider = SCOPES.indexOf(scope) > SCOPES.indexOf(this.scope);
    if (isWider) this.scope = scope;
    return isWider;
  }

  configure(section: unknown): void {
    this.settings = settingsFrom(section);
    const rendering = this.trusted ? (this.settings.render ? 'on' : 'off') : 'untrusted';
    this.engine.apply({ preferences: this.settings, rendering });
  }

  /** The files that get diagnostics, those in use first. */
  shownPaths(analysis: Analysis): string[] {
    const open = [...this.open.keys()].reverse();
    return this.covers('checked') ? [...new Set([...open, ...analysis.paths()])] : open;
  }

  /** An open file has all its own. A closed link has only those that its file lacks. */
  diagnosticsOf(analysis: Analysis, path: string): Task<readonly Diagnostic[]> {
    return analysis.diagnostics(path, () => this.covers('checked') && !this.open.has(path));
  }

  /** Answers from the latest analysis, in slices. Undefined if the client cancels. */
  ask<T>(question: (analysis: Analysis) => Task<T>, token?: CancellationToken): Promise<T | undefined> {
    const { engine } = this;
    function* answer(): Task<T> {
      return yield* question(yield* engine.analysis());
    }
    return paced(whileWanted(answer(), () => token?.isCancellationRequested !== true));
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
    this.inBackground('Notifying', this.connection.sendNotification('kubeHeadroom/changed'));
  }

  /** And so may the hints. */
  refreshViews(): void {
    this.notifyChanged();
    if (this.capabilities.workspace?.inlayHint?.refreshSupport)
      this.inBackground('Refreshing hints', this.connection.languages.inlayHint.refresh());
  }

  logFailure(where: string, error: unknown): void {
    const description = error instanceof Error ? (error.stack ?? error.message) : String(error);
    this.connection.console.error(`${where}: ${description}`);
  }

  /** For work that nobody awaits. */
  inBackground(what: string, work: Promise<unknown>): void {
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
    return { traced, visible, open: [...open, ...(this.reviewed ?? [])] };
  }
}
