// Stores that hold several clusters, and stores that only look as if they did. Each namespace is one case.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cli, folderWith, startLanguageServer } from '../support/on-disk';
import { deploymentSeries, startPrometheus } from '../support/prometheus';
import { readSavedUsage } from '../support/saved-usage';
import { HOUR, MINUTE } from '../support/series.mjs';
import { USAGE } from '../support/usage';
import { startVictoriaMetrics } from '../support/victoria-metrics';

/** One pod of Deployment web. Pods with the same `hash` have the same name. */
const pod =
  (labels, cores, options = {}) =>
  (namespace) =>
    deploymentSeries(
      'web',
      { app: { cores, mebibytes: 100 } },
      { life: [2 * HOUR, 0], labels: { namespace, ...labels }, ...options },
    );

/** Adds labels to the series whose names match. */
const labelled = (series, pattern, labels) => (namespace) =>
  series(namespace).map((one) => (pattern.test(one.name) ? { ...one, labels: { ...one.labels, ...labels } } : one));

const replicated = (labels, cores, uid) => ['a', 'b'].map((copy) => pod({ ...labels, copy }, cores, { uid }));

/** For each case, its pods and the choices. The first choice uses 1 CPU. */
const SEVERAL_CLUSTERS = {
  'same-pod-names': [
    [pod({ k8s_cluster_name: 'east' }, 1), pod({ k8s_cluster_name: 'west' }, 2)],
    [{ k8s_cluster_name: 'east' }, { k8s_cluster_name: 'west' }],
  ],
  'any-label': [
    [pod({ site: 'east' }, 1), pod({ site: 'west' }, 2)],
    [{ site: 'east' }, { site: 'west' }],
  ],
  'with-replicas': [
    [...replicated({ tenant: 'east' }, 1, 'one'), ...replicated({ tenant: 'west' }, 2, 'two')],
    [{ tenant: 'east' }, { tenant: 'west' }],
  ],
  'one-without-label': [
    [pod({}, 1, { uid: 'one' }), pod({ origin: 'edge' }, 2, { uid: 'two', hash: 'other' })],
    [{ origin: '' }, { origin: 'edge' }],
  ],
  federated: [
    [pod({ instance: 'east' }, 1, { uid: 'one' }), pod({ instance: 'west' }, 2, { uid: 'two' })],
    [{ instance: 'east' }, { instance: 'west' }],
  ],
  'two-labels': [
    [
      pod({ env: 'dev', region: 'eu' }, 1),
      pod({ env: 'prod', region: 'eu' }, 2),
      pod({ env: 'prod', region: 'us' }, 3),
    ],
    [{ env: 'dev' }, { env: 'prod', region: 'eu' }, { env: 'prod', region: 'us' }],
  ],
};

const [first, second] = [pod({}, 1, { uid: 'one' }), pod({}, 0.5, { uid: 'two', hash: 'other' })];
const ONE_CLUSTER = {
  'replicas-by-name': [pod({ prometheus_replica: 'a' }, 1), pod({ prometheus_replica: 'b' }, 1)],
  'replicas-by-uid': replicated({}, 1, 'one'),
  nodes: [
    pod({ node: 'a', instance: 'a:10250', topology_kubernetes_io_zone: 'a' }, 1),
    pod({ node: 'b', instance: 'b:10250', topology_kubernetes_io_zone: 'b' }, 0.5, { hash: 'other' }),
  ],
  'labels-of-nodes': [labelled(first, /^container_/, { rack: 'a' }), labelled(second, /^container_/, { rack: 'b' })],
  'agent-on-each-node': [
    labelled(first, /^container_|^kube_pod_/, { agent: 'a' }),
    labelled(second, /^container_|^kube_pod_/, { agent: 'b' }),
  ],
  rescheduled: [
    pod({ instance: 'a' }, 1, { uid: 'one', life: [2 * HOUR, MINUTE] }),
    pod({ instance: 'b' }, 0.5, { uid: 'two', life: [2 * MINUTE, 0] }),
  ],
  shards: [labelled(first, /^kube_/, { shard: '0' }), labelled(second, /^kube_/, { shard: '1' })],
  'label-added-later': [
    pod({}, 1, { uid: 'one', life: [3 * HOUR, 2 * HOUR] }),
    pod({ cluster: 'east' }, 1, { uid: 'one' }),
  ],
};

const SERIES = [
  ...Object.entries(SEVERAL_CLUSTERS).map(([namespace, [pods]]) => [namespace, pods]),
  ...Object.entries(ONE_CLUSTER),
  ['no-label', [pod({ node: 'a' }, 1, { uid: 'one' }), pod({ node: 'b' }, 2, { uid: 'two' })]],
].flatMap(([namespace, pods]) => pods.flatMap((seriesIn) => seriesIn(namespace)));

describe.each([
  ['Prometheus', startPrometheus],
  ['VictoriaMetrics', startVictoriaMetrics],
])('%s', (_, start) => {
  let store;
  beforeAll(async () => (store = await start(SERIES)));
  afterAll(() => store?.stop());

  const measure = (root, namespace, ...flags) =>
    cli(root, ['measure', '--prometheus', store.url, '--context', 'prod', '-n', namespace, ...flags]);
  const cpuPeakIn = (root, namespace) => readSavedUsage(root)[`${namespace}/Deployment/web/app`].cpu.peak;

  test.each(Object.keys(SEVERAL_CLUSTERS))(
    '%s: the editor is given the choices, and measures one',
    async (namespace) => {
      const [root, [, choices]] = [folderWith(), SEVERAL_CLUSTERS[namespace]];
      const server = await startLanguageServer(root);
      const params = { folder: server.uri(''), context: 'prod', prometheus: store.url, namespace };
      expect(await server.request('kubeHeadroom/measure', params)).toEqual({ clusters: choices });
      expect(existsSync(join(root, USAGE))).toBe(false);
      await server.request('kubeHeadroom/measure', { ...params, labels: choices[0] });
      expect(cpuPeakIn(root, namespace)).toBe('1');
    },
  );

  test.each(['any-label', 'one-without-label'])('%s: the command names a flag that selects one', (namespace) => {
    const root = folderWith();
    const { status, stderr } = measure(root, namespace);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('from several clusters') });
    expect(measure(root, namespace, '--label', /--label (\w+=\w*)/.exec(stderr)[1]).status).toBe(0);
    expect(cpuPeakIn(root, namespace)).toBe('1');
  });

  test('clusters that no label tells apart are not measured', () => {
    expect(measure(folderWith(), 'no-label')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('two running pods are both named'),
    });
  });

  test.each(Object.keys(ONE_CLUSTER))('%s: it is one cluster', (namespace) => {
    const root = folderWith();
    const { status, stderr } = measure(root, namespace);
    expect(status, stderr).toBe(0);
    expect(cpuPeakIn(root, namespace)).toBe('1');
  });
});
