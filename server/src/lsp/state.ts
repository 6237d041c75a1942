import type { ClientCapabilities, Connection } from 'vscode-languageserver';
import { Engine } from '../analysis/engine';
import { settingsFrom } from './settings';
import { Uris } from './uris';

/** What the parts of the server share. */
export class State {
  readonly engine = new Engine((where, error) => {
    this.logFailure(where, error);
  });
  readonly uris = new Uris();
  /** The version of each open document. */
  readonly open = new Map<string, number>();
  capabilities: ClientCapabilities = {};
  settings = settingsFrom(undefined);
  trusted = true;
  /** The command has extended diagnostics to every file. */
  isWorkspaceChecked = false;
  isIndexing = false;

  constructor(readonly connection: Connection) {}

  /** The files that get diagnostics. */
  shownPaths(): string[] {
    return this.isWorkspaceChecked || this.settings.wholeWorkspace
      ? this.engine.workspace.paths()
      : [...this.open.keys()];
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
