import {
  createConnection,
  DidChangeConfigurationNotification,
  StreamMessageReader,
  TextDocumentSyncKind,
  type InitializeParams,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import { ACTION_KINDS } from '../features/actions';
import { today } from '../host/today';
import { BackgroundBaseline } from './background-baseline';
import { BackgroundIndex } from './background-index';
import { BackgroundRender } from './background-render';
import { serveClusterRequests } from './cluster-requests';
import { APPLY_EDIT, FETCH, serveCodeActions } from './code-actions';
import { followDocuments, type Refresh } from './documents';
import { fetchRemotes } from './fetching';
import { serveHovers } from './hovers';
import { serveLanguageFeatures } from './language-features';
import { serveOwnRequests } from './own-requests';
import { PromptWriter } from './prompt-writer';
import type { InitializationOptions } from './protocol';
import { Publisher } from './publisher';
import { serveReport } from './report-requests';
import { SECTION } from './settings';
import { State } from './state';

/** The first diagnostics wait this long for the index and the settings, so that in most workspaces they are final. */
const FIRST_WAIT_MS = 1000;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  definitionProvider: true,
  inlayHintProvider: true,
  completionProvider: {},
  codeActionProvider: { codeActionKinds: ACTION_KINDS, resolveProvider: true },
  executeCommandProvider: { commands: [APPLY_EDIT, FETCH] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

export function serve(input: NodeJS.ReadableStream, output: NodeJS.WritableStream, version: string): void {
  const connection = createConnection(new StreamMessageReader(input), new PromptWriter(output));
  // The editor has gone.
  input.on('close', () => process.exit());
  const state = new State(connection);
  const publisher = new Publisher(state, () => {
    state.refreshViews();
  });
  const index = new BackgroundIndex(state, () => {
    outdateBaselines();
    refresh();
  });
  const renderer = new BackgroundRender(state, (isLast) => {
    if (isLast) publisher.schedule();
    else publisher.scheduleAtLeisure();
  });
  const lastCommit = new BackgroundBaseline(state, index, renderer, 'HEAD');
  const branchPoint = new BackgroundBaseline(state, index, renderer, undefined);
  const outdateBaselines = (): void => {
    for (const baseline of [lastCommit, branchPoint]) baseline.outdate();
  };
  let day = '';
  const refresh: Refresh = (retried) => {
    // Whatever is applied has the workspace analysed anew, even if it is as it was.
    if (day !== today()) state.engine.apply({ today: (day = today()) });
    state.inBackground('Rendering', renderer.update(retried));
    for (const baseline of [lastCommit, branchPoint]) void baseline.update();
    publisher.schedule();
  };
  const configure = (section: unknown): void => {
    const { timeoutSeconds } = state.settings;
    state.configure(section);
    outdateBaselines();
    refresh(state.settings.timeoutSeconds > timeoutSeconds ? ['timeout'] : []);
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
    roots = foldersOf(params).map((uri) => state.uris.remember(uri));
    return { capabilities: CAPABILITIES, serverInfo: { name: 'kube-headroom', version } };
  });

  connection.onInitialized(() => {
    const release = (): void => {
      clearTimeout(timer);
      publisher.isHeld = false;
      publisher.schedule();
    };
    const timer = setTimeout(release, FIRST_WAIT_MS);
    state.configured = pullSettings().finally(() => {
      state.awaitsSettings = false;
      refresh();
    });
    state.inBackground('Starting', Promise.all([index.setRoots(roots), state.configured]).finally(release));
    state.inBackground('Watching files', index.watcher.watchFolders());
    const { workspaceFolders, didChangeConfiguration } = state.capabilities.workspace ?? {};
    if (didChangeConfiguration?.dynamicRegistration) {
      state.inBackground(
        'Watching settings',
        connection.client.register(DidChangeConfigurationNotification.type, { section: SECTION }),
      );
    }
    if (!workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const [more, gone] = [added, removed].map((folders) => folders.map(({ uri }) => state.uris.remember(uri)));
      void index.setRoots([...state.roots.filter((root) => !gone?.includes(root)), ...(more ?? [])]);
    });
  });

  connection.onDidChangeConfiguration(({ settings }) => {
    const pushed = (settings as Record<string, unknown> | null | undefined)?.[SECTION];
    if (pushed) configure(pushed);
    else state.inBackground('Reading settings', pullSettings());
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    index.noteEvents(changes);
  });

  followDocuments(state, index, publisher, renderer, refresh);
  serveHovers(state, renderer);
  serveLanguageFeatures(state, renderer, lastCommit);
  serveCodeActions(state, (scope) => fetchRemotes(state, index, renderer, [lastCommit, branchPoint], scope), renderer);
  serveOwnRequests(state, index, renderer, publisher);
  serveClusterRequests(state, index, renderer);
  serveReport(state, index, renderer, branchPoint);
  connection.listen();
}

function foldersOf(params: InitializeParams): string[] {
  // Clients without workspace folders still send the older field.
  const { rootUri } = params as { rootUri?: string | null };
  return (params.workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : [])).filter((uri) =>
    uri.startsWith('file:'),
  );
}
