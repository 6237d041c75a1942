// Serves the requests that contact a cluster or a metrics store, and save what they read.
import type { CancellationToken } from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import { toSystemPath } from '../base/paths';
import type { Config } from '../config/config';
import { listContexts } from '../config/project-files';
import { CONFIG_FILE } from '../config/schema';
import { listChoices, listMappedNames } from '../features/environment-choice';
import { mapContext } from '../features/map-context';
import { ClusterError, Kubectl, type KubectlOptions } from '../host/cluster/kubectl';
import { resolveArgument } from '../host/files/disk';
import { SeveralClustersError } from '../host/measure/clusters';
import { PrometheusError } from '../host/measure/prometheus-client';
import { openKrr } from '../host/measure/read-krr';
import type { Background } from './background';
import { updateConfig } from './config-edits';
import type { ImportResult, Notifications } from './protocol';

export function serveClusterRequests(background: Background): void {
  const { state, index, renderScheduler } = background;
  const { connection, uris } = state;
  const notify = <M extends keyof Notifications>(method: M, params: Notifications[M]): void => {
    state.runInBackground('Notifying', connection.sendNotification(method, params));
  };
  const buildKubectlOptions = (uri: string | undefined, token: CancellationToken): KubectlOptions => {
    if (!state.trusted)
      throw new ClusterError(
        'Trust this workspace first. In an untrusted workspace, Kube Headroom does not run kubectl or use the network.',
      );
    const abort = new AbortController();
    token.onCancellationRequested(() => {
      abort.abort();
    });
    const folder = uri === undefined ? (state.roots[0] ?? resolveArgument('.')) : uris.toPath(uri);
    const onPrompt = (text: string): void => {
      notify('kubeHeadroom/importPrompt', { text });
    };
    return { folder, timeoutSeconds: state.settings.timeoutSeconds, signal: abort.signal, onPrompt };
  };
  const findProjectRoot = async (folder: string): Promise<string> => {
    await index.whenIdle();
    return (await state.host.analysis()).getProjectRoot(`${uris.toPath(folder)}/`);
  };
  /** Returns the config, including its unsaved edits. */
  const getConfig = async (root: string): Promise<Config> => (await state.host.analysis()).getConfig(`${root}/`);

  state.onRequest('kubeHeadroom/contexts', async ({ folder }, token) =>
    new Kubectl(buildKubectlOptions(folder, token)).contexts(),
  );

  state.onRequest('kubeHeadroom/import', async ({ folder, context, namespace }, token) => {
    const { importCluster } = await import('../host/cluster/import-cluster');
    const options = buildKubectlOptions(folder, token);
    const root = await findProjectRoot(folder);
    const { file, ...imported } = await importCluster({ ...options, root, context, namespace });
    await index.readWrittenFile(file);
    return {
      uri: uris.toUri(file),
      ...imported,
      headline: `Imported context ${imported.context}.`,
      ...describeEnvironments(await renderScheduler.renderEverything(), root, context),
    };
  });

  state.onRequest('kubeHeadroom/measureChoices', async ({ folder }) => {
    const config = await getConfig(await findProjectRoot(folder));
    return { contexts: listContexts(config), stores: config.prometheus };
  });

  state.onRequest('kubeHeadroom/measure', async (params, token) => {
    const { folder, context, namespace, days, prometheus: url, credentials = '', krr, labels } = params;
    const { measure, MEASURE_TIMEOUT_SECONDS } = await import('../host/measure/measure');
    const options = buildKubectlOptions(folder, token);
    const root = await findProjectRoot(folder);
    try {
      const { file, failures, notes, headline, summary } = await measure({
        ...options,
        timeoutSeconds: Math.max(options.timeoutSeconds, MEASURE_TIMEOUT_SECONDS),
        root,
        stores: (await getConfig(root)).prometheus,
        ...(labels && { labels }),
        context,
        namespace,
        days,
        prometheus: url === undefined ? undefined : { url, credentials },
        krr: krr === undefined ? undefined : await openKrr(toSystemPath(uris.toPath(krr))),
        onProgress(done, total, message) {
          notify('kubeHeadroom/measureProgress', { done, total, message });
        },
      });
      await index.readWrittenFile(file);
      const uri = uris.toUri(file);
      const analysis = await renderScheduler.renderEverything();
      const mismatch = analysis.describeNameMismatch(root, context);
      const missing = [...failures, ...notes, ...(mismatch ? [mismatch] : [])];
      return { uri, context, namespace, headline, summary, missing, ...describeEnvironments(analysis, root, context) };
    } catch (error) {
      if (error instanceof PrometheusError && error.kind === 'credentials') return { refusal: error.message };
      if (error instanceof SeveralClustersError) return { clusters: error.choices };
      throw error;
    }
  });

  state.onRequest('kubeHeadroom/mapContext', async ({ folder, context, namespace, ...mappingTarget }) => {
    const root = await findProjectRoot(folder);
    const file = `${root}/${CONFIG_FILE}`;
    const answer = 'match' in mappingTarget ? mappingTarget.match : mappingTarget.environment;
    const analysis = await renderScheduler.renderEverything();
    const result = await updateConfig(background, file, (text) =>
      mapContext(analysis, text, { root, answer, context, namespace }),
    );
    if ('obstacle' in result) {
      const summary = `${CONFIG_FILE} was not changed.`;
      return { uri: uris.toUri(file), summary, isWritten: false, warning: result.obstacle };
    }
    const warning = (await renderScheduler.renderEverything()).describeNameMismatch(root, context);
    return { uri: uris.toUri(file), summary: result.summary + result.reminder, isWritten: true, warning };
  });
}

function describeEnvironments(
  analysis: Analysis,
  root: string,
  context: string,
): Pick<ImportResult, 'isMapped' | 'mappedEnvironments' | 'choices' | 'mappables'> {
  const environments = analysis.listEnvironments(root);
  const [mappedEnvironments, choices] = [listMappedNames(environments, context), listChoices(environments, context)];
  const mappables = choices.map(({ name }) => ({ environment: name }));
  return { isMapped: mappedEnvironments.length > 0, mappedEnvironments, choices, mappables };
}
