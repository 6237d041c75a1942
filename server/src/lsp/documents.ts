import { FileChangeType, TextDocuments } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { BackgroundIndex } from './background-index';
import type { Publisher } from './publisher';
import type { State } from './state';

/** `follow` brings renders and diagnostics up to date with what is open. */
export function followDocuments(state: State, index: BackgroundIndex, publisher: Publisher, follow: () => void): void {
  const { engine, uris, open } = state;
  const documents = new TextDocuments(TextDocument);
  const reread = (uri: string): void => {
    if (!uri.startsWith('file:')) return;
    index.noteEvents([{ uri, type: FileChangeType.Changed }]);
    // Without a watcher, this is the moment to notice what else has changed.
    if (index.canWatch) return;
    for (const path of open.keys()) engine.workspace.renders.noteDiskChange(path);
    void index.rescan();
  };
  documents.onDidChangeContent(({ document }) => {
    const path = uris.remember(document.uri);
    const isNew = !open.has(path);
    open.set(path, document.version);
    engine.workspace.setBuffer(path, {
      text: document.getText(),
      isValues: document.languageId === 'yaml.helm-values',
    });
    publisher.schedule(path);
    if (isNew) follow();
  });
  documents.onDidSave(({ document }) => {
    engine.workspace.renders.retryFailed();
    reread(document.uri);
  });
  documents.onDidClose(({ document }) => {
    const path = uris.pathOf(document.uri);
    open.delete(path);
    engine.workspace.setBuffer(path, undefined);
    follow();
  });
  documents.listen(state.connection);
}
