import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startApiServer } from '../support/api-server';
import { waitForListPermission } from '../support/catch-up';
import { deployment, documents } from '../support/manifests';
import { cliAsync, folderWith, pathWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { deploymentSeries, startPrometheus } from '../support/prometheus';
import { readSavedUsage } from '../support/saved-usage';
import { HOUR, podSeries } from '../support/series.mjs';

const VPAS = '/apis/autoscaling.k8s.io/v1/namespaces/shop/verticalpodautoscalers';
const RBAC = '/apis/rbac.authorization.k8s.io/v1/namespaces/shop';
const NAMES = ['web', 'api', 'cart', 'mail', 'jobs'];
const CONTAINERS = [{ name: 'app', image: 'app' }];

/** Throttled pods are named in a query, and these names are too long for one command line on Windows. */
const CROWD = Array.from({ length: 100 }, (_, index) =>
  podSeries({
    pod: `${'long-name-'.repeat(6)}${index}`,
    owners: ['StatefulSet/crowd'],
    life: [HOUR, 0],
    labels: { namespace: 'crowded' },
    containers: { app: { cores: 0.4, mebibytes: 50, throttled: 0.4 } },
  }),
).flat();

let [api, store, tunnel, folder] = [];

/** No pod runs here, so the API server is told to reach pods through a tunnel, which leads to the test's Prometheus alone. */
async function tunnelFlags() {
  folder = mkdtempSync(join(tmpdir(), 'kh-tunnel-'));
  const [udsName, file] = ['socket', 'egress.json'].map((name) => join(folder, name));
  tunnel = createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => undefined)
      .pipe(connect(store.port, '127.0.0.1').on('error', () => undefined))
      .pipe(socket);
  });
  await once(tunnel.listen(udsName), 'listening');
  const egressSelections = [
    { name: 'cluster', connection: { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName } } } },
  ];
  writeFileSync(
    file,
    JSON.stringify({ apiVersion: 'apiserver.k8s.io/v1beta1', kind: 'EgressSelectorConfiguration', egressSelections }),
  );
  return { 'egress-selector-config-file': file };
}

async function define(group, version, kind, plural) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await api.demand('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved' } },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  });
  await api.waitFor(kind, async () => (await api.send('GET', `/apis/${group}/${version}/${plural}`)).ok);
}

function recommend(name, target, { updateMode = 'Off', conditions = [], bounds = {} } = {}) {
  return api.demand('POST', VPAS, {
    apiVersion: 'autoscaling.k8s.io/v1',
    kind: 'VerticalPodAutoscaler',
    metadata: { name: `for-${name}` },
    spec: { targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, updatePolicy: { updateMode } },
    status: { conditions, recommendation: { containerRecommendations: [{ containerName: 'app', target, ...bounds }] } },
  });
}

async function runWithSample(name, usage) {
  const ownedBy = (kind, owner) => [{ apiVersion: 'apps/v1', kind, name: owner, uid: owner, controller: true }];
  const template = { metadata: { labels: { name } }, spec: { containers: CONTAINERS } };
  await api.demand('POST', '/apis/apps/v1/namespaces/shop/replicasets', {
    metadata: { name: `set-of-${name}`, ownerReferences: ownedBy('Deployment', name) },
    spec: { selector: { matchLabels: { name } }, template },
  });
  const metadata = { name: `pod-of-${name}` };
  await api.demand('POST', '/api/v1/namespaces/shop/pods', {
    ...template,
    metadata: { ...metadata, ownerReferences: ownedBy('ReplicaSet', `set-of-${name}`) },
  });
  await api.demand('POST', '/apis/metrics.k8s.io/v1beta1/namespaces/shop/pods', {
    apiVersion: 'metrics.k8s.io/v1beta1',
    kind: 'PodMetrics',
    metadata,
    containers: [{ name: 'app', usage }],
  });
}

async function exposePrometheus() {
  const [base, ip, metadata] = ['/api/v1/namespaces/monitoring', '192.0.2.10', { name: 'prometheus' }];
  const ports = [
    { name: 'reloader', port: 8080 },
    { name: 'http-web', port: 9090 },
  ];
  const pod = await api.demand('POST', `${base}/pods`, { metadata, spec: { containers: CONTAINERS } });
  await api.demand('PUT', `${base}/pods/prometheus/status`, { ...pod, status: { podIP: ip, podIPs: [{ ip }] } });
  await api.demand('POST', `${base}/services`, {
    metadata: { ...metadata, labels: { app: 'kube-prometheus-stack-prometheus' } },
    spec: { ports },
  });
  const addresses = [{ ip, targetRef: { kind: 'Pod', namespace: 'monitoring', name: 'prometheus' } }];
  await api.demand('POST', `${base}/endpoints`, { metadata, subsets: [{ addresses, ports }] });
}

async function measured(context, flags = []) {
  const manifests = NAMES.map((name) => deployment(1, 'requests: { cpu: 2, memory: 64Mi }', { name: `${name}@shop` }));
  const root = folderWith({ 'app.yaml': documents(...manifests) });
  const env = { KUBECONFIG: api.kubeconfig, KUBECACHEDIR: folderWith() };
  const measureAgain = () => cliAsync(root, ['measure', '--context', context, '--write-config', ...flags], env);
  return { root, measureAgain, ...(await measureAgain()) };
}

beforeAll(async () => {
  requireProgram('kubectl', "conda-forge's kubernetes-client");
  const series = NAMES.flatMap((name) => deploymentSeries(name, { app: { cores: 0.4, mebibytes: 50 } }));
  store = await startPrometheus([...series, ...CROWD], '--query.max-samples=16000');
  api = await startApiServer({ flags: await tunnelFlags() });
  for (const name of ['shop', 'monitoring']) await api.createNamespace(name);
});
afterAll(async () => {
  await Promise.all([api?.stop(), store?.stop()]);
  tunnel?.close();
  if (folder) rmSync(folder, { recursive: true });
});

// Each test adds a source to the cluster.

test('a cluster with nothing to measure from says what it lacks', async () => {
  const { status, stderr } = await measured('admin');
  expect(status).toBe(2);
  expect(stderr).toMatch(
    /No Prometheus Service was found.*No VerticalPodAutoscalers were read: the cluster does not have this resource type.*No pod metrics/,
  );
});

test("VPAs' recommendations advise, and the metrics API shows the rest", async () => {
  await define('autoscaling.k8s.io', 'v1', 'VerticalPodAutoscaler', 'verticalpodautoscalers');
  await define('metrics.k8s.io', 'v1beta1', 'PodMetrics', 'pods');
  const since = (hours) => [
    {
      type: 'RecommendationProvided',
      status: 'True',
      lastTransitionTime: new Date(Date.now() - hours * 3_600_000).toISOString(),
    },
  ];
  // The target of web is clamped by minAllowed and maxAllowed. The CPU floor of api is its installation's own.
  const uncappedTarget = { cpu: '203m', memory: '380258472' };
  await recommend('web', { cpu: '1', memory: '128Mi' }, { conditions: since(100), bounds: { uncappedTarget } });
  await recommend('api', { cpu: '40m', memory: '262144k' }, { bounds: { lowerBound: { cpu: '40m' } } });
  await recommend('cart', { cpu: '203m', memory: '1Gi' }, { updateMode: 'Recreate' });
  await recommend('mail', { cpu: '203m', memory: '1Gi' }, { conditions: since(2.5) });
  for (const name of ['web', 'jobs']) await runWithSample(name, { cpu: '1234567n', memory: '20480Ki' });

  const { root, status, stdout, stderr } = await measured('admin');
  expect(status, stderr).toBe(0);
  expect(stdout).toContain('Measured 4 containers from the VPA and 1 container from the metrics API');
  expect(readSavedUsage(root, 'admin')).toMatchObject({
    'shop/Deployment/web/app': { source: 'vpa', cpu: { recommended: '203m' }, memory: { recommended: '363Mi' } },
    'shop/Deployment/api/app': { cpu: { isFloor: true }, memory: { recommended: '250Mi', isFloor: true } },
    'shop/Deployment/cart/app': { cpu: { setBy: 'VerticalPodAutoscaler for-cart' } },
    'shop/Deployment/mail/app': { hours: 2 },
    'shop/Deployment/jobs/app': { source: 'metrics-api', cpu: { sample: '1m' }, memory: { sample: '20Mi' } },
  });
  expect(runCheck(root).findings).toEqual([
    'app.yaml:4 information request-above-use',
    'app.yaml:4 warning request-below-use',
    'app.yaml:9 information request-above-use',
  ]);
});

test("the cluster's Prometheus comes first, is reached through kubectl, and is asked in parts", async () => {
  await exposePrometheus();
  const { root, status, stderr } = await measured('admin');
  expect(status, stderr).toBe(0);
  expect(readSavedUsage(root, 'admin')).toMatchObject({
    'shop/Deployment/web/app': { source: 'prometheus', cpu: { p95: '400m' } },
    'shop/Deployment/cart/app': {
      source: 'prometheus',
      memory: { peak: '50Mi', setBy: 'VerticalPodAutoscaler for-cart' },
    },
  });
});

test('no query for a hundred pods exceeds the length of a command line on Windows', async () => {
  const root = folderWith();
  const kubectl = execFileSync('sh', ['-c', 'command -v kubectl'], { encoding: 'utf8' }).trim();
  const env = {
    ...pathWith({ kubectl: `line="$*"; echo "\${#line}" >> "${root}/lengths"; exec "${kubectl}" "$@"` }),
    KUBECONFIG: api.kubeconfig,
    KUBECACHEDIR: folderWith(),
  };
  const { status, stderr } = await cliAsync(root, ['measure', '--context', 'admin', '-n', 'crowded'], env);
  expect(status, stderr).toBe(0);
  expect(readSavedUsage(root, 'admin')['crowded/StatefulSet/crowd/app']).toMatchObject({
    pods: 100,
    cpu: { limit: '400m' },
  });
  const longest = Math.max(...readFileSync(join(root, 'lengths'), 'utf8').trim().split('\n').map(Number));
  expect(longest).toBeGreaterThan(10_000);
  expect(longest).toBeLessThan(32_767);
});

test('imports of different namespaces side by side each reach the snapshot', async () => {
  const namespaces = ['one', 'two', 'three', 'four', 'five', 'six'];
  for (const name of namespaces) {
    await api.createNamespace(name);
    await api.demand('POST', `/api/v1/namespaces/${name}/resourcequotas`, {
      metadata: { name: `of-${name}` },
      spec: { hard: { pods: '1' } },
    });
  }
  const [root, env] = [folderWith(), { KUBECONFIG: api.kubeconfig, KUBECACHEDIR: folderWith() }];
  await Promise.all(namespaces.map((name) => cliAsync(root, ['import', '--context', 'admin', '-n', name], env)));
  const snapshot = readFileSync(join(root, '.kube-headroom/admin.yaml'), 'utf8');
  expect(namespaces.filter((name) => snapshot.includes(`name: of-${name}`))).toEqual(namespaces);
});

test("where the cluster's Prometheus is down, that is a failure, and its figures are kept", async () => {
  const { root, measureAgain } = await measured('admin');
  const before = readSavedUsage(root, 'admin');
  await api.demand('DELETE', '/api/v1/namespaces/monitoring/endpoints/prometheus');
  const proxy = '/api/v1/namespaces/monitoring/services/prometheus:9090/proxy/api/v1/status/buildinfo';
  await api.waitFor('the proxy to lose the endpoint', async () => !(await api.send('GET', proxy)).ok);
  expect(await measureAgain()).toMatchObject({ status: 2, stderr: expect.stringContaining('Service prometheus') });
  expect(readSavedUsage(root, 'admin')).toEqual(before);
});

test('a tenant gets what its own namespace has, and is told what it may not read', async () => {
  const metadata = { name: 'reader' };
  await api.demand('POST', `${RBAC}/roles`, {
    metadata,
    rules: [{ apiGroups: ['autoscaling.k8s.io'], resources: ['*'], verbs: ['list'] }],
  });
  await api.demand('POST', `${RBAC}/rolebindings`, {
    metadata,
    subjects: [{ kind: 'User', name: 'tenant' }],
    roleRef: { kind: 'Role', name: 'reader' },
  });
  await waitForListPermission(api, 'tenant', 'shop', 'autoscaling.k8s.io', 'verticalpodautoscalers');
  const { status, stdout, stderr } = await measured('tenant');
  expect(status, stderr).toBe(0);
  expect(stdout).toContain('Measured 4 containers from the VPA');
  expect(stderr).toContain('No Services were read in namespace monitoring: you do not have permission to list them.');
  expect(stderr).toContain('Only the VerticalPodAutoscalers of namespace shop were read');
});

test('a certificate is verified, whatever Node is told, and the token waits for that', async () => {
  const seen = [];
  const server = createTlsServer(api.tls, (request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(403).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const root = folderWith({ 'authority.pem': api.tls.cert });
  const args = ['measure', '--context', 'prod', '--prometheus', `https://127.0.0.1:${server.address().port}`];
  const env = { KUBE_HEADROOM_PROMETHEUS_TOKEN: 'open-sesame', NODE_TLS_REJECT_UNAUTHORIZED: '0' };
  expect((await cliAsync(root, args, env)).stderr).toContain('could not be verified (self-signed certificate');
  expect(seen).toEqual([]);
  await cliAsync(root, args, { ...env, NODE_EXTRA_CA_CERTS: join(root, 'authority.pem') });
  expect(seen).toEqual(['Bearer open-sesame']);
});
