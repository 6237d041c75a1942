// What differs from git, in the editor: hints, the report's page of changes, and its suggested quota.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EVERYWHERE } from '../support/fixture';
import { cloneRepository, commit, edit, git, repositoryWith } from '../support/git';
import { deployment, quota } from '../support/manifests';
import { folderWith, pathWith, startLanguageServer } from '../support/on-disk';

const CONFIG = { '.kube-headroom.yaml': 'targets: [{ name: prod, paths: [k8s] }]' };
const web = (replicas, memory = '1Gi', name = 'web') =>
  deployment(replicas, `requests: { memory: ${memory} }`, { name, spec: 'strategy: { type: Recreate }' });
const FILES = { ...CONFIG, 'k8s/web.yaml': web(2) };
const UNCHANGED = ['prod: Burstable · 2 pods: 2Gi'];

async function editorOn(root, options = {}, name = 'k8s/web.yaml') {
  const server = await startLanguageServer(root, options);
  const uri = server.uri(name);
  await server.open(uri, readFileSync(join(root, name), 'utf8'));
  const hints = () => server.request('textDocument/inlayHint', { textDocument: { uri }, range: EVERYWHERE });
  const labels = async () => (await hints()).map(({ label }) => label);
  const changes = () => server.request('kubeHeadroom/changes', {});
  const headline = async () => (await changes()).headline?.text;
  return { server, uri, hints, labels, changes, headline };
}

test('a hint says how the totals differ from the last commit: unsaved, saved, and no more once that is committed', async () => {
  const root = repositoryWith(FILES);
  const { server, uri, hints, labels } = await editorOn(root);
  await expect.poll(labels).toEqual(UNCHANGED);
  await server.change(uri, web(40));
  await expect
    .poll(hints)
    .toMatchObject([
      { label: 'prod: Burstable · 40 pods: 40Gi · +38Gi', tooltip: 'Since the last commit: +38Gi in prod.' },
    ]);

  edit(root, { 'k8s/web.yaml': web(40) });
  await server.changedOnDisk(2, 'k8s/web.yaml');
  await server.change(uri, web(1));
  await expect.poll(labels).toEqual(['prod: Burstable · 1Gi · -1Gi']);

  const refreshes = server.sent('workspace/inlayHint/refresh').length;
  commit(root);
  await expect.poll(labels).toEqual(['prod: Burstable · 1Gi · -39Gi']);
  expect(server.sent('workspace/inlayHint/refresh').length).toBeGreaterThan(refreshes);
  await server.change(uri, web(40));
  await expect.poll(labels).toEqual(['prod: Burstable · 40 pods: 40Gi']);
});

test('a workload in a moved file is followed, and one that is not in the commit is new', async () => {
  const root = edit(repositoryWith(FILES), {
    'k8s/web.yaml': undefined,
    'k8s/all.yaml': `${web(3)}---\n${web(1, '1Gi', 'api')}`,
  });
  const { labels } = await editorOn(root, {}, 'k8s/all.yaml');
  await expect.poll(labels).toEqual(['prod: Burstable · 3 pods: 3Gi · +1Gi', 'prod: Burstable · 1Gi · new']);
});

test('a workspace that is a folder of the repository is compared too', async () => {
  const root = repositoryWith({
    'team/.kube-headroom.yaml': CONFIG['.kube-headroom.yaml'],
    'team/k8s/web.yaml': web(2),
  });
  const { labels } = await editorOn(join(edit(root, { 'team/k8s/web.yaml': web(3) }), 'team'));
  await expect.poll(labels).toEqual(['prod: Burstable · 3 pods: 3Gi · +1Gi']);
  commit(root);
  await expect.poll(labels).toEqual(['prod: Burstable · 3 pods: 3Gi']);
});

test("the page of changes starts at the branch's merge base, follows unsaved edits, and links to their lines", async () => {
  const root = cloneRepository(repositoryWith({ ...FILES, 'k8s/quota.yaml': quota('requests.memory: 8Gi') }));
  git(root, 'switch', '--quiet', '--create', 'feature');
  commit(root, { 'k8s/web.yaml': web(4) });
  const { server, uri, labels, changes, headline } = await editorOn(root);
  await expect.poll(headline).toBe('prod requests 2Gi more memory, about $6.20 more per month.');
  expect(await labels()).toEqual(['prod: Burstable · 4 pods: 4Gi']);
  await server.change(uri, web(40));
  await expect.poll(headline).toContain('38Gi more memory, about $120 more per month, and no longer fits its quota');
  const { blocks, baseline } = await changes();
  expect(blocks.flatMap(({ list = [] }) => list.flat())).toContainEqual({
    text: 'k8s/web.yaml:4',
    style: 'code',
    to: { file: uri, range: expect.anything() },
  });
  expect(baseline).toMatch(/^origin\/main \(\w{7}\)$/);
});

test('a push empties the page, and an open file that git ignores is no change', async () => {
  const origin = repositoryWith({ ...FILES, '.gitignore': 'local.yaml\n' });
  git(origin, 'config', 'receive.denyCurrentBranch', 'ignore');
  const root = cloneRepository(origin);
  commit(root, { 'k8s/web.yaml': web(4), 'k8s/local.yaml': web(9, '1Gi', 'local') });
  const { labels, headline } = await editorOn(root, {}, 'k8s/local.yaml');
  await expect.poll(labels).toEqual(['prod: Burstable · 9 pods: 9Gi']);
  await expect.poll(headline).toContain('requests 2Gi more memory');
  expect(await labels()).toEqual(['prod: Burstable · 9 pods: 9Gi']);
  git(root, 'push', '--quiet');
  await expect.poll(headline).toMatch(/^No change/);
});

test.each([
  ['no repository', () => folderWith(FILES), () => ({}), 'This workspace is not in a Git repository.'],
  ['no git', () => repositoryWith(FILES), () => ({ env: pathWith() }), 'git was not found on PATH.'],
])('with %s the hints are as ever, and the page says why it is empty', async (_, make, optionsOf, obstacle) => {
  const { server, uri, labels, changes } = await editorOn(make(), optionsOf());
  await expect.poll(labels).toEqual(UNCHANGED);
  await expect.poll(changes).toEqual({ obstacle });
  await server.change(uri, web(3));
  expect(await labels()).toEqual(['prod: Burstable · 3 pods: 3Gi']);
  expect(server.sent('window/logMessage')).toEqual([]);
});

test('git is not run in an untrusted workspace, nor on a keystroke', async () => {
  const log = join(folderWith({ log: '' }), 'log');
  const env = pathWith({ git: `echo ran >> '${log}'; exec git "$@"` });
  const untrusted = await editorOn(repositoryWith(FILES), { env, initializationOptions: { trusted: false } });
  await expect.poll(untrusted.labels).toEqual(UNCHANGED);
  await expect.poll(untrusted.changes).toEqual({ obstacle: 'Git is not run in an untrusted workspace.' });
  expect(readFileSync(log, 'utf8')).toBe('');

  const { server, uri, labels, headline } = await editorOn(repositoryWith(FILES), { env });
  await server.change(uri, web(3));
  await expect.poll(labels).toEqual([expect.stringContaining('+1Gi')]);
  await expect.poll(headline).toContain('1Gi more');
  const runs = readFileSync(log, 'utf8');
  for (const replicas of [4, 5, 6]) {
    await server.change(uri, web(replicas));
    await expect.poll(headline).toContain(`${replicas - 2}Gi more`);
  }
  expect(readFileSync(log, 'utf8')).toBe(runs);
});

test('the report suggests a quota for the page that it shows', async () => {
  const { server } = await editorOn(folderWith({ ...FILES, 'other/api.yaml': web(9, '1Gi', 'api') }));
  const { targets } = await server.request('kubeHeadroom/report', {});
  const target = targets.find(({ label }) => label === 'prod').id;
  const { text } = await server.request('kubeHeadroom/suggestQuota', { target });
  expect(text).toMatch(/^# Suggested quota for prod \(1 workload\)\.[^]*hard:\n +pods: "2"\n +requests.memory: 2Gi\n$/);
});

test('with no remote the page compares with the local default branch, or with the base that the user chooses', async () => {
  const root = repositoryWith(FILES);
  git(root, 'switch', '--quiet', '--create', 'feature');
  git(root, 'tag', 'middle', commit(root, { 'k8s/web.yaml': web(3) }));
  commit(root, { 'k8s/web.yaml': web(5) });
  const { server } = await editorOn(root);
  const comparedWith = (base) => () => server.request('kubeHeadroom/changes', { base });
  const growing = (name, memory) => ({
    baseline: expect.stringContaining(name),
    headline: { text: expect.stringContaining(`prod requests ${memory} more memory`) },
  });
  await expect.poll(comparedWith(undefined)).toMatchObject(growing('main', '3Gi'));
  expect((await server.request('kubeHeadroom/branches', {})).branches.sort()).toEqual(['feature', 'main']);
  await expect.poll(comparedWith('middle')).toMatchObject(growing('middle', '2Gi'));
  await expect.poll(comparedWith('nope')).toEqual({ obstacle: expect.stringContaining('nope') });
  await expect.poll(comparedWith(undefined)).toMatchObject(growing('main', '3Gi'));
});

test.each([
  ['ops/live.yaml', 'yaml', (memory) => `resources:\n  requests:\n    memory: ${memory}\n`],
  [
    'ops/live.jsonnet',
    'jsonnet',
    (memory) => `{ apiVersion: 'v1', kind: 'Pod',\n  local a = 1,\n  requests: { memory: '${memory}' } }`,
  ],
])(
  'a size in %s, which nothing deploys, has a hint, and its unsaved change is on the page',
  async (name, languageId, text) => {
    const server = await startLanguageServer(repositoryWith({ ...FILES, [name]: text('1Gi') }));
    const uri = server.uri(name);
    server.notify('textDocument/didOpen', { textDocument: { uri, languageId, version: 1, text: text('8Gi') } });
    await expect
      .poll(() => server.request('textDocument/inlayHint', { textDocument: { uri }, range: EVERYWHERE }))
      .toMatchObject([{ label: '(not counted)', position: { line: 2 } }]);
    const page = async () => JSON.stringify(await server.request('kubeHeadroom/changes', {}));
    await expect.poll(page).toContain('1 changed resource setting could not be checked');
    expect(await page()).toContain(`${name}:3`);
    expect(server.rules(name) ?? []).toEqual([]);
  },
);
