import { FileChangeType, TextDocuments } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { OpenBuffer } from '../analysis/content';
import { isStructural } from '../host/files/disk';
import { isTemplateOrCode } from '../manifest/sizes/formats';
import type { RenderFailure } from '../render/job';
import type { BackgroundIndex } from './background-index';
import type { BackgroundRender } from './background-render';
import type { Publisher } from './publisher';
import type { State } from './state';

/** Brings renders and diagnostics up to date. Renders that failed for one of these causes are tried again. */
export type Refresh = (retried?: readonly RenderFailure['cause'][]) => void;

export function followDocuments(
  state: State,
  index: BackgroundIndex,
  publisher: Publisher,
  renderer: BackgroundRender,
  refresh: Refresh,
): void {
  const { engine, uris, open } = state;
  const documents = new TextDocuments(TextDocument);
  const setBuffer = (path: string, buffer: OpenBuffer | undefined, isTyped: boolean): void => {
    engine.apply({ buffers: [[path, buffer]] });
    if (!isStructural(path)) return;
    // Read the files that an edited kustomization or chart now names.
    index.followOpenEntryFiles(() => {
      if (!isTyped) refresh();
      else {
        publisher.schedule();
        renderer.updateAfterTyping();
      }
    });
  };
  documents.onDidChangeContent(({ document }) => {
    const path = uris.remember(document.uri);
    const isNew = !open.delete(path);
    open.set(path, document.version);
    const isValues = document.languageId === 'yaml.helm-values';
    const isOnlySearched = isTemplateOrCode(path) && !/^(?:yaml|helm|json$)/.test(document.languageId);
    setBuffer(path, { text: document.getText(), isValues, isOnlySearched }, !isNew);
    publisher.schedule(path);
    if (isNew) refresh();
    else renderer.updateAfterTyping();
  });
  documents.onDidSave(({ document: { uri } }) => {
    if (uri.startsWith('file:')) index.noteEvents([{ uri, type: FileChangeType.Changed }]);
    // Without a watcher, this is the moment to notice what else has changed.
    const indexed = index.watcher.canWatch ? index.whenIdle() : index.rescan();
    // No file shows that a program has been installed.
    void indexed.then(() => {
      refresh(['missing']);
    });
  });
  documents.onDidClose(({ document }) => {
    const path = uris.release(document.uri);
    open.delete(path);
    state.visible.delete(path);
    setBuffer(path, undefined, false);
    refresh();
  });
  documents.listen(state.connection);
}
