import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { chartFile, chartWith, inFolder } from '../support/deployers';
import { indented } from '../support/gitops';
import { object } from '../support/manifests';
import { cliAsync, folderWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { serveRemotes } from '../support/remote-server';

const CHART = inFolder('charts/web', { 'Chart.yaml': chartFile('web'), ...chartWith(1) });
const kustomization = (text) => ({ 'kustomization.yaml': `${text}\n` });
const inflating = (more = '') => kustomization(`helmCharts: [{ name: web, releaseName: web, ${more} }]`);
const plugin = (kind, body) => object('builtin', kind, 'plugin', body);
const schema = (url) => JSON.stringify({ $ref: `${url}/schema.json` });

async function report(root, env = {}) {
  const { stdout } = await cliAsync(root, ['report', '--format=json'], env);
  const { workloads, notCounted } = JSON.parse(stdout);
  return { replicas: workloads.map(({ replicas }) => replicas), notCounted };
}

/** Nothing but Helm sees the schema of a packaged dependency. */
function packageWithSchema(url) {
  const root = folderWith({ ...CHART, ...inflating(), 'charts/web/charts/.keep': '' });
  const source = folderWith(inFolder('part', { 'Chart.yaml': chartFile('part'), 'values.schema.json': schema(url) }));
  execFileSync('tar', ['-czf', join(root, 'charts/web/charts/part-1.0.0.tgz'), '-C', source, 'part']);
  return root;
}

test.each([
  ["a chart's valuesFile", 'unfetched', (url) => ({ ...CHART, ...inflating(`valuesFile: '${url}/values'`) })],
  [
    'additionalValuesFiles',
    'unfetched',
    (url) => ({ ...CHART, ...inflating(`additionalValuesFiles: ['${url}/a.yaml']`) }),
  ],
  [
    "a generator's envs",
    'unfetched',
    (url) => kustomization(`configMapGenerator: [{ name: a, envs: ['${url}/env'] }]`),
  ],
  ['an OpenAPI schema', 'unfetched', (url) => kustomization(`openapi: { path: '${url}/schema.json' }`)],
  ['a key in another case', 'unfetched', (url) => kustomization(`Resources: ['${url}/web.yaml']`)],
  [
    "a transformer's path",
    'unsupported',
    (url) => ({
      ...kustomization('transformers: [plugin.yaml]'),
      'plugin.yaml': plugin('PatchTransformer', `path: ${url}/patch.yaml`),
    }),
  ],
  [
    "an inline transformer's paths",
    'unsupported',
    (url) =>
      kustomization(
        `transformers:\n  - |\n${indented(plugin('PatchStrategicMergeTransformer', `paths: ['${url}/a']`), 4)}`,
      ),
  ],
  [
    'the chart index of a generator',
    'unfetched',
    (url) => ({
      ...kustomization('generators: [plugin.yaml]'),
      'plugin.yaml': plugin('HelmChartInflationGenerator', `name: web\nrepo: ${url}/charts\nversion: 1.0.0`),
    }),
  ],
  [
    'the chart index of the deprecated field',
    'unfetched',
    (url) => kustomization(`helmChartInflationGenerator: [{ chartName: web, chartRepoUrl: '${url}/charts' }]`),
  ],
])('%s is not requested, and is reported as not counted', async (_, cause, filesFor) => {
  const { url, requests } = await serveRemotes();
  const root = folderWith(filesFor(url));
  await cliAsync(root, ['check']);
  const { replicas, notCounted } = await report(root);
  expect(requests).toEqual([]);
  expect(replicas).toEqual([]);
  expect(notCounted).toEqual([expect.objectContaining({ cause, reason: expect.stringContaining('127.0.0.1') })]);
});

test.each([
  ['Helm', {}],
  ['Kustomize', inflating()],
])("%s renders a chart without following its schema's $ref", async (_, files) => {
  const { url, requests } = await serveRemotes();
  const root = folderWith({ ...CHART, ...files, 'charts/web/values.schema.json': schema(url) });
  expect(await report(root)).toEqual({ replicas: [1], notCounted: [] });
  expect(requests).toEqual([]);
});

test('a remote valuesFile and the chart of a generator are counted after a fetch', async () => {
  const { url, addFiles, addChart } = await serveRemotes();
  addFiles({ values: 'replicas: 3\n' });
  addChart('far', '1.0.0', chartWith(5));
  const root = folderWith({
    ...inFolder('a', { ...CHART, ...inflating(`valuesFile: '${url}/values'`) }),
    'b/kustomization.yaml': 'generators: [plugin.yaml]\n',
    'b/plugin.yaml': plugin('HelmChartInflationGenerator', `name: far\nrepo: ${url}/charts\nversion: 1.0.0`),
  });
  expect(await cliAsync(root, ['fetch'])).toMatchObject({ status: 0 });
  const { replicas, notCounted } = await report(root);
  expect([replicas.sort(), notCounted]).toEqual([[3, 5], []]);
});

const BLOCKED = {
  replicas: [],
  notCounted: [expect.objectContaining({ reason: expect.stringContaining('network access is disabled') })],
};

test('a URL that only the program sees is not requested, even on loopback', async () => {
  const { url, requests } = await serveRemotes();
  expect(await report(packageWithSchema(url))).toEqual(BLOCKED);
  expect(requests).toEqual([]);
});

// Other systems take their root certificates from a store of their own.
test.runIf(process.platform === 'linux')(
  'nor is it requested over TLS from a server that the user trusts',
  async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folderWith(), name));
    const subject = ['-subj', '/CN=example.com', '-addext', 'subjectAltName=IP:127.0.0.1'];
    const args = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject];
    execFileSync(requireProgram('openssl', "Debian's openssl"), args, { stdio: 'ignore' });
    const requests = [];
    const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
      requests.push(request.url);
      response.end('{}');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const root = packageWithSchema(`https://127.0.0.1:${server.address().port}`);
    expect(await report(root, { SSL_CERT_FILE: cert })).toEqual(BLOCKED);
    expect(requests).toEqual([]);
  },
);
