import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  createConnection,
  DidChangeConfigurationNotification,
  FileChangeType,
  StreamMessageReader,
  TextDocuments,
  TextDocumentSyncKind,
  type FileEvent,
  type InitializeParams,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import type { OpenBuffer } from '../analysis/inputs';
import { ACTION_KINDS } from '../features/actions';
import { isConfigOrEntryFile } from '../host/files/workspace-files';
import { isTemplateOrCode } from '../manifest/sizes/formats';
import { Background } from './background';
import { serveClusterRequests } from './cluster-requests';
import { APPLY_EDIT, CONFIRM, FETCH, serveCodeActions } from './code-actions';
import { serveLanguageFeatures } from './language-features';
import type { InitializationOptions } from './protocol';
import { RedactingWriter } from './redaction';
import { SECTION } from './settings';
import { serveSetupRequests } from './setup-requests';
import { State } from './state';
import { serveWorkspaceRequests } from './workspace-requests';

/** The first diagnostics wait this long for the index and the settings, so that in most workspaces they are final. */
const FIRST_WAIT_MS = 1000;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  definitionProvider: true,
  inlayHintProvider: true,
  completionProvider: {},
  codeActionProvider: { codeActionKinds: ACTION_KINDS, resolveProvider: true },
  executeCommandProvider: { commands: [APPLY_EDIT, FETCH, CONFIRM] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

export function serve(input: NodeJS.ReadableStream, output: NodeJS.WritableStream, version: string): void {
  const connection = createConnection(new StreamMessageReader(input), new RedactingWriter(output));
  // The input closes when the editor has exited.
  input.on('close', () => process.exit());
  const state = new State(connection);
  const background = new Background(state);
  const { index, publisher } = background;
  const configure = (section: unknown): void => {
    const { timeoutSeconds } = state.settings;
    state.configure(section);
    background.reload(state.settings.timeoutSeconds > timeoutSeconds ? ['timeout'] : []);
  };
  const pullSettings = async (): Promise<void> => {
    if (state.capabilities.workspace?.configuration) configure(await connection.workspace.getConfiguration(SECTION));
  };

  let roots: string[] = [];
  connection.onInitialize((params) => {
    const options = (params.initializationOptions ?? {}) as InitializationOptions & Record<string, unknown>;
    state.capabilities = params.capabilities;
    state.trusted = options.trusted !== false;
    state.detailsCommand = options.detailsCommand;
    state.configure(options[SECTION]);
    roots = listFolderUris(params).map((uri) => state.uris.remember(uri));
    return { capabilities: CAPABILITIES, serverInfo: { name: 'kube-headroom', version } };
  });

  connection.onInitialized(() => {
    const startPublishing = (): void => {
      clearTimeout(timer);
      publisher.isHeld = false;
      publisher.schedule();
    };
    const timer = setTimeout(startPublishing, FIRST_WAIT_MS);
    state.settingsReceived = pullSettings().finally(() => {
      state.awaitsSettings = false;
      background.refresh();
    });
    state.runInBackground(
      'Starting',
      Promise.all([index.setRoots(roots), state.settingsReceived]).finally(startPublishing),
    );
    state.runInBackground('Watching files', index.watchFolders());
    const { workspaceFolders, didChangeConfiguration } = state.capabilities.workspace ?? {};
    if (didChangeConfiguration?.dynamicRegistration) {
      const registration = connection.client.register(DidChangeConfigurationNotification.type, { section: SECTION });
      state.runInBackground('Watching settings', registration);
    }
    if (!workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const [addedRoots, removedRoots] = [added, removed].map((folders) =>
        folders.map(({ uri }) => state.uris.remember(uri)),
      );
      void index.setRoots([...state.roots.filter((root) => !removedRoots?.includes(root)), ...(addedRoots ?? [])]);
    });
  });

  connection.onDidChangeConfiguration(({ settings }) => {
    const pushed = (settings as Record<string, unknown> | null | undefined)?.[SECTION];
    if (pushed) configure(pushed);
    else state.runInBackground('Reading settings', pullSettings());
  });

  syncDocuments(background);
  serveLanguageFeatures(background);
  serveCodeActions(background);
  serveWorkspaceRequests(background);
  serveClusterRequests(background);
  serveSetupRequests(background);
  connection.listen();
}

function listFolderUris(params: InitializeParams): string[] {
  // Clients without workspace folders still send the older field.
  const { rootUri } = params as { rootUri?: string | null };
  const uris = params.workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
  return uris.filter((uri) => uri.startsWith('file:'));
}

function syncDocuments(background: Background): void {
  const { state, index, publisher, renderScheduler } = background;
  const { engine, uris, open } = state;
  const documents = new TextDocuments(TextDocument);
  const setBuffer = (path: string, buffer: OpenBuffer | undefined, isTyped: boolean): void => {
    engine.apply({ buffers: [[path, buffer]] });
    if (!isConfigOrEntryFile(path)) return;
    // An edited kustomization or chart may name files that have not been read.
    index.followOpenEntryFiles(() => {
      if (!isTyped) background.refresh();
      else {
        publisher.schedule();
        renderScheduler.updateAfterTyping();
      }
    });
  };
  const update = ({ document }: { document: TextDocument }): void => {
    const path = uris.remember(document.uri);
    const isNew = !open.delete(path);
    open.set(path, document.version);
    const isValues = document.languageId === 'yaml.helm-values';
    const isOnlySearched = isTemplateOrCode(path) && !/^(?:yaml|helm|json$)/.test(document.languageId);
    setBuffer(path, { text: document.getText(), isValues, isOnlySearched }, !isNew);
    publisher.schedule(path);
    if (isNew) background.refresh();
    else renderScheduler.updateAfterTyping();
  };
  const close = ({ document }: { document: TextDocument }): void => {
    const path = uris.release(document.uri);
    open.delete(path);
    state.visible.delete(path);
    setBuffer(path, undefined, false);
    background.refresh();
  };
  const recordEvents = ({ changes }: { changes: FileEvent[] }): void => {
    // An editor keeps a document's URI when only the case of its name changes. Its buffer must follow, or it counts twice.
    for (const document of documents.all().filter(({ uri }) => uris.hasCaseChanged(uri))) {
      close({ document });
      update({ document });
    }
    index.recordEvents(changes);
  };
  state.connection.onDidChangeWatchedFiles(recordEvents);
  documents.onDidChangeContent(update);
  documents.onDidClose(close);
  documents.onDidSave(({ document: { uri } }) => {
    if (uri.startsWith('file:')) recordEvents({ changes: [{ uri, type: FileChangeType.Changed }] });
    // Without a file watcher, a save is the only occasion to notice other changes.
    const indexed = index.canWatch ? index.whenIdle() : index.rescan();
    // No file event shows that a program has been installed, so a save retries the jobs that lacked one.
    void indexed.then(() => {
      background.refresh(['missing']);
    });
  });
  documents.listen(state.connection);
}
