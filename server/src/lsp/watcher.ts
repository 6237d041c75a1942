import { DidChangeWatchedFilesNotification, type Disposable, type FileSystemWatcher } from 'vscode-languageserver';
import { isDeepEqual } from '../base/collections';
import { folderOf } from '../base/paths';
import { REAL_DISK } from '../host/files/disk';
import type { State } from './state';

/** Asks the client to report changes on disk. */
export class Watcher {
  private outside: { readonly folders: readonly string[]; readonly registration: Promise<Disposable> } | undefined;

  constructor(private readonly state: State) {}

  get canWatch(): boolean {
    return this.state.capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration === true;
  }

  /** Folders are reported too, since moving one sends no event for the files in it. */
  async watchFolders(): Promise<void> {
    if (this.canWatch) await this.register([{ globPattern: '**/*' }]);
  }

  /** These files, in place of those of the last call. Clients that cannot do it find the changes at the next save. */
  watchOutside(paths: readonly string[]): void {
    const { capabilities, uris } = this.state;
    const folders = [...new Set(paths.map(folderOf))].filter((folder) => REAL_DISK.stat(folder)?.isDirectory());
    if (!this.canWatch || !capabilities.workspace?.didChangeWatchedFiles?.relativePatternSupport) return;
    if (isDeepEqual(folders, this.outside?.folders ?? [])) return;
    const earlier = this.outside?.registration;
    const watchers = folders.map((folder) => ({ globPattern: { baseUri: uris.uriOf(folder), pattern: '*' } }));
    this.outside = folders.length > 0 ? { folders, registration: this.register(watchers) } : undefined;
    this.state.inBackground(
      'Watching files',
      Promise.all([
        this.outside?.registration,
        earlier?.then((one) => {
          one.dispose();
        }),
      ]),
    );
  }

  private register(watchers: FileSystemWatcher[]): Promise<Disposable> {
    return this.state.connection.client.register(DidChangeWatchedFilesNotification.type, { watchers });
  }
}
