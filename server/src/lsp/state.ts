import type { CancellationToken, ClientCapabilities, Connection } from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import { Engine } from '../analysis/engine';
import type { Diagnostic } from '../analysis/results';
import { whileWanted, type Task } from '../base/task';
import { paced } from '../host/pace';
import { settingsFrom } from './settings';
import { Uris } from './uris';

/** What the parts of the server share. */
export class State {
  readonly engine = new Engine((where, error) => {
    this.logFailure(where, error);
  });
  readonly uris = new Uris();
  /** The version of each open document. The one that was opened or edited last comes last. */
  readonly open = new Map<string, number>();
  /** The workspace folders. */
  roots: readonly string[] = [];
  capabilities: ClientCapabilities = {};
  settings = settingsFrom(undefined);
  trusted = true;
  /** The client's command for a hover's Details link. */
  detailsCommand: string | undefined;
  /** The command has extended diagnostics to every file. */
  isWorkspaceChecked = false;
  /** The report, or a fetch, has needed every target. */
  rendersAll = false;
  /** A command has edited beyond the shown files, and so needs every finding traced. */
  tracesAll = false;
  /** The files that differ on this branch, once its changes are looked at. All findings are traced from then on. */
  reviewed: ReadonlySet<string> | undefined;
  isIndexing = false;
  /** The client is yet to answer for the settings, which may forbid rendering. */
  awaitsSettings = true;
  /** Settles once it has. */
  configured: Promise<void> = Promise.resolve();

  constructor(readonly connection: Connection) {}

  configure(section: unknown): void {
    this.settings = settingsFrom(section);
    const rendering = this.trusted ? (this.settings.render ? 'on' : 'off') : 'untrusted';
    this.engine.apply({ preferences: this.settings, rendering });
  }

  /** The files that get diagnostics, those in use first. */
  shownPaths(analysis: Analysis): string[] {
    const open = [...this.open.keys()].reverse();
    return this.showsAll ? [...new Set([...open, ...analysis.paths()])] : open;
  }

  /** The files whose targets are rendered. */
  renderedPaths(analysis: Analysis): string[] {
    const shown = this.shownPaths(analysis);
    return this.rendersAll ? [...new Set([...shown, ...analysis.paths()])] : shown;
  }

  /** An open file has all its own. A closed link has only those that its file lacks. */
  diagnosticsOf(analysis: Analysis, path: string): Task<readonly Diagnostic[]> {
    return analysis.diagnostics(path, () => this.showsAll && !this.open.has(path));
  }

  private get showsAll(): boolean {
    return this.isWorkspaceChecked || this.settings.wholeWorkspace;
  }

  /** Answers from the latest analysis, in slices. Undefined if the client cancels. */
  ask<T>(question: (analysis: Analysis) => Task<T>, token?: CancellationToken): Promise<T | undefined> {
    const { engine } = this;
    function* answer(): Task<T> {
      return yield* question(yield* engine.analysis());
    }
    return paced(whileWanted(answer(), () => token?.isCancellationRequested !== true));
  }

  analysis(): Promise<Analysis> {
    return paced(this.engine.analysis());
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
    this.connection.console.error(
      `${where}: ${error instanceof Error ? (error.stack ?? error.message) : String(error)}`,
    );
  }

  /** For work that nobody awaits. */
  inBackground(what: string, work: Promise<unknown>): void {
    work.catch((error: unknown) => {
      this.logFailure(what, error);
    });
  }
}
