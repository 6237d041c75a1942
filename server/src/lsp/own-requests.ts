import { ErrorCodes, FileChangeType, ResponseError, type CancellationToken } from 'vscode-languageserver';
import { flatMapTask } from '../base/task';
import { isCommandName, runCommand } from '../features/commands/commands';
import { summaryOfNotCounted } from '../features/not-counted';
import { statusAt } from '../features/status';
import { ClusterError, Kubectl, type KubectlOptions } from '../host/kubectl';
import { paced } from '../host/pace';
import { resolveArgument } from '../host/paths';
import type { BackgroundIndex } from './background-index';
import type { BackgroundRender } from './background-render';
import { toLspLocation, toWorkspaceEdit } from './convert';
import type { Notifications } from './protocol';
import type { Publisher } from './publisher';
import { requestServerOf } from './request-server';
import type { State } from './state';

export function serveOwnRequests(
  state: State,
  index: BackgroundIndex,
  renderer: BackgroundRender,
  publisher: Publisher,
): void {
  const { connection, uris } = state;
  const on = requestServerOf(connection);
  const kubectlOptions = (uri: string | undefined, token: CancellationToken): KubectlOptions => {
    if (!state.trusted) throw new ClusterError('kubectl is not run in an untrusted workspace.');
    const abort = new AbortController();
    token.onCancellationRequested(() => {
      abort.abort();
    });
    const folder = uri === undefined ? (state.roots[0] ?? resolveArgument('.')) : uris.pathOf(uri);
    const onPrompt = (text: string): void => {
      const params: Notifications['kubeHeadroom/importPrompt'] = { text };
      state.inBackground('Notifying', connection.sendNotification('kubeHeadroom/importPrompt', params));
    };
    return { folder, timeoutSeconds: state.settings.timeoutSeconds, signal: abort.signal, onPrompt };
  };
  const rootOf = async (folder: string): Promise<string> =>
    (await state.analysis()).projectRootOf(`${uris.pathOf(folder)}/`);
  const written = async (path: string): Promise<string> => {
    index.noteEvents([{ uri: uris.uriOf(path), type: FileChangeType.Changed }]);
    await index.rescan();
    return uris.uriOf(path);
  };

  on(
    'kubeHeadroom/status',
    async ({ uri, position }, token) =>
      (await state.ask((analysis) => statusAt(analysis, uris.pathOf(uri), position), token)) ?? null,
  );

  on('kubeHeadroom/command', async ({ name, uri, position }) => {
    if (!isCommandName(name)) throw new ResponseError(ErrorCodes.InvalidParams, 'There is no command of that name.');
    // The answer must be about the text as it is now.
    await index.whenIdle();
    await renderer.untilRendered(uris.pathOf(uri));
    const analysis = await state.analysis();
    const { choices, location, ...said } = await paced(runCommand(analysis, name, uris.pathOf(uri), position));
    return {
      ...said,
      location: location && toLspLocation(state, location),
      choices: choices.map(({ splices, ...words }) => ({
        ...words,
        edit: splices && toWorkspaceEdit(state, analysis, splices),
      })),
    };
  });

  on('kubeHeadroom/checkWorkspace', async () => {
    state.isWorkspaceChecked = true;
    await index.whenIdle();
    await renderer.update(['missing', 'timeout', 'failed']);
    publisher.schedule();
    const analysis = await state.analysis();
    const counts = await paced(
      flatMapTask(analysis.paths(), function* (path) {
        yield;
        return [(yield* analysis.diagnostics(path)).length];
      }),
    );
    const notCounted = summaryOfNotCounted(analysis.notCounted(analysis.paths()), 'editor');
    return { files: counts.length, findings: counts.reduce((sum, count) => sum + count, 0), notCounted };
  });

  on('kubeHeadroom/contexts', async ({ folder }, token) => new Kubectl(kubectlOptions(folder, token)).contexts());

  on('kubeHeadroom/import', async ({ folder, context, namespace }, token) => {
    const { importCluster } = await import('../host/import-cluster');
    const { file, ...imported } = await importCluster({
      ...kubectlOptions(folder, token),
      root: await rootOf(folder),
      context,
      namespace,
    });
    return { uri: await written(file), ...imported };
  });

  on('kubeHeadroom/mapContext', async ({ folder, match, context, namespace }) => {
    const { mapToContext } = await import('../host/context-mapping');
    const { file, ...mapped } = await mapToContext(await rootOf(folder), { match, context, namespace });
    return { uri: await written(file), ...mapped };
  });
}
