// The built command and the language server, in Windows' Node under Wine.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { commit, git } from '../support/git';
import { deployment, pod, quota } from '../support/manifests';
import { holdTimers } from '../support/preload';
import { check, serveStandIns, startCommand, startServer, useWine, writeWindowsFolder } from './wine';

useWine();
vi.setConfig({ testTimeout: 90_000 });

const CONFIG = '.kube-headroom.yaml';
const SIZES = 'limits: { cpu: 1, memory: 1Gi }';
const QUOTA = quota('limits.cpu: 4');
const [FITS, OVERRUNS] = [deployment(2, SIZES), deployment(8, SIZES)];
const SHOP = { [CONFIG]: '', 'Shop Apps/a.yaml': OVERRUNS, 'Shop Apps/quota.yaml': QUOTA };

const chartIn = (folder) => ({
  [`${folder}Chart.yaml`]: 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  [`${folder}values.yaml`]: 'replicas: 2\n',
  [`${folder}templates/web.yaml`]: deployment('{{ .Values.replicas }}', SIZES),
  [`${folder}templates/quota.yaml`]: QUOTA,
});
const hang = () => undefined;

describe('the command', () => {
  test.each([
    ['c:/Repo', 'C:\\Repo', []],
    ['c:/Repo', 'c:\\REPO', ['shop apps\\A.YAML']],
    ['c:/Repo', 'C:\\Repo', ['\\\\?\\C:\\repo\\SHOP APPS\\']],
    ['//server/share/Repo', '\\\\SERVER\\share\\repo', ['shop apps\\a.yaml']],
  ])('in %s, from %s with %j, finds the overrun and names the file as the disk does', async (root, cwd, args) => {
    writeWindowsFolder(root, SHOP);
    const { status, findings } = await check(cwd, args);
    expect([status, findings[0]]).toEqual([1, 'Shop Apps/a.yaml:4 quota-exceeded']);
  });

  test('names a file on another drive by its absolute path', async () => {
    writeWindowsFolder('d:/Repo', SHOP);
    expect((await check('C:\\', ['D:\\repo\\shop apps\\a.yaml'])).findings).toEqual([
      'd:/Repo/Shop Apps/a.yaml:4 quota-exceeded',
    ]);
  });

  test('fixes a file and keeps its CRLF line ends', async () => {
    const text = pod('limits: { cpu: 1, memory: 512m }').replaceAll('\n', '\r\n');
    const root = writeWindowsFolder('c:/Repo', { 'Web.yaml': text });
    const { status } = await startCommand('C:\\Repo', ['check', '--fix', '--unsafe', 'web.yaml']).result;
    expect([status, readFileSync(`${root}/Web.yaml`, 'utf8')]).toEqual([0, text.replace('512m', '512Mi')]);
  });

  test('reads drive letters in the config, renders through a batch shim, and traces the finding to its values', async () => {
    writeWindowsFolder('c:/Shared', { 'common.yaml': 'team: shop\n' });
    writeWindowsFolder('d:/My Repo', {
      ...chartIn('web/'),
      [CONFIG]: String.raw`targets: [{ name: prod, chart: 'D:\My Repo\web', values: [C:/Shared/common.yaml, 'envs\prod (eu).yaml'] }]`,
      'envs/prod (eu).yaml': '# Production\r\nreplicas: 8\r\n',
    });
    const { env, calls } = await serveStandIns();
    expect((await check('D:\\My Repo', [], env)).findings).toContainEqual('envs/prod (eu).yaml:2 quota-exceeded');
    expect(calls[0].args).toContain('--values=c:/Shared/common.yaml');
  });

  test('gives a batch shim a values file whose path has a comma', async () => {
    writeWindowsFolder('c:/Shop, Inc (EU)', {
      ...chartIn('web/'),
      [CONFIG]: 'targets: [{ name: prod, chart: web, values: [prod.yaml] }]',
      'prod.yaml': 'replicas: 8\n',
    });
    const { env } = await serveStandIns();
    expect((await check('C:\\Shop, Inc (EU)', [], env)).findings).toContainEqual('prod.yaml:1 quota-exceeded');
  });

  test.each(['c:/Repo', 'c:/Shop, Inc'])("puts Helm's parse error in the saved values file, in %s", async (root) => {
    writeWindowsFolder(root, {
      ...chartIn('web/'),
      [CONFIG]: 'targets: [{ name: prod, chart: web, values: [prod.yaml] }]',
      'prod.yaml': 'name: a\nreplicas: {{ count }}: 1: 2\n',
    });
    const { env } = await serveStandIns();
    const { diagnostics } = await check(root, [], env);
    expect(diagnostics.filter(({ file }) => file === 'prod.yaml')).toMatchObject([
      { message: expect.stringContaining('Helm') },
    ]);
  });

  test('gives a batch shim no argument that cmd.exe would interpret', async () => {
    const root = writeWindowsFolder('c:/Repo', {
      ...chartIn('web/'),
      [CONFIG]: `targets: [{ name: prod, chart: web, releaseName: 'a" & echo ran > C:\\Repo\\ran & "' }]`,
    });
    const { env, calls } = await serveStandIns();
    const { stdout } = await check('C:\\Repo', [], env);
    expect(stdout).toContain('helm.cmd is a batch file, which cannot safely be given an argument that contains');
    expect([calls, existsSync(`${root}/ran`)]).toEqual([[], false]);
  });

  test('takes ..\\base for a base, and builds only the overlay', async () => {
    writeWindowsFolder('c:/Repo', {
      'base/kustomization.yaml': 'resources: [web.yaml]\n',
      'base/web.yaml': OVERRUNS,
      'prod/kustomization.yaml': 'resources: [..\\base, quota.yaml]\n',
      'prod/quota.yaml': QUOTA,
    });
    const { env, calls } = await serveStandIns(() => ({ stdout: `${QUOTA}---\n${OVERRUNS}` }));
    expect((await check('C:\\Repo', [], env)).findings).toEqual([
      'base/web.yaml:4 quota-exceeded',
      'prod/quota.yaml:4 quota-exceeded',
    ]);
    expect(calls.filter(({ args }) => args[0] === 'build').map(({ args }) => args[1])).toEqual(['c:/Repo/prod']);
  });

  test('counts a file once if a kustomization names it in another letter case', async () => {
    writeWindowsFolder('c:/Repo', {
      'kustomization.yaml': 'resources: [WEB.yaml, quota.yaml]\n',
      'web.yaml': OVERRUNS,
      'quota.yaml': QUOTA,
    });
    const { env } = await serveStandIns(() => ({ stdout: `${QUOTA}---\n${OVERRUNS}` }));
    const { findings } = await check('C:\\Repo', [], env);
    expect(findings).toEqual(['WEB.yaml:4 quota-exceeded', 'quota.yaml:4 quota-exceeded']);
  });

  test("shortens the paths in Kustomize's error", async () => {
    writeWindowsFolder('c:/Repo', { 'prod/kustomization.yaml': 'resources: [../gone]\n' });
    const { env } = await serveStandIns();
    expect((await check('C:\\Repo', [], env)).stdout).toContain('kustomize failed: ../gone does not exist');
  });

  test('compares a chart with the last commit', async () => {
    const root = writeWindowsFolder('c:/Repo', chartIn('Web/'));
    git(root, 'init', '--quiet', '--initial-branch=main');
    commit(root);
    writeFileSync(`${root}/Web/values.yaml`, 'replicas: 8\r\n');
    const { env } = await serveStandIns();
    const { status, stdout } = await startCommand('c:\\repo\\web', ['diff', 'HEAD'], env).result;
    expect([status, stdout]).toEqual([1, expect.stringMatching(/2 → 8[^]*quota-exceeded/)]);
  });

  test('a timeout kills the program behind the shim', async () => {
    const root = writeWindowsFolder('c:/Repo', chartIn(''));
    const { env, calls, running } = await serveStandIns(hang);
    // The time limit is held until the program behind the shim has started.
    const [flag, preload] = holdTimers(8000, { releaseFile: 'C:/Repo/released' }).nodeFlags;
    const checked = check('C:\\Repo', ['--timeout', '8'], env, [flag, `Z:${preload}`]);
    await expect.poll(() => running.size).toBe(1);
    writeFileSync(`${root}/released`, '');
    expect((await checked).stdout).toContain('helm timed out after 8 s');
    expect(calls).toHaveLength(1);
    await expect.poll(() => running.size).toBe(0);
  });

  test('Ctrl+C kills the program behind the shim', async () => {
    writeWindowsFolder('c:/Repo', chartIn(''));
    const { env, running } = await serveStandIns(hang);
    const { child, result } = startCommand('C:\\Repo', ['check', '--timeout', '600'], env);
    await expect.poll(() => running.size).toBe(1);
    child.kill('SIGINT');
    expect((await result).status).toBe(130);
    await expect.poll(() => running.size).toBe(0);
  });
});

describe('the server', () => {
  test.each([
    ['c:/Repo', 'file:///c%3A/Repo', 'file:///c%3A/Repo/Shop%20Apps/a.yaml'],
    ['c:/Repo', 'file:///C:/REPO/', 'file:///c:/repo/shop%20apps/A.yaml'],
    ['//server/share/Repo', 'file://server/share/repo', 'file://SERVER/share/Repo/shop%20apps/a.yaml'],
  ])('in %s, opened as %s, answers under %s', async (root, rootUri, uri) => {
    writeWindowsFolder(root, SHOP);
    const server = await startServer(rootUri);
    await server.open(uri, OVERRUNS.replaceAll('\n', '\r\n'));
    await expect.poll(() => server.listRules(uri)).toEqual(['quota-exceeded']);
    const { relatedInformation } = server.diagnostics.get(uri).find(({ code }) => code === 'quota-exceeded');
    expect(relatedInformation[0].location.uri).toBe(`${rootUri.replace(/\/$/, '')}/Shop%20Apps/quota.yaml`);
    // Three pods fit only if the buffer replaces the saved file, and does not count beside it.
    await server.change(uri, deployment(3, SIZES));
    await expect.poll(() => server.listRules(uri)).toEqual([]);
    expect([...server.diagnostics.keys()]).toEqual([uri]);
  });

  test('counts a file once after only the case of its name has changed', async () => {
    const job = (cpu) => pod(`limits: { cpu: ${cpu}, memory: 1Gi }`, { name: `job-${cpu}` });
    const root = writeWindowsFolder('c:/Repo', { 'web.yaml': FITS, 'job.yaml': job(3), 'quota.yaml': QUOTA });
    const server = await startServer('file:///c%3A/Repo');
    const toUri = (name) => `file:///c%3A/Repo/${name}`;
    await server.open(toUri('quota.yaml'), QUOTA);
    await expect.poll(() => server.listRules(toUri('quota.yaml'))).toEqual(['quota-exceeded']);
    renameSync(`${root}/job.yaml`, `${root}/Job.yaml`);
    writeFileSync(`${root}/Job.yaml`, job(1));
    const changes = [
      { uri: toUri('job.yaml'), type: 3 },
      { uri: toUri('Job.yaml'), type: 1 },
    ];
    await server.notify('workspace/didChangeWatchedFiles', { changes });
    await expect.poll(() => server.listRules(toUri('quota.yaml'))).toEqual([]);
  });

  test('counts a document once if it stays open while the case of its name changes', async () => {
    const job = (cpu) => pod(`limits: { cpu: ${cpu}, memory: 1Gi }`, { name: `job-${cpu}` });
    const root = writeWindowsFolder('c:/Repo', { 'web.yaml': FITS, 'job.yaml': job(1), 'quota.yaml': QUOTA });
    const server = await startServer('file:///c%3A/Repo');
    const [uri, renamed, quotaUri] = ['job', 'Job', 'quota'].map((name) => `file:///c%3A/Repo/${name}.yaml`);
    await server.open(uri, job(2).replace('1Gi', '1m'));
    await expect.poll(() => server.listRules(uri)).toEqual(['suspicious-unit']);
    renameSync(`${root}/job.yaml`, `${root}/Job.yaml`);
    const changes = [
      { uri, type: 3 },
      { uri: renamed, type: 1 },
    ];
    await server.notify('workspace/didChangeWatchedFiles', { changes });
    // A report waits for the index. The buffer fills the quota, so the saved file would overrun it.
    await server.request('kubeHeadroom/report', {});
    await server.open(quotaUri, QUOTA);
    await expect.poll(() => server.listRules(quotaUri)).toEqual([]);
    await expect.poll(() => server.listRules(uri)).toEqual(['suspicious-unit']);
  });

  test('renders unsaved values, and kills a running render when it exits', async () => {
    writeWindowsFolder('c:/Repo', chartIn('Web/'));
    let isHanging = false;
    const { env, running } = await serveStandIns((call, runOnHost) => (isHanging ? undefined : runOnHost(call)));
    const server = await startServer('file:///c%3A/repo', env);
    const uri = 'file:///c%3A/repo/web/values.yaml';
    await server.open(uri, 'replicas: 8\r\n');
    await expect.poll(() => server.listRules(uri)).toEqual(['quota-exceeded']);
    await expect.poll(() => running.size).toBe(0);
    isHanging = true;
    await server.change(uri, 'replicas: 9\r\n');
    await expect.poll(() => running.size).toBeGreaterThan(0);
    await server.stop();
    await expect.poll(() => running.size).toBe(0);
  });
});
