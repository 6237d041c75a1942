import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { deployment } from '../support/manifests';
import { cli, folderWith, runCheck } from '../support/on-disk';
import { deploymentSeries, startPrometheus, WEEK } from '../support/prometheus';
import { readSavedUsage } from '../support/saved-usage';
import { DAY, HOUR, MINUTE, podSeries } from '../support/series.mjs';
import { ALL_IN_PROD } from '../support/usage';
import { startVictoriaMetrics } from '../support/victoria-metrics';

const use = (cores, mebibytes, more = {}) => ({ cores, mebibytes, ...more });
const database = (life, uid, more) =>
  podSeries({
    pod: 'db-0',
    owners: ['StatefulSet/db'],
    life,
    containers: { app: use(0.1, 380, { state: { uid }, ...more }) },
  });
const run = (name, owners, ago, containers) =>
  podSeries({ pod: name, owners, life: [ago, ago - 2 * MINUTE], containers });
const ofScaler = (name, labels) => ({
  name: `kube_horizontalpodautoscaler_${name}`,
  labels: { namespace: 'shop', horizontalpodautoscaler: 'admin', ...labels },
  life: [HOUR, 0],
  at: () => 1,
});

const SERIES = [
  // The pod that had the peaks is gone. The series without a container is the whole pod's.
  deploymentSeries(
    'web',
    { app: use(0.2, 300), '': use(9, 9000), POD: use(9, 9000) },
    { life: [7 * DAY, 3 * DAY], hash: 'old' },
  ),
  deploymentSeries('web', { app: use(0.1, 200), proxy: use(0.02, 40) }, { life: [3 * DAY, 0] }),
  deploymentSeries('web-admin', { app: use(1.5, 2000) }),
  [
    ofScaler('info', { scaletargetref_kind: 'Deployment', scaletargetref_name: 'web-admin' }),
    ofScaler('spec_target_metric', { metric_name: 'cpu' }),
  ],
  deploymentSeries('worker', { app: use(0.5, 100, { throttled: 0.4 }) }),
  deploymentSeries(
    'worker',
    { app: use(0.5, 100, { throttled: 0.4 }) },
    { labels: { namespace: 'shop', job: 'scraped-twice' } },
  ),
  deploymentSeries('fresh', { app: use(0.01, 20) }, { life: [23 * HOUR, 0] }),
  deploymentSeries(
    'api',
    {
      app: use(0.3, 64),
      setup: use(1, 90, {
        isInit: true,
        isKilled: true,
        limit: 96,
        life: [7 * DAY - HOUR, 7 * DAY - HOUR - 2 * MINUTE],
      }),
    },
    { labels: { namespace: 'other' } },
  ),
  // After the kill it was given more, and kept its name.
  database([7 * DAY, 2 * DAY + MINUTE], 'first', { limit: 512, isKilled: true }),
  database([2 * DAY, 0], 'second', { limit: 1024 }),
  ...[3, 2, 1].map((day) =>
    run(`report-${day}-abcde`, [`Job/report-${day}`, 'CronJob/report'], day * DAY, { app: use(0.8, 700) }),
  ),
  ...[2, 1].map((day) => run(`migrate-${day}`, ['Job/migrate'], day * DAY + 10 * MINUTE, { app: use(0.8, 700) })),
  run('runner-1', [], DAY, { build: use(4, 4000) }),
  deploymentSeries('lost', { app: use(1, 1) }, { life: [HOUR, 0] }).filter(
    ({ name }) => name !== 'kube_replicaset_owner',
  ),
].flat();

function measured({ url }, flags = [], files = {}) {
  const root = folderWith(files);
  return { root, ...cli(root, ['measure', '--prometheus', url, '--context', 'prod', ...flags]) };
}

describe.each([
  ['Prometheus', startPrometheus],
  ['VictoriaMetrics', startVictoriaMetrics],
])('%s', (_, start) => {
  let store;
  beforeAll(async () => (store = await start(SERIES)));
  afterAll(() => store?.stop());

  test('each container gets the figures of its own pods, those that are gone included', () => {
    const { root, status, stdout, stderr } = measured(store);
    expect(status, stderr).toBe(0);
    expect(stdout).toContain('Measured 10 containers from Prometheus for context prod. 3 of them have too little data');
    expect(stderr).toBe(
      'kube-headroom: Skipped 1 pod whose workload was not found in kube_pod_owner or kube_replicaset_owner: lost-5d8f7-x7k2p.\n',
    );
    expect(readSavedUsage(root)).toMatchObject({
      'shop/Deployment/web/app': {
        hours: expect.toBeOneOf([167, 168]),
        pods: 2,
        cpu: { p95: '200m', peak: '200m', days: expect.stringMatching(/^\S+ 200m 200m 200m 200m \d+m 100m 100m$/) },
        memory: { peak: '300Mi', kills: 0, days: expect.stringMatching(/ 300Mi 150Mi 150Mi 150Mi 200Mi 100Mi 100Mi$/) },
      },
      'shop/Deployment/web/proxy': { cpu: { typical: '10m', p95: '20m' }, memory: { typical: '20Mi', peak: '40Mi' } },
      'shop/Deployment/web-admin/app': {
        cpu: { p95: '1500m', scaledBy: 'HorizontalPodAutoscaler admin' },
        memory: { peak: '2000Mi' },
      },
      'shop/Deployment/worker/app': { cpu: { p95: '500m', throttled: 40, limit: '500m' } },
      'shop/Deployment/fresh/app': { hours: expect.toSatisfy((hours) => hours >= 22 && hours < 24) },
      'shop/StatefulSet/db/app': { memory: { peak: '380Mi', kills: 1, limit: '512Mi' } },
      // VictoriaMetrics gives a step with one sample a slope of 0, which lowers the percentile of a very short run by up to 5%.
      'shop/CronJob/report/app': {
        runs: 3,
        samples: 3,
        cpu: { p95: expect.toBeOneOf(['800m', '760m']), peak: '800m' },
        memory: { peak: '700Mi' },
      },
      'shop/Job/migrate/app': { runs: 2 },
      'other/Deployment/api/setup': { cpu: { peak: '1' }, memory: { kills: 1, limit: '96Mi' } },
    });
  });

  test('a namespace and a window narrow it, and what was saved for others stays', () => {
    const { root } = measured(store);
    const before = readSavedUsage(root);
    const { stdout } = cli(root, [
      'measure',
      '--prometheus',
      store.url,
      '--context',
      'prod',
      '-n',
      'shop',
      '--days',
      '2',
    ]);
    expect(stdout).toMatch(/Kept 2 earlier measurements/);
    const after = readSavedUsage(root);
    expect(after['shop/Deployment/web/app']).toMatchObject({
      hours: expect.toSatisfy((hours) => hours >= 167 && hours <= 169),
      cpu: { p95: '200m' },
      memory: { peak: '300Mi' },
    });
    expect(after['other/Deployment/api/app']).toEqual(before['other/Deployment/api/app']);
    expect(after['shop/CronJob/report/app']).toMatchObject({ runs: 3, memory: { peak: '700Mi' } });
  });

  test('what was measured is judged with no store', () => {
    const { root } = measured(store, ['--write-config'], {
      'web.yaml': deployment(2, 'requests: { cpu: 2, memory: 128Mi }', { name: 'web@shop' }),
    });
    expect(runCheck(root).findings).toEqual([
      'web.yaml:4 information request-above-use',
      'web.yaml:4 warning request-below-use',
    ]);
  });

  test('brief pods, a passing limit, a counter that starts anew and gaps in one namespace do not mislead', async () => {
    const without = (series, word) => series.filter(({ name }) => !name.includes(word));
    const ofQueue = (pod, life, cores) =>
      podSeries({ pod, owners: ['StatefulSet/queue'], life, containers: { app: use(cores, 1) } });
    const slow = (life, cores) =>
      podSeries({
        pod: 'slow-0',
        owners: ['StatefulSet/slow'],
        life,
        containers: { app: use(cores, 1, { throttled: 0.4 }) },
      });
    const resetting = (life) => deploymentSeries('reset', { app: use(0.1, 1) }, { life });
    const odd = await start([
      ...deploymentSeries('web', { app: use(0.2, 1) }, { life: [2 * DAY, 0] }),
      ...deploymentSeries('web', { app: use(3, 1) }, { life: [DAY, DAY - 20 * MINUTE], hash: 'rolled-back' }),
      ...ofQueue('queue-0', [2 * DAY, 0], 0.2),
      ...[1, 2, 3, 4, 5].flatMap((day) => ofQueue(`queue-${day}`, [day * DAY, day * DAY - 50 * MINUTE], 3)),
      ...slow([2 * DAY, 2 * DAY - HOUR], 0.1),
      ...slow([2 * DAY - HOUR - MINUTE, 0], 0.5),
      ...Array.from({ length: 16 }, (_, run) => resetting([(128 - run * 8) * MINUTE, (121 - run * 8) * MINUTE])).flat(),
      ...without(
        deploymentSeries(
          'dying',
          { app: use(1, 1, { isKilled: true }) },
          { life: [HOUR, 0], labels: { namespace: 'other' } },
        ),
        'cpu',
      ),
    ]);
    onTestFinished(() => odd.stop());
    const { root, stderr } = measured(odd);
    expect(readSavedUsage(root)).toMatchObject({
      'shop/Deployment/web/app': { cpu: { p95: '200m', peak: '3' } },
      'shop/StatefulSet/queue/app': { cpu: { p95: '3' } },
      'shop/StatefulSet/slow/app': { cpu: { limit: '500m' } },
      'shop/Deployment/reset/app': { cpu: { typical: '100m' } },
    });
    expect(stderr).toContain(
      '(with at least two samples in five minutes) was not found in other, so CPU usage is unknown there.',
    );
    expect(stderr).toContain('metric kube_pod_container_resource_limits was not found for dying/app');
  });

  test('a peak in the latest minutes is seen, and missing series leave kills and throttling unknown', async () => {
    const inNamespace = (namespace, app, life = [2 * DAY, 0]) =>
      deploymentSeries('web', { app }, { life, labels: { namespace } });
    const spiking = inNamespace('spike', use(0.1, 200, { restarts: 0 })).map((series) =>
      series.name.includes('memory')
        ? { ...series, at: (age) => (age === 2 * DAY - MINUTE ? 900 : 100) * 2 ** 20 }
        : series,
    );
    const sparse = await start([
      ...spiking,
      ...inNamespace('crashing', use(0.1, 200, { isKilled: true, limit: 64 })).filter(({ name }) =>
        name.startsWith('kube_'),
      ),
      ...inNamespace('blind', use(0.1, 200, { throttled: 0.4 })).filter(({ name }) => !name.includes('throttled')),
      ...inNamespace('restarted', use(0.1, 200, { restarts: 2 })),
      ...inNamespace('stale', use(0.1, 200, { restarts: 0 }), [2 * DAY, 2 * HOUR]),
    ]);
    onTestFinished(() => sparse.stop());
    const namespaces = ['spike', 'blind', 'restarted', 'stale'];
    const files = Object.fromEntries(
      namespaces.map((name) => [`${name}.yaml`, deployment(1, 'limits: { memory: 4Gi }', { name: `web@${name}` })]),
    );
    const { root, stderr } = measured(sparse, [], { ...files, '.kube-headroom.yaml': ALL_IN_PROD });
    const [spike, blind, restarted, stale] = namespaces.map(
      (name) => readSavedUsage(root)[`${name}/Deployment/web/app`],
    );
    expect(spike.memory).toMatchObject({ peak: '900Mi', kills: 0, days: expect.stringMatching(/ 900Mi$/) });
    expect([blind.memory.kills, blind.cpu.throttled, restarted.memory.kills]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(readSavedUsage(root)['crashing/Deployment/web/app'].memory).toMatchObject({ kills: 1, limit: '64Mi' });
    expect(stale.memory).toMatchObject({ kills: 0, lacks: 'latest-hour' });
    expect(stderr).toContain(
      'so OOM kills are unknown, and lower memory limits are not recommended for the affected containers.',
    );
    cli(root, ['check', '--fix', '--unsafe', '--rule', 'request-above-use']);
    const limits = namespaces.map(
      (name) => /limits: \{ memory: (\w+)/.exec(readFileSync(join(root, `${name}.yaml`), 'utf8'))[1],
    );
    expect(limits).toEqual(['1152Mi', '4Gi', '4Gi', '4Gi']);
  });

  test('measuring again from a store with 26 hours keeps the saved week and its kill', async () => {
    const manifest = deployment(1, 'limits: { memory: 512Mi }', { name: 'db@shop' }).replace(
      'Deployment',
      'StatefulSet',
    );
    const { root } = measured(store, [], { 'db.yaml': manifest, '.kube-headroom.yaml': ALL_IN_PROD });
    const young = await start(
      podSeries({
        pod: 'db-0',
        owners: ['StatefulSet/db'],
        life: [26 * HOUR, 0],
        containers: { app: use(0.05, 270, { restarts: 0 }) },
      }),
    );
    onTestFinished(() => young.stop());
    expect(cli(root, ['measure', '--prometheus', young.url, '--context', 'prod']).status).toBe(0);
    expect(readSavedUsage(root)['shop/StatefulSet/db/app']).toMatchObject({
      hours: expect.toSatisfy((hours) => hours >= 167),
      cpu: { p95: '100m' },
      memory: { peak: '380Mi', kills: 1, limit: '512Mi' },
    });
    cli(root, ['check', '--fix', '--unsafe']);
    expect(readFileSync(join(root, 'db.yaml'), 'utf8')).toContain('limits: { memory: 640Mi }');
  });

  test('two clusters in one store are not mixed, and a missing series is named', async () => {
    const inCluster = (cluster, cores) =>
      deploymentSeries(
        'web',
        { app: use(cores, 1) },
        { life: WEEK.with(0, 2 * DAY), labels: { namespace: 'shop', cluster } },
      );
    const shared = await start(
      [...inCluster('east', 1), ...inCluster('west', 2)].filter(({ name }) => !name.includes('memory')),
    );
    onTestFinished(() => shared.stop());
    expect(measured(shared)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('from several clusters: east and west'),
    });
    expect(measured(shared, ['--label', 'cluster=north']).stderr).toContain(
      'has no kube_pod_owner metrics for the last 8 days',
    );
    const config = `prometheus: [{ url: "${shared.url}", context: prod, labels: { cluster: west } }]\n`;
    const { root, stderr } = measured(shared, [], { '.kube-headroom.yaml': config });
    expect(stderr).toContain('container_memory_working_set_bytes was not found, so memory usage is unknown.');
    expect(readSavedUsage(root)['shop/Deployment/web/app']).toMatchObject({
      hours: expect.toSatisfy((hours) => hours >= 24),
      cpu: { p95: '2' },
    });
  });
});

test('a store that refuses the size of a query is asked for less at a time, and gives the same', async () => {
  const [store, small] = [await startPrometheus(SERIES), await startPrometheus(SERIES, '--query.max-samples=16000')];
  onTestFinished(() => [store, small].forEach((one) => one.stop()));
  const [whole, split] = [store, small].map((one) => measured(one));
  const figuresOf = ({ root }) =>
    Object.entries(readSavedUsage(root)).map(([key, { cpu, memory }]) => [
      key,
      cpu.p95,
      cpu.throttled,
      memory.peak,
      memory.limit,
    ]);
  expect(split.status, split.stderr).toBe(0);
  expect(figuresOf(split)).toEqual(figuresOf(whole));
  const refusals = await (await fetch(`${small.url}/metrics`)).text();
  expect(refusals).toMatch(/^prometheus_http_requests_total\{code="422"/m);
});
