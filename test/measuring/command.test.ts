// What measure does with a store that misbehaves, with credentials, and with KRR's file. The usage suite has real ones.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { deployment } from '../support/manifests';
import {
  cli,
  cliAsync,
  folderWith,
  pathWith,
  runCheck,
  startLanguageServer,
  useRealProcesses,
} from '../support/on-disk';
import { readSavedUsage } from '../support/saved-usage';
import { ALL_IN_PROD, USAGE, usageFile } from '../support/usage';

const TOKEN = 'open-sesame';
const SAVED = usageFile({ 'Deployment/web/app': 'hours: 168, cpu: { p95: 200m }' });
const json = (body, status = 200) => ({ status, body: JSON.stringify(body) });
const success = (data, more = {}) => json({ status: 'success', data, ...more });

/** As a store would answer that has one StatefulSet in each of two namespaces. */
function usual({ path, query }) {
  if (path.includes('/label/')) return success(['other', 'shop']);
  const one = (figure, labels) => ({ metric: { figure, pod: 'db-0', ...labels }, value: [Date.now() / 1000, '1'] });
  const owner = one('Pod', { owner_kind: 'StatefulSet', owner_name: 'db' });
  return success({ result: [query.includes('kube_pod_owner') ? owner : one('p95', { container: 'app' })] });
}

async function storeThat(answer = usual) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const asked = {
      path: request.url,
      headers: request.headers,
      query: new URLSearchParams(await text(request)).get('query') ?? '',
    };
    requests.push(asked);
    const { status, body, headers } = answer(asked) ?? {};
    if (status) response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => (server.closeAllConnections(), server.close()));
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

async function measured(url, { files = { [USAGE]: SAVED }, flags = [], env = {} } = {}) {
  const root = folderWith(files);
  const result = await cliAsync(
    root,
    ['measure', '--context', 'prod', ...(url ? ['--prometheus', url] : []), ...flags],
    env,
  );
  return { root, ...result, saved: existsSync(join(root, USAGE)) && readFileSync(join(root, USAGE), 'utf8') };
}

test.each([
  [
    'a refusal',
    { status: 401, body: `bad token ${TOKEN}` },
    'rejected the request (HTTP 401): bad token …. Set KUBE_HEADROOM_PROMETHEUS_TOKEN',
  ],
  ['a login page', { status: 200, body: '<html>' }, 'returned a web page instead of JSON (HTTP 200).'],
  [
    'a broken gateway',
    { status: 502, body: 'upstream\nis down' },
    'returned text instead of JSON (HTTP 502): upstream is down.',
  ],
  ['other JSON', json({ hello: 1 }), 'returned JSON that is not a Prometheus API response'],
  ['an error', json({ status: 'error', error: 'parse error' }, 400), 'rejected a query (HTTP 400): parse error.'],
  [
    'a timeout of its own',
    json({ status: 'error', errorType: 'timeout' }, 503),
    'timed out (HTTP 503). The query cannot be split any further',
  ],
  [
    'a warning',
    success({ result: [] }, { warnings: ['store 2 is down'] }),
    'returned only a partial result: store 2 is down.',
  ],
  ['a partial result', success({ result: [] }, { isPartial: true }), 'returned only a partial result.'],
  [
    'no series',
    success({ result: [] }),
    'has no kube_pod_owner metrics for the last 8 days. These metrics come from kube-state-metrics.',
  ],
  ['silence', undefined, 'timed out after 1 s.'],
])('%s is named, and what was saved is kept', async (_, answer, message) => {
  const { url } = await storeThat(() => answer);
  const flags = ['--namespace', 'shop', '--timeout', answer ? '60' : '1'];
  const { status, stderr, saved } = await measured(url, { flags, env: { KUBE_HEADROOM_PROMETHEUS_TOKEN: TOKEN } });
  expect({ status, saved }).toEqual({ status: 2, saved: SAVED });
  expect(stderr).toContain(`${url} ${message}`);
});

test('a namespace that fails keeps its last figures, while the others are saved', async () => {
  const { url } = await storeThat((asked) =>
    asked.query.includes('"shop"') ? { status: 403, body: 'no' } : usual(asked),
  );
  const { root, status, stderr } = await measured(url);
  expect(status).toBe(2);
  expect(stderr).toContain(`Namespace shop could not be measured. ${url} rejected the request (HTTP 403)`);
  expect(Object.keys(readSavedUsage(root))).toEqual(['other/StatefulSet/db/app', 'shop/Deployment/web/app']);
});

test('credentials go to the URL that was given, and into no file or message', async () => {
  const { url, requests } = await storeThat();
  const env = {
    KUBE_HEADROOM_PROMETHEUS_TOKEN: `${TOKEN}\n`,
    KUBE_HEADROOM_PROMETHEUS_HEADERS: 'X-Scope-OrgID: team; X-Key: a;b',
  };
  const { status, stdout, stderr, saved } = await measured(`${url}/prometheus/?key=${TOKEN}`, { env });
  expect(status, stderr).toBe(0);
  expect(requests[1]).toMatchObject({
    path: `/prometheus/api/v1/query?key=${TOKEN}`,
    headers: { authorization: `Bearer ${TOKEN}`, 'x-scope-orgid': 'team', 'x-key': 'a;b' },
  });
  expect(stdout + stderr + saved).not.toContain(TOKEN);
  const invalid = await measured(url, { env: { KUBE_HEADROOM_PROMETHEUS_TOKEN: `${TOKEN}é` } });
  const inUrl = await measured(url.replace('//', `//me:${TOKEN}@`));
  expect([invalid.status, inUrl.status]).toEqual([2, 2]);
  expect(invalid.stderr + inUrl.stderr).not.toContain(TOKEN);
});

test('a key is not quoted from an answer, however it was encoded', async () => {
  const { url } = await storeThat(({ path }) => ({ status: 404, body: `no route for ${path}` }));
  const { stderr } = await measured(`${url}?key=${encodeURIComponent('open/sesame+1==')}`);
  expect(stderr).toContain('no route for');
  expect(stderr).not.toContain('sesame');
});

test('a short token that a store echoes is not printed', async () => {
  const { url } = await storeThat(({ headers }) => ({
    status: 401,
    body: `${headers.authorization.slice(7)} expired`,
  }));
  const { stderr } = await measured(url, { env: { KUBE_HEADROOM_PROMETHEUS_TOKEN: 'x7k2p' } });
  expect(stderr).toContain('(HTTP 401): … expired');
});

test('a redirect is not followed', async () => {
  const other = await storeThat();
  const { url } = await storeThat(() => ({ status: 307, headers: { location: other.url } }));
  expect((await measured(url)).stderr).toContain('returned a redirect, which is not followed');
  expect(other.requests).toEqual([]);
});

test("the config's URL is not contacted unasked, and kubectl is not given the token", async () => {
  const { url, requests } = await storeThat();
  const files = { '.kube-headroom.yaml': `prometheus: [{ url: "${url}" }]\n` };
  const env = {
    ...pathWith({ kubectl: 'echo "token: [$KUBE_HEADROOM_PROMETHEUS_TOKEN]" >&2; exit 1' }),
    KUBE_HEADROOM_PROMETHEUS_TOKEN: TOKEN,
  };
  const { status, stderr } = await measured(undefined, { files, env });
  expect({ status, requests }).toEqual({ status: 2, requests: [] });
  expect(stderr).toContain(`${url} from .kube-headroom.yaml was not contacted.`);
  expect(stderr).toContain('token: []');
});

test('a file that cannot be read whole is left as it is, and nothing is asked', async () => {
  const { url, requests } = await storeThat();
  const newer = SAVED.replace('usage: 1', 'usage: 2');
  expect(await measured(url, { files: { [USAGE]: newer } })).toMatchObject({
    status: 2,
    saved: newer,
    stderr: expect.stringContaining('needs a newer'),
  });
  expect(requests).toEqual([]);
});

test('the server measures only in a trusted workspace, tells its progress, and hands a refusal back', async () => {
  const { url } = await storeThat((asked) =>
    asked.headers.authorization === `Bearer ${TOKEN}` ? usual(asked) : { status: 401 },
  );
  const root = folderWith();
  const measure = (server, credentials) =>
    server.request('kubeHeadroom/measure', { folder: server.uri(''), context: 'prod', prometheus: url, credentials });
  await expect(
    measure(await startLanguageServer(root, { initializationOptions: { trusted: false } }), TOKEN),
  ).rejects.toThrow('untrusted workspace');
  const server = await startLanguageServer(root);
  expect(await measure(server)).toEqual({ refusal: `${url} rejected the request (HTTP 401).` });
  expect(await measure(server, TOKEN)).toMatchObject({ uri: server.uri(USAGE), isMapped: false });
  expect(server.sent('kubeHeadroom/measureProgress').at(-1)).toMatchObject({ done: 8, total: 8 });
});

const scan = (name, cpu, memory, info = {}, cluster = 'prod') => ({
  object: { cluster, namespace: 'shop', kind: 'Deployment', name, container: 'app', pods: [] },
  recommended: { requests: { cpu: { value: cpu }, memory: { value: memory } }, info },
});

test("KRR's advice is taken as it is, for the context that it names", () => {
  const scans = [
    scan('web', 0.19, 345 * 2 ** 20),
    scan('api', '?', 100 * 2 ** 20, { cpu: 'HPA detected' }),
    scan('new', '?', '?', { cpu: 'Not enough data' }),
  ];
  const root = folderWith({
    'krr.out': `\uFEFF${JSON.stringify({ scans })}`,
    '.kube-headroom.yaml': ALL_IN_PROD,
    'web.yaml': deployment(1, 'requests: { cpu: 2, memory: 1Gi }'),
    'api.yaml': deployment(1, 'requests: { cpu: 2, memory: 32Mi }', { name: 'api' }),
  });
  expect(cli(root, ['measure', '--krr', 'krr.out'], { env: pathWith() })).toMatchObject({
    status: 0,
    stderr: 'kube-headroom: KRR had too little data for new/app.\n',
  });
  expect(runCheck(root).findings).toEqual(Array(2).fill('web.yaml:4 information request-above-use'));
  cli(root, ['check', '--fix', '--unsafe', '--rule', 'request-above-use']);
  expect(readFileSync(join(root, 'web.yaml'), 'utf8')).toContain('cpu: 200m, memory: 352Mi');
});

test.each([
  [true, 0, '352Mi'],
  [false, undefined, '2Gi'],
])(
  'with use_oomkill_data %s, KRR gives %s kills and a memory limit of %s, and lowers no CPU limit',
  (seesKills, kills, limit) => {
    const root = folderWith({
      krr: JSON.stringify({
        scans: [scan('web', 0.19, 345 * 2 ** 20)],
        strategy: { settings: { use_oomkill_data: seesKills } },
      }),
      '.kube-headroom.yaml': ALL_IN_PROD,
      'web.yaml': deployment(1, 'limits: { cpu: 1500m, memory: 2Gi }'),
    });
    cli(root, ['measure', '--krr', 'krr']);
    expect(readSavedUsage(root)['shop/Deployment/web/app'].memory.kills).toBe(kills);
    cli(root, ['check', '--fix', '--unsafe']);
    expect(readFileSync(join(root, 'web.yaml'), 'utf8')).toContain(`limits: { cpu: 1500m, memory: ${limit} }`);
  },
);

test('KRR advises nothing where it reports too little history', () => {
  const root = folderWith({
    krr: JSON.stringify({ scans: [scan('web', 0.19, 345 * 2 ** 20)], errors: [{ name: 'NotEnoughHistoryAvailable' }] }),
    '.kube-headroom.yaml': ALL_IN_PROD,
    'web.yaml': deployment(1, 'requests: { cpu: 2, memory: 2Gi }'),
  });
  expect(cli(root, ['measure', '--krr', 'krr']).stdout).toContain('1 of them has too little data for a recommendation');
  expect(runCheck(root).findings).toEqual([]);
});

test('runs side by side each keep their namespace, and leave no lock behind', async () => {
  useRealProcesses();
  const namespaces = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  const inNamespace = (name) => JSON.stringify({ scans: [scan('web', 1, 1)] }).replace('"shop"', `"${name}"`);
  const root = folderWith(Object.fromEntries(namespaces.map((name) => [name, inNamespace(name)])));
  const runs = await Promise.all(namespaces.map((name) => cliAsync(root, ['measure', '--krr', name])));
  expect(runs.map(({ status }) => status)).toEqual(namespaces.map(() => 0));
  expect(Object.keys(readSavedUsage(root))).toEqual(namespaces.map((name) => `${name}/Deployment/web/app`));
  expect(readdirSync(join(root, '.kube-headroom/usage'))).toEqual(['prod.yaml']);
});

test('absurd names and amounts from a source leave the file readable', () => {
  const root = folderWith({ krr: JSON.stringify({ scans: [scan('a/b', 1, 1), scan('web', 1e300, -1)] }) });
  expect(cli(root, ['measure', '--krr', 'krr', '--write-config']).status).toBe(0);
  expect(Object.keys(readSavedUsage(root))).toEqual(['shop/Deployment/web/app']);
  expect(runCheck(root).findings.join()).not.toContain('unreadable-measurement');
});

test.each([
  [['--krr', 'banner'], 'banner is not valid UTF-8 JSON. Generate the file with: krr simple'],
  [['--krr', 'gone'], 'KRR file gone could not be read (no such file or folder).'],
  [['--krr', 'two', '--context', 'test'], 'KRR scanned prod and dev. Specify one of these contexts.'],
  [['--krr', 'two', '--context', 'dev', '-n', 'other'], 'No usage data was found for namespace other.'],
  [['--krr', 'two', '--days', '3'], '--krr cannot be combined with'],
  [['--prometheus', 'localhost:9090', '--context', 'prod'], 'must start with http:// or https://'],
  [['--context', 'prod', '--days', '0.5'], 'of days must be a whole number from 1 to 90.'],
  [['--context', 'prod', '--label', 'a-b=c'], 'a-b is not a valid Prometheus label name.'],
  [[], 'kubectl was not found on PATH. Specify the cluster with --context.'],
])('measure %j says what is wrong', (flags, message) => {
  const root = folderWith({
    banner: 'Robusta KRR\n{}',
    two: JSON.stringify({ scans: [scan('web', 1, 1), scan('web', 1, 1, {}, 'dev')] }),
  });
  expect(cli(root, ['measure', ...flags], { env: pathWith() })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(join(root, '.kube-headroom'))).toBe(false);
});
