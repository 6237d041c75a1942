// Charts from a real OCI registry, and from a chart repository that requires a login.
import { beforeAll, describe, expect, test } from 'vitest';
import { readFolder } from '../support/contents';
import { application, chartFile, chartWith, fluxSource, helmRelease } from '../support/deployers';
import { createFetchingWorkspace } from '../support/fetching';
import { documents, object } from '../support/manifests';
import { LOGIN, startRegistry } from '../support/oci-registry';
import { writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { serveRemotes } from '../support/remote-server';

beforeAll(() => requireProgram('helm', "conda-forge's kubernetes-helm"));

const SUCCESS = { status: 0, stderr: '' };
const LOGIN_FLAGS = [`--username=${LOGIN.user}`, `--password=${LOGIN.password}`];
const fromRepository = (spec, version) =>
  documents(fluxSource('HelmRepository', spec), helmRelease(`chart: web, version: '${version}'`));

describe('an OCI registry', () => {
  const flux = (host, ref) =>
    documents(
      fluxSource('OCIRepository', `url: 'oci://${host}/charts/web', insecure: true, ref: { ${ref} }`),
      object(
        'helm.toolkit.fluxcd.io/v2',
        'HelmRelease',
        'web@shop',
        'spec: { chartRef: { kind: OCIRepository, name: far } }',
      ),
    );
  const argo = (host, revision, more = 'path: .') =>
    application(`repoURL: 'oci://${host}/charts/web', targetRevision: '${revision}', ${more}`);

  test.each([
    ['a digest for Flux', 1, (host, digest) => flux(host, `digest: '${digest}'`)],
    [
      'a digest beside a range and a tag',
      1,
      (host, digest) => flux(host, `digest: '${digest}', semver: 1.x, tag: 1.1.0`),
    ],
    ['a digest after a tag', 1, (host, digest) => flux(host, `tag: '1.1.0@${digest}'`)],
    ['a range beside a tag', 3, (host) => flux(host, 'semver: 1.x, tag: 1.0.0')],
    ['a tag that looks like a range', 2, (host) => flux(host, "tag: '1.1'")],
    [
      'a HelmRepository of type oci',
      1,
      (host) => fromRepository(`url: 'oci://${host}/charts', type: oci, insecure: true`, '1.0.0'),
    ],
    ['a digest for Argo CD', 1, (host, digest) => argo(host, digest)],
    ['an oci:// URL, whose chart Argo CD ignores', 2, (host) => argo(host, '1.1.0', 'chart: web')],
    ['a range for Argo CD', 3, (host) => argo(host, '1.1.x')],
    [
      'a registry without a scheme',
      1,
      (host) => application(`repoURL: '${host}/charts', chart: web, targetRevision: 1.0.0`),
    ],
  ])('%s gives the chart that would be deployed', async (_, replicas, createDeployer) => {
    const registry = await startRegistry();
    const digest = await registry.pushChart('1.0.0', chartWith(1));
    await registry.pushChart('1.1.0', chartWith(2), ['1.1.0', '1.1']);
    await registry.pushChart('1.1.5', chartWith(3));
    const { run, counted } = createFetchingWorkspace({ 'web.yaml': createDeployer(registry.host, digest) });
    expect(await run('fetch')).toMatchObject(SUCCESS);
    expect(await counted()).toEqual({ replicas: [replicas], lacking: [] });
  });

  test('a changed digest is not answered from the old copy', async () => {
    const { host, pushChart } = await startRegistry();
    const [first, second] = [await pushChart('1.0.0', chartWith(1)), await pushChart('1.0.0', chartWith(2))];
    const { root, run, counted } = createFetchingWorkspace({ 'web.yaml': flux(host, `digest: '${first}'`) });
    await run('fetch');
    writeFiles(root, { 'web.yaml': flux(host, `digest: '${second}'`) });
    expect((await counted()).replicas).toEqual([]);
    await run('fetch');
    expect((await counted()).replicas).toEqual([2]);
  });

  test("Flux's default tag, latest, is not mistaken for the highest version", async () => {
    const { host, pushChart } = await startRegistry();
    await pushChart('1.0.0', chartWith(1), ['latest']);
    await pushChart('1.1.0', chartWith(2));
    const { run } = createFetchingWorkspace({ 'web.yaml': flux(host, '') });
    expect(await run('fetch')).toMatchObject({ status: 2, stderr: expect.stringMatching(/at latest .* Pin a digest/) });
  });

  test('a range with a semverFilter is not counted, since helm would pick another version', async () => {
    const { counted } = createFetchingWorkspace({ 'web.yaml': flux('example.com', 'semver: 1.x, semverFilter: rc') });
    expect((await counted()).lacking).toEqual([expect.stringContaining('semverFilter')]);
  });

  test("Helm's own login is used", async () => {
    const { host, pushChart } = await startRegistry({ requiresLogin: true });
    await pushChart('1.0.0', chartWith(1));
    const { run, helm, counted } = createFetchingWorkspace({ 'web.yaml': flux(host, 'tag: 1.0.0') });
    expect(await run('fetch')).toMatchObject({ status: 2, stderr: expect.stringMatching(/credential|unauthorized/i) });
    expect(await helm('registry', 'login', '--plain-http', ...LOGIN_FLAGS, host)).toMatchObject({ status: 0 });
    expect(await run('fetch')).toMatchObject(SUCCESS);
    expect((await counted()).replicas).toEqual([1]);
  });
});

describe('a chart repository with a login', () => {
  async function serveWithLogin() {
    const remotes = await serveRemotes();
    const expected = `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`;
    remotes.intercept = (_, response, { headers }) =>
      headers.authorization !== expected && response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    remotes.addChart('web', '1.0.0', chartWith(1));
    return remotes;
  }

  test.each([
    ['its URL', (url) => ({ 'web.yaml': fromRepository(`url: '${url}/charts'`, '1.x') })],
    [
      'an alias',
      () => ({
        'Chart.yaml': chartFile('shop', "dependencies: [{ name: web, version: 1.x, repository: '@private' }]\n"),
      }),
    ],
  ])("named by %s gives its newest version, and Helm's saved index stays as it was", async (_, createFiles) => {
    const remotes = await serveWithLogin();
    const { home, run, helm, counted } = createFetchingWorkspace(createFiles(remotes.url));
    expect((await run('fetch')).status).toBe(2);
    expect(await helm('repo', 'add', ...LOGIN_FLAGS, 'private', `${remotes.url}/charts`)).toMatchObject({ status: 0 });
    const readSavedIndex = () => readFolder(home)['repository/private-index.yaml'];
    for (const [replicas, flags] of [
      [2, []],
      [3, ['--update']],
    ]) {
      remotes.addChart('web', `1.${replicas}.0`, chartWith(replicas));
      expect(await run('fetch', ...flags)).toMatchObject(SUCCESS);
      expect((await counted()).replicas).toEqual([replicas]);
    }
    expect(readSavedIndex()).not.toMatch(/1\.[23]\.0/);
  });

  test('a login or a token in a URL is used, also for an update, and is neither stored nor printed', async () => {
    const remotes = await serveWithLogin();
    const url = remotes.url.replace('//', `//${LOGIN.user}:${LOGIN.password}@`);
    const pod = (name) => object('v1', 'Pod', name, 'spec: { containers: [{ name: app }] }');
    remotes.addFiles({ 'files/pod.yaml': pod('from-file') });
    remotes.commit('shop', { 'kustomization.yaml': 'resources: [pod.yaml]', 'pod.yaml': pod('from-git') });
    const { cache, run, counted } = createFetchingWorkspace({
      'web.yaml': fromRepository(`url: '${url}/charts'`, '1.x'),
      'app/kustomization.yaml': `resources: ['${url}/git/shop.git', '${url}/files/pod.yaml?key=${LOGIN.password}']`,
    });
    const first = await run('fetch');
    remotes.addChart('web', '1.1.0', chartWith(2));
    const update = await run('fetch', '--update');
    expect([first, update]).toMatchObject([SUCCESS, SUCCESS]);
    expect(update.stdout.match(/^Fetched/gm)).toHaveLength(3);
    expect(await counted()).toEqual({ replicas: [1, 1, 2], lacking: [] });
    expect(JSON.stringify([first, update, readFolder(cache)])).not.toContain(LOGIN.password);
  });

  test('a password that the server echoes is not printed', async () => {
    const remotes = await serveRemotes();
    remotes.intercept = (_, response, { headers: { authorization } }) => {
      const echo = `${authorization?.slice('Basic '.length)} means ${LOGIN.password}`;
      if (!authorization) return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      return response.writeHead(403, `no ${echo}`, { 'content-type': 'text/plain' }).end(`no ${echo}`);
    };
    const url = remotes.url.replace('//', `//${LOGIN.user}:${LOGIN.password}@`);
    const { run } = createFetchingWorkspace({
      'web.yaml': fromRepository(`url: '${url}/charts'`, '1.x'),
      'app/kustomization.yaml': `resources: ['${url}/git/shop.git']`,
    });
    const { stderr } = await run('fetch');
    expect(stderr.match(/no … means …/g), stderr).toHaveLength(2);
  });
});
