// Changes on disk that are easy to miss. After each, the running server must say what a new one would.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RICH_CLIENT, uriOf } from '../support/lsp-client.mjs';
import { pod, range } from '../support/manifests';
import { folderWith, pathWith, startLanguageServer, writeFiles } from '../support/on-disk';

const [CREATED, CHANGED] = [1, 2];
const WEB = pod('limits: { cpu: 2 }', { name: 'web@shop' });
const atMost = (cpu) => range(`max: { cpu: ${cpu} }`, { name: 'bounds@shop' });
const REFUSED = ['limit-range'];

async function showingWeb(root, options = {}) {
  const server = await startLanguageServer(root, { env: pathWith(), ...options });
  await server.open(server.uri('web.yaml'), WEB);
  return { server, expectRules: (rules) => expect.poll(() => server.rules('web.yaml')).toEqual(rules) };
}

test('a .env file that a generator reads is created, and then changed', async () => {
  const root = folderWith({
    'kustomization.yaml': 'resources: [web.yaml, range.yaml]\nconfigMapGenerator: [{ name: sizes, envs: [.env] }]\n',
    'web.yaml': WEB,
    'range.yaml': atMost('8'),
  });
  const kustomize = 'cd "$2" && . ./.env && cat web.yaml && echo --- && sed "s/cpu: 8/cpu: $MOST/" range.yaml';
  const { server, expectRules } = await showingWeb(root, { env: pathWith({ kustomize }) });
  await expect.poll(() => server.rules('kustomization.yaml')).toEqual(['not-rendered']);
  writeFiles(root, { '.env': 'MOST=1\n' });
  await server.changedOnDisk(CREATED, '.env');
  await expectRules(REFUSED);
  writeFiles(root, { '.env': 'MOST=4\n' });
  await server.changedOnDisk(CHANGED, '.env');
  await expectRules([]);
});

test('the target of a link is changed', async () => {
  const root = folderWith({ 'web.yaml': WEB, 'shared/bounds.txt': atMost(1) });
  symlinkSync('shared/bounds.txt', join(root, 'range.yaml'));
  const { server, expectRules } = await showingWeb(root);
  await expectRules(REFUSED);
  writeFiles(root, { 'shared/bounds.txt': atMost(4) });
  await server.changedOnDisk(CHANGED, 'shared/bounds.txt');
  await expectRules([]);
});

test('the target of a link that leaves the workspace is watched', async () => {
  const [root, outside] = [folderWith({ 'web.yaml': WEB }), folderWith({ 'range.yaml': atMost(1) })];
  symlinkSync(join(outside, 'range.yaml'), join(root, 'range.yaml'));
  const didChangeWatchedFiles = { dynamicRegistration: true, relativePatternSupport: true };
  const capabilities = { ...RICH_CLIENT, workspace: { ...RICH_CLIENT.workspace, didChangeWatchedFiles } };
  const { server, expectRules } = await showingWeb(root, { capabilities });
  await expectRules(REFUSED);
  expect(
    server.sent('client/registerCapability').flatMap(({ registrations }) => registrations[0].registerOptions.watchers),
  ).toContainEqual({ globPattern: { baseUri: uriOf(outside), pattern: '*' } });
  writeFiles(outside, { 'range.yaml': atMost(4) });
  const changes = [{ uri: uriOf(join(outside, 'range.yaml')), type: CHANGED }];
  await server.notify('workspace/didChangeWatchedFiles', { changes });
  await expectRules([]);
});

test('a git-ignored file is dropped from a kustomization, and listed again', async () => {
  const root = folderWith({ '.gitignore': 'range.yaml\n', 'web.yaml': WEB, 'range.yaml': atMost(1) });
  const list = (names) => writeFiles(root, { 'kustomization.yaml': `resources: [${names}]\n` });
  list('web.yaml, range.yaml');
  const { server, expectRules } = await showingWeb(root);
  await expectRules(REFUSED);
  list('');
  await server.changedOnDisk(CHANGED, 'kustomization.yaml');
  await expectRules([]);
  expect((await server.request('kubeHeadroom/checkWorkspace', {})).files).toBe(2);
  list('web.yaml, range.yaml');
  await server.changedOnDisk(CHANGED, 'kustomization.yaml');
  await expectRules(REFUSED);
});

test('a folder arrives with its own .gitignore, in one event', async () => {
  const root = folderWith({ 'web.yaml': WEB });
  const settings = { kubeHeadroom: { diagnostics: { scope: 'workspace' } } };
  const { server, expectRules } = await showingWeb(root, { settings });
  await expectRules([]);
  writeFiles(root, {
    'new/.gitignore': 'out\n',
    'new/out/range.yaml': atMost(1),
    'new/kept.yaml': pod('limits: { cpu: 1x }'),
  });
  await server.changedOnDisk(CREATED, 'new');
  await expect.poll(() => server.rules('new/kept.yaml')).toEqual(['invalid-quantity']);
  expect(server.rules('web.yaml')).toEqual([]);
});

test('a file that a kustomization names in node_modules is read again on a save', async () => {
  const root = folderWith({
    'kustomization.yaml': 'resources: [web.yaml, node_modules/range.yaml]\n',
    'web.yaml': WEB,
    'node_modules/range.yaml': atMost(1),
  });
  const { server, expectRules } = await showingWeb(root);
  await expectRules(REFUSED);
  writeFiles(root, { 'node_modules/range.yaml': atMost(4) });
  await server.notify('textDocument/didSave', { textDocument: { uri: server.uri('web.yaml') } });
  await expectRules([]);
});

test('an open config changes on disk, and the editor reloads it only after the event', async () => {
  const config = (namespace) => `targets: [{ name: web, chart: chart, namespace: ${namespace} }]\n`;
  const root = folderWith({ '.kube-headroom.yaml': config('old'), 'chart/Chart.yaml': 'name: web\n' });
  const server = await startLanguageServer(root, { env: pathWith({ helm: 'echo "$5" >&2; exit 1' }) });
  const notice = () => server.diagnostics.get(server.uri('chart/Chart.yaml'))?.[0]?.message;
  await server.open(server.uri('.kube-headroom.yaml'), config('old'));
  await server.open(server.uri('chart/Chart.yaml'), 'name: web\n');
  await expect.poll(notice).toContain('namespace=old');
  writeFiles(root, { '.kube-headroom.yaml': config('new'), 'marker.yaml': pod('limits: { cpu: 1x }') });
  await server.changedOnDisk(CHANGED, '.kube-headroom.yaml', 'marker.yaml');
  await expect
    .poll(async () => JSON.stringify(await server.request('kubeHeadroom/report', {})))
    .toContain('marker.yaml');
  await server.change(server.uri('.kube-headroom.yaml'), config('new'));
  await expect.poll(notice).toContain('namespace=new');
});
