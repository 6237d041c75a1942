import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { readFolder } from '../support/contents';
import {
  application,
  chartFile,
  chartWith,
  fluxKustomization,
  fluxSource,
  helmRelease,
  inFolder,
} from '../support/deployers';
import { createFetchingWorkspace } from '../support/fetching';
import { commit as commitAll } from '../support/git';
import { runAction } from '../support/github';
import { deployment, documents, object, range } from '../support/manifests';
import { startLanguageServer, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { serveRemotes } from '../support/remote-server';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
});

const FETCH = 'kubeHeadroom.fetchRemotes';
const web = (replicas, name = 'web') => deployment(replicas, 'limits: { cpu: 1, memory: 1Gi }', { name });
const kustomization = (...resources) => ({ 'kustomization.yaml': `resources: ${JSON.stringify(resources)}\n` });
const base = (replicas) => ({ ...kustomization('web.yaml'), 'web.yaml': web(replicas) });
const repository = (replicas) => ({
  ...base(replicas),
  ...inFolder('deploy/base', base(replicas + 10)),
  ...inFolder('chart', { 'Chart.yaml': chartFile('web'), ...chartWith(replicas + 20) }),
  'plain/web.yaml': web(replicas + 30),
  'values.yaml': `replicas: ${replicas + 40}\n`,
});

const release = (url, version = '1.0.0', more = '') => ({
  'web.yaml': helmRelease(`chart: web, version: '${version}'`, { more }),
  'source.yaml': fluxSource('HelmRepository', `url: '${url}/charts'`),
});
const dependencies = (url, version) =>
  `dependencies: [{ name: web, version: '${version}', repository: '${url}/charts' }]\n`;
const argoChart = (url, more = '') => `repoURL: '${url}/charts', chart: web, targetRevision: 1.0.0${more}`;
const fromGit = (url, ref, deployer) => ({
  'web.yaml': documents(fluxSource('GitRepository', `url: '${url}/git/shop.git', ref: { ${ref} }`), deployer),
});
const argoGit = (url, revision, rest) => `repoURL: '${url}/git/shop.git', targetRevision: '${revision}', ${rest}`;

/** Every remote has 1 replica in its first version and 2 in its second, so that a count tells what was fetched. */
async function setUp(filesFor) {
  const remotes = await serveRemotes();
  const { url } = remotes;
  remotes.addChart('web', '1.0.0', chartWith(1));
  remotes.addChart('web', '1.1.0', chartWith(2));
  remotes.addFiles({ 'files/web.yaml': web(1), 'files/patch.yaml': web(5), 'files/scale.yaml': SCALE.slice(1, -1) });
  const commit = remotes.commit('shop', repository(1), 'v1.0.0');
  remotes.commit('shop', { ...repository(2), ...inFolder('outer', kustomization(`${url}/git/shop.git?ref=v1.0.0`)) });

  return { remotes, ...createFetchingWorkspace(filesFor(url, commit), `${url}/git/own.git`) };
}

const UNFETCHED = expect.stringContaining('not been fetched');

test('the action fetches both versions of a chart when it is asked to, and otherwise nothing', async () => {
  const { remotes, root, env } = await setUp((url) => release(url, '1.0.0'));
  const event = { before: commitAll(root) };
  commitAll(root, release(remotes.url, '1.1.0'));
  expect((await runAction(root, { event, env })).outputs.summary).toContain('HelmRelease web could not be compared');
  expect(remotes.requests).toEqual([]);
  expect((await runAction(root, { event, env, inputs: { fetch: true } })).outputs.summary).toContain('1Gi more memory');
});

test('a new version of a chart is compared once fetch --since has brought both', async () => {
  const { remotes, root, run, json } = await setUp((url) => release(url, '1.0.0'));
  commitAll(root);
  writeFiles(root, release(remotes.url, '1.1.0'));
  await run('fetch');
  expect(await json('diff')).toMatchObject({ workloads: [], notCounted: [{ name: 'web', side: 'before' }] });
  expect((await run('diff')).stdout).toContain('Run kube-headroom fetch --since');
  expect((await run('fetch', '--since', 'HEAD')).stdout).toMatch(/^Fetched .* at 1\.0\.0\.\n$/);
  expect(await json('diff')).toMatchObject({
    workloads: [{ before: { replicas: 1 }, after: { replicas: 2 } }],
    notCounted: [],
  });
});

test.each([
  ['the chart of a HelmRelease', 1, (url) => release(url)],
  ['a range of chart versions', 2, (url) => release(url, '>=1.0.0 <2.0.0')],
  ['the chart of an Application', 1, (url) => ({ 'web.yaml': application(argoChart(url)) })],
  ['a dependency', 2, (url) => ({ 'Chart.yaml': chartFile('shop', dependencies(url, '^1.0.0')) })],
  [
    'a locked dependency',
    1,
    (url) => ({
      'Chart.yaml': chartFile('shop', dependencies(url, '^1.0.0')),
      'Chart.lock': dependencies(url, '1.0.0'),
    }),
  ],
  [
    'a chart of a kustomization',
    1,
    (url) => ({
      'kustomization.yaml': `helmCharts: [{ name: web, releaseName: web, version: 1.0.0, repo: '${url}/charts' }]\n`,
    }),
  ],
  [
    'a chart of a kustomization, with values and no version',
    7,
    (url) => ({
      'kustomization.yaml': `helmCharts: [{ name: web, valuesFile: own.yaml, repo: '${url}/charts' }]\n`,
      'own.yaml': 'replicas: 7\n',
    }),
  ],
  ['a base at a branch', 2, (url) => kustomization(`${url}/git/shop.git?ref=main`)],
  ['a base at a tag', 1, (url) => kustomization(`${url}/git/shop.git?ref=v1.0.0`)],
  ['a base at a commit', 1, (url, commit) => kustomization(`${url}/git/shop.git?ref=${commit}`)],
  ['a base at a short commit id', 1, (url, commit) => kustomization(`${url}/git/shop.git?ref=${commit.slice(0, 8)}`)],
  ['a base in a subfolder', 12, (url) => kustomization(`${url}/git/shop.git//deploy/base`)],
  ['a base on a plain web server', 1, (url) => kustomization(`${url}/plain/shop.git?ref=v1.0.0`)],
  ['a base that names another', 1, (url) => kustomization(`${url}/git/shop.git/outer?ref=main`)],
  ['a file with a query', 1, (url) => kustomization(`${url}/files/web.yaml?raw=true`)],
  ['a file', 1, (url) => kustomization(`${url}/files/web.yaml`)],
  ['a folder for Argo CD', 32, (url) => ({ 'web.yaml': application(argoGit(url, 'HEAD', 'path: plain')) })],
  ['a chart in git for Argo CD', 21, (url) => ({ 'web.yaml': application(argoGit(url, 'v1.0.0', 'path: chart')) })],
  [
    'a chart and its values from two places',
    42,
    (url) => ({
      'web.yaml': application(
        argoChart(url, ', helm: { valueFiles: [$far/values.yaml] }'),
        argoGit(url, 'main', 'ref: far'),
      ),
    }),
  ],
  ['a base for Flux', 11, (url) => fromGit(url, 'tag: v1.0.0', fluxKustomization('./deploy/base', { source: 'far' }))],
  ['a folder for Flux', 32, (url) => fromGit(url, 'branch: main', fluxKustomization('./plain', { source: 'far' }))],
  [
    'a chart in git for Flux',
    22,
    (url) => fromGit(url, 'branch: main', helmRelease('chart: ./chart', { source: 'kind: GitRepository, name: far' })),
  ],
])('%s is fetched only when asked, and then counts offline', async (_, replicas, filesFor) => {
  const { remotes, root, run, counted } = await setUp(filesFor);
  const before = readFolder(root);
  const unfetched = await counted();
  expect(unfetched.replicas).toEqual([]);
  expect(unfetched.lacking).toContainEqual(UNFETCHED);
  expect(remotes.requests).toEqual([]);
  expect(await run('fetch')).toEqual({ status: 0, stdout: expect.stringMatching(/^(Fetched .*\n)+$/), stderr: '' });
  remotes.stop();
  expect(await counted()).toEqual({ replicas: [replicas], lacking: [] });
  expect(await run('check', '--require-complete')).toMatchObject({ status: 0 });
  expect(readFolder(root)).toEqual(before);
});

test('two versions lie side by side, and only --update fetches them again', async () => {
  const { remotes, run, counted } = await setUp((url) => ({
    ...release(url),
    'next.yaml': helmRelease('chart: web, version: 1.x', { name: 'next' }),
    ...inFolder('old', kustomization(`${url}/git/shop.git//deploy/base?ref=v1.0.0`)),
    ...inFolder('new', kustomization(`${url}/git/shop.git//deploy/base?ref=main`)),
  }));
  await run('fetch');
  remotes.addChart('web', '1.2.0', chartWith(3));
  remotes.commit('shop', repository(3));
  remotes.requests.length = 0;
  expect(await run('fetch')).toEqual({ status: 0, stdout: 'There is nothing to fetch.\n', stderr: '' });
  expect(remotes.requests).toEqual([]);
  expect((await counted()).replicas).toEqual([1, 11, 12, 2]);
  expect(await run('fetch', '--update')).toMatchObject({ status: 0, stderr: '' });
  expect((await counted()).replicas).toEqual([1, 11, 13, 3]);
});

test.each([
  ['a chart repository', /404/, (url) => release(`${url}/none`)],
  ['a version', /9\.0\.0.* not found/, (url) => release(url, '9.0.0')],
  ['a git repository', /not found/, (url) => kustomization(`${url}/git/none.git`)],
  ['a branch', /find remote ref none/, (url) => kustomization(`${url}/git/shop.git?ref=none`)],
  ['a commit', /no commit 0123abcd/, (url) => kustomization(`${url}/git/shop.git?ref=0123abcd`)],
  [
    'a range of tags',
    /range of tags/,
    (url) => fromGit(url, 'semver: ^9.0.0', fluxKustomization('./plain', { source: 'far' })),
  ],
  ['a file', /^the server does not have/, (url) => kustomization(`${url}/files/none.yaml`)],
])('%s that does not exist is named, and the rest is fetched', async (_, reason, filesFor) => {
  const { cache, run, counted } = await setUp((url) => ({
    ...inFolder('bad', filesFor(url)),
    ...inFolder('good', kustomization(`${url}/files/web.yaml`)),
  }));
  const { status, stderr } = await run('fetch');
  expect(stderr.split('was not fetched: ')[1]).toMatch(reason);
  expect(stderr).not.toContain(cache);
  expect(status).toBe(2);
  expect(await counted()).toEqual({ replicas: [1], lacking: [UNFETCHED] });
});

const ONE_OF_EACH = (url) => ({
  ...release(url),
  ...inFolder('base', kustomization(`${url}/git/shop.git`)),
  ...inFolder('file', kustomization(`${url}/files/web.yaml`)),
});

/** Settles when that many downloads have begun. None of them ends. */
function stall(remotes, count) {
  return new Promise((settle) => {
    remotes.intercept = (path, response) => {
      if (/index\.yaml$|info\/refs$/.test(path)) return false;
      response.writeHead(200, { 'Content-Length': 1000 }).write('0');
      if (--count === 0) settle();
      return true;
    };
  });
}

test('an update that times out, is interrupted or finds no server leaves the cache as it was', async () => {
  const { remotes, cache, start, run } = await setUp(ONE_OF_EACH);
  await run('fetch');
  const before = readFolder(cache);
  const expectFailure = ({ status, stderr }, code, reason, times) => {
    expect(
      stderr.split('\n').filter((line) => reason.test(line)),
      stderr,
    ).toHaveLength(times);
    expect(status).toBe(code);
    expect(readFolder(cache)).toEqual(before);
    expect(readdirSync(join(cache, 'partial'))).toEqual([]);
  };
  const stalled = stall(remotes, 3);
  const { child, ended } = start('fetch', '--update');
  await stalled;
  child.kill('SIGINT');
  expectFailure(await ended, 130, /interrupted/, 1);
  expectFailure(await run('fetch', '--update', '--timeout=2'), 2, /timed out after 2 s/, 3);
  remotes.stop();
  expectFailure(await run('fetch', '--update'), 2, /not fetched: .*connect/i, 3);
});

test.each([
  ['a HelmRelease', 'web.yaml', (url) => release(url, '1.0.0', 'values:\n    replicas: 1')],
  ['a HelmRelease without values', 'web.yaml', (url) => release(url)],
  [
    'the values of a chart that depends on it',
    'values.yaml',
    (url) => ({
      '.kube-headroom.yaml': 'targets: [{ name: prod, chart: ., namespace: shop, paths: [range.yaml] }]\n',
      'Chart.yaml': chartFile('shop', dependencies(url, '1.0.0')),
      'values.yaml': 'web:\n  replicas: 1\n',
    }),
  ],
])("a finding on a fetched chart's default, and its fix, land on %s", async (_, file, filesFor) => {
  const { root, cache, run, json } = await setUp((url) => ({
    ...filesFor(url),
    'range.yaml': range('max: { memory: 512Mi }', { name: 'bounds@shop' }),
  }));
  const errors = async () => (await json('check')).diagnostics.filter(({ severity }) => severity === 'error');
  await run('fetch');
  const [own, fetched] = [readFolder(root), readFolder(join(cache, 'sources'))];
  expect(new Set((await errors()).map((one) => `${one.file} ${one.rule}`))).toEqual(new Set([`${file} limit-range`]));
  await run('check', '--fix', '--unsafe', '--rule=limit-range');
  expect(readFolder(root)).toEqual({ ...own, [file]: expect.stringContaining('memory: 512Mi') });
  expect(readFolder(join(cache, 'sources'))).toEqual(fetched);
  expect(await errors()).toEqual([]);
});

const scaled = (name, replicas) => object('apps/v1', 'Deployment', name, `spec: { replicas: ${replicas} }`);
const BOTH = documents(scaled('web', 5), scaled('own', 4));
const SCALE = "'- { op: replace, path: /spec/replicas, value: 5 }'";

test.each([
  ['a patch file', 'patches: [{ path: both.yaml }]', [4], [4, 5]],
  ['an inline patch', `patches: [{ patch: ${JSON.stringify(BOTH)} }]`, [4], [4, 5]],
  ['patches of the older kinds', `patchesStrategicMerge: [both.yaml, ${JSON.stringify(BOTH)}]`, [4], [4, 5]],
  ['a patch with a target', `patches: [{ target: { kind: Deployment, name: web }, patch: ${SCALE} }]`, [3], [3, 5]],
  ['a JSON patch', `patchesJson6902: [{ target: { kind: Deployment, name: web }, patch: ${SCALE} }]`, [3], [3, 5]],
  ['a component', 'components: [../part]', [4], [4, 5]],
  ['replicas', 'replicas: [{ name: web, count: 5 }, { name: own, count: 4 }]', [4], [4, 5]],
  ['replicas that are named like a local Service', 'replicas: [{ name: web, count: 5 }]', [3], [3, 5]],
  ['generators', 'configMapGenerator: [{ name: far, behavior: merge, literals: [a=b] }]', [3], [1, 3]],
  [
    'replacements',
    'replacements: [{ source: { kind: Deployment, name: web, fieldPath: spec.replicas }, targets: [{ select: { name: own }, fieldPaths: [spec.replicas] }] }]',
    [3],
    [1, 1],
  ],
  ['vars', 'vars: [{ name: FAR, objref: { apiVersion: v1, kind: ConfigMap, name: far } }]', [3], [1, 3]],
  [
    'a remote JSON patch',
    'patches: [{ path: "URL/files/scale.yaml", target: { kind: Deployment, name: web } }]',
    [3],
    [3, 5],
  ],
  [
    'a remote file for a generator',
    'configMapGenerator: [{ name: a, files: ["b=URL/files/scale.yaml"] }]',
    [3],
    [1, 3],
  ],
  ['a remote patch', 'patches: [{ path: "URL/files/patch.yaml" }]', [3], [3, 5]],
])('a base that is not fetched hides nothing local, with %s for its objects', async (_, fields, before, after) => {
  const { remotes, run, counted } = await setUp((url) => ({
    'app/kustomization.yaml': `resources: ['${url}/git/far.git', own.yaml]\n${fields.replace('URL', url)}\n`,
    'app/own.yaml': documents(web(3, 'own'), object('v1', 'Service', 'web', '')),
    'app/both.yaml': BOTH,
    'part/kustomization.yaml': `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{ path: both.yaml }]\n`,
    'part/both.yaml': BOTH,
  }));
  remotes.commit('far', { ...base(1), 'web.yaml': documents(web(1), object('v1', 'ConfigMap', 'far', '')) });
  const unfetched = await counted();
  expect(unfetched).toEqual({ replicas: before, lacking: unfetched.lacking.map(() => UNFETCHED) });
  expect(remotes.requests).toEqual([]);
  await run('fetch');
  remotes.stop();
  expect(await counted()).toEqual({ replicas: after, lacking: [] });
});

test('beside a base that is not fetched, patches still reach renamed objects and those of a chart', async () => {
  const { counted } = await setUp((url) => ({
    ...inFolder('app/charts/web', { 'Chart.yaml': chartFile('web'), ...chartWith(1) }),
    'app/kustomization.yaml': `resources: ['${url}/git/shop.git', ../base]
helmCharts: [{ name: web, releaseName: inflated }]
patches: [{ patch: ${JSON.stringify(scaled('inflated', 6))} }]
replicas: [{ name: old-web, count: 7 }]
configMapGenerator: [{ name: settings, behavior: merge }, { name: far, behavior: replace }]`,
    'base/kustomization.yaml': 'resources: [web.yaml]\nnamePrefix: old-\nconfigMapGenerator: [{ name: settings }]\n',
    'base/web.yaml': deployment(1, '', { podSpec: 'volumes: [{ name: far, configMap: { name: far } }]' }),
  }));
  expect(await counted()).toEqual({ replicas: [6, 7], lacking: [UNFETCHED] });
});

test('a finding lands on the patch that causes it, before and after a fetch', async () => {
  const greedy = (name) => deployment(1, 'requests: { memory: 2Gi }', { name });
  const { run, json } = await setUp((url) => ({
    'kustomization.yaml': `resources: ['${url}/files/web.yaml', own.yaml]\npatches: [{ path: patch.yaml }]\n`,
    'own.yaml': web(1, 'own'),
    'patch.yaml': documents(greedy('web'), greedy('own')),
  }));
  const places = async () =>
    (await json('check')).diagnostics
      .filter(({ rule }) => !rule.startsWith('missing-') && rule !== 'not-rendered')
      .map(({ file, line, rule }) => `${file}:${line} ${rule}`);
  expect(await places()).toEqual(['patch.yaml:9 request-exceeds-limit']);
  await run('fetch');
  expect(await places()).toEqual(['patch.yaml:4 request-exceeds-limit', 'patch.yaml:9 request-exceeds-limit']);
});

async function editorOn(filesFor, name, options = {}) {
  const setup = await setUp(filesFor);
  const client = await startLanguageServer(setup.root, { env: setup.env, ...options });
  const uri = client.uri(name);
  await client.open(uri, readFolder(setup.root)[name]);
  const notices = () => client.diagnostics.get(uri)?.filter(({ message }) => message.includes('not been fetched'));
  const messages = () => client.sent('window/showMessage').map(({ message }) => message);
  const fetchActions = async () => {
    await expect.poll(notices).toHaveLength(1);
    const params = { textDocument: { uri }, range: notices()[0].range, context: { diagnostics: [] } };
    return (await client.request('textDocument/codeAction', params)).filter(
      ({ command }) => command?.command === FETCH,
    );
  };
  const execute = ({ command }) => client.request('workspace/executeCommand', command);
  return { ...setup, client, uri, notices, messages, fetchActions, execute };
}

test.each([
  ['web.yaml', 'Fetched 1 remote chart or base.', (url) => release(url)],
  [
    'Chart.yaml',
    'Fetched 1 remote chart or base.',
    (url) => ({ 'Chart.yaml': chartFile('shop', dependencies(url, '1.0.0')) }),
  ],
  [
    'app/kustomization.yaml',
    'Fetched 2 remote charts and bases.',
    (url) => inFolder('app', kustomization(`${url}/git/shop.git//outer`)),
  ],
])('the Fetch action in %s fetches for that object alone, and clears its notice', async (name, message, filesFor) => {
  const { remotes, notices, messages, fetchActions, execute } = await editorOn(
    (url) => ({ ...filesFor(url), ...inFolder('other', kustomization(`${url}/files/web.yaml`)) }),
    name,
  );
  const [one, all] = await fetchActions();
  expect(one.title).toContain(`Fetch ${remotes.url}/`);
  expect(remotes.requests).toEqual([]);
  await execute(one);
  await expect.poll(notices).toEqual([]);
  expect(remotes.requests).not.toContain('/files/web.yaml');
  await execute(all);
  expect(remotes.requests).toContain('/files/web.yaml');
  expect(messages()).toEqual([message, 'Fetched 1 remote chart or base.']);
});

test('a fetch in the editor shows progress, can be cancelled, and says why it failed', async () => {
  const { remotes, client, notices, messages, fetchActions, execute } = await editorOn(
    (url) => release(url),
    'web.yaml',
  );
  const [action] = await fetchActions();
  const stalled = stall(remotes, 1);
  const fetching = execute(action);
  const progress = () =>
    client.sent('$/progress').find(({ value }) => value.message?.startsWith('Finished 0 of 1. Waiting for '));
  await stalled;
  await expect.poll(progress).toBeDefined();
  await client.notify('window/workDoneProgress/cancel', { token: progress().token });
  await fetching;
  remotes.stop();
  await execute(action);
  expect(messages()).toEqual([
    expect.stringMatching(/^The fetch was cancelled/),
    expect.stringMatching(/^1 of 1 remote chart or base could not be fetched\. .*not fetched: .*refused/),
  ]);
  expect(
    client
      .sent('$/progress')
      .filter(({ token }) => token === progress().token)
      .slice(-2),
  ).toMatchObject([{ value: { percentage: 100, message: 'Finished 1 of 1' } }, { value: { kind: 'end' } }]);
  expect(notices()).toHaveLength(1);
});

test.each([
  ['web.yaml', (url) => release(url)],
  ['kustomization.yaml', (url) => kustomization(`${url}/git/shop.git`)],
])('what the command has fetched is noticed at the next save of %s', async (name, filesFor) => {
  const { client, uri, run, notices } = await editorOn(filesFor, name);
  await expect.poll(notices).toHaveLength(1);
  await run('fetch');
  await client.notify('textDocument/didSave', { textDocument: { uri } });
  await expect.poll(notices).toEqual([]);
});

test('nothing is fetched in an untrusted workspace', async () => {
  const options = { initializationOptions: { trusted: false } };
  const { remotes, messages, execute } = await editorOn((url) => release(url), 'web.yaml', options);
  await execute({ command: { command: FETCH } });
  expect(messages()).toEqual(['Trust this workspace first. In an untrusted workspace, nothing is fetched.']);
  expect(remotes.requests).toEqual([]);
});
