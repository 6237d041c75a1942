// The requests that reach a cluster or a store of metrics, and save what they read.
import { FileChangeType, type CancellationToken } from 'vscode-languageserver';
import { contextsIn } from '../config/reach';
import { ClusterError, Kubectl, type KubectlOptions } from '../host/kubectl';
import { openKrr } from '../host/measure/read-krr';
import { StoreError } from '../host/measure/store';
import { resolveArgument, toSystemPath } from '../host/paths';
import type { BackgroundIndex } from './background-index';
import type { Notifications } from './protocol';
import { requestServerOf } from './request-server';
import type { State } from './state';

export function serveClusterRequests(state: State, index: BackgroundIndex): void {
  const { connection, uris } = state;
  const on = requestServerOf(connection);
  const notify = <M extends keyof Notifications>(method: M, params: Notifications[M]): void => {
    state.inBackground('Notifying', connection.sendNotification(method, params));
  };
  const kubectlOptions = (uri: string | undefined, token: CancellationToken): KubectlOptions => {
    if (!state.trusted)
      throw new ClusterError('kubectl is not run, and nothing is contacted, in an untrusted workspace.');
    const abort = new AbortController();
    token.onCancellationRequested(() => {
      abort.abort();
    });
    const folder = uri === undefined ? (state.roots[0] ?? resolveArgument('.')) : uris.pathOf(uri);
    const onPrompt = (text: string): void => {
      notify('kubeHeadroom/importPrompt', { text });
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

  on('kubeHeadroom/measureChoices', async ({ folder }) => {
    const config = await (await import('../host/context-mapping')).configIn(await rootOf(folder));
    return { contexts: contextsIn(config), stores: config.prometheus };
  });

  on(
    'kubeHeadroom/measure',
    async ({ folder, context, namespace, days, prometheus: url, credentials = '', krr }, token) => {
      const { measure, MEASURE_TIMEOUT_SECONDS } = await import('../host/measure/measure');
      const options = kubectlOptions(folder, token);
      try {
        const { file, failures, notes, ...result } = await measure({
          ...options,
          timeoutSeconds: Math.max(options.timeoutSeconds, MEASURE_TIMEOUT_SECONDS),
          root: await rootOf(folder),
          context,
          namespace,
          days,
          prometheus: url === undefined ? undefined : { url, credentials },
          krr: krr === undefined ? undefined : await openKrr(toSystemPath(uris.pathOf(krr))),
          onProgress(done, total, message) {
            notify('kubeHeadroom/measureProgress', { done, total, message });
          },
        });
        const uri = await written(file);
        const mappables = (await state.analysis()).mappablesIn(await rootOf(folder));
        return { uri, context, namespace, missing: [...failures, ...notes], mappables, ...result };
      } catch (error) {
        if (error instanceof StoreError && error.fault === 'credentials') return { refusal: error.message };
        throw error;
      }
    },
  );

  on('kubeHeadroom/mapContext', async ({ folder, ...mapping }) => {
    const { mapToContext } = await import('../host/context-mapping');
    const { file, ...mapped } = await mapToContext(await rootOf(folder), { namespace: undefined, ...mapping });
    return { uri: await written(file), ...mapped };
  });
}
