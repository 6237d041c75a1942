// No credential in a manifest, or in a file that git ignores, reaches any output.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { readFolder } from '../support/contents';
import { application } from '../support/deployers';
import { commit, git } from '../support/git';
import { runAction, serveGithub } from '../support/github';
import { app, CHART, chartIn } from '../support/gitops';
import { cli, folderWith, startLanguageServer, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('helm', "conda-forge's kubernetes-helm");
});

/** The start of every credential here, also as Go prints bytes. */
const LEAK = /SESAME|83 69 83 65/;
const generatingSecret = 'secretGenerator: [{ name: db, envs: [db.env] }]';
const FILES = {
  '.gitignore': '*.env\nprivate.yaml\n',
  'argo/git.yaml': application("repoURL: 'https://SESAME_1@example.com/a.git', path: a").replace('web', 'git'),
  'argo/chart.yaml': application(
    "repoURL: 'ci:SESAME2@registry.example.com/charts', chart: web, targetRevision: 1.0.0",
  ),
  'file/kustomization.yaml': "resources: ['https://example.com/a/b.yaml?private_token=SESAME3']",
  'long/kustomization.yaml': `resources: ['https://ci:${'SESAME4'.repeat(50)}@example.com/a/b.git']`,
  'latin/kustomization.yaml': generatingSecret,
  'literal/kustomization.yaml': 'secretGenerator: [{ name: db, literals: [A=SESAME8, SESAME9] }]',
  'object/kustomization.yaml': 'resources: [private.yaml]',
  'object/private.yaml': 'password: SESAME5\n',
  '.kube-headroom.yaml': 'targets: [{ name: web, chart: chart, values: [chart/private.yaml] }]',
  ...CHART,
  'chart/templates/check.yaml': '{{ fail (printf "%s is too weak" .Values.password) }}',
  'chart/private.yaml': 'password: SESAME6\n',
};

function createRepository() {
  const root = folderWith({ 'README.md': '' });
  git(root, 'init', '--quiet');
  git(root, 'remote', 'add', 'origin', 'https://example.com/own.git');
  const base = commit(root);
  commit(root, FILES);
  writeFileSync(join(root, 'latin/db.env'), Buffer.from('PASSWORD=SESAME7\xE4\n', 'latin1'));
  return { root, base };
}

test.each([
  ['check', 'text'],
  ['check', 'json'],
  ['check', 'sarif'],
  ['check', 'github'],
  ['report', 'json'],
  ['report', 'markdown'],
  ['diff', 'text'],
  ['diff', 'json'],
  ['diff', 'markdown'],
])('%s --format %s', (command, format) => {
  const { root, base } = createRepository();
  const flags = { check: ['--rule=not-rendered'], report: [], diff: [base] }[command];
  const { stdout, stderr } = cli(root, [command, ...flags, `--format=${format}`]);
  expect(stdout).toMatch(/not (?:counted|compared)|notCounted/i);
  expect(stdout + stderr).not.toMatch(LEAK);
  if (['json', 'sarif'].includes(format))
    expect(JSON.stringify(JSON.parse(stdout))).toMatch(/(?=.*private_token=…)(?=.*invalid utf8)(?=.*… is too weak)/);
});

test("the action's log, summary, outputs and comment", async () => {
  const { root, base } = createRepository();
  const github = await serveGithub();
  const event = { pull_request: { number: 7, base: { sha: base } } };
  const result = await runAction(root, { event, api: github.url, inputs: { comment: true } });
  expect(github.comments).toHaveLength(1);
  expect(result.summary).toContain('example.com/a.git');
  expect(JSON.stringify([result, github.comments])).not.toMatch(LEAK);
});

test("the language server's diagnostics, code actions and report", async () => {
  const server = await startLanguageServer(createRepository().root);
  await server.request('kubeHeadroom/checkWorkspace', {});
  const uri = server.uri('file/kustomization.yaml');
  await expect.poll(() => JSON.stringify([...server.diagnostics])).toMatch(/(?=.*invalid utf8)(?=.*private_token=…)/);
  const { range } = server.diagnostics.get(uri)[0];
  const actions = await server.request('textDocument/codeAction', {
    textDocument: { uri },
    range,
    context: { diagnostics: [] },
  });
  expect(actions[0].title).toContain('private_token=…');
  const report = await server.request('kubeHeadroom/report', {});
  expect(JSON.stringify([[...server.diagnostics], actions, report])).not.toMatch(LEAK);
});

test.each([
  ['leaves out a nearby credential', '\n# a\n# https://ci:SESAME@example.com\n', false],
  ['keeps a credential on a changed line, or it would not apply', ' # https://ci:SESAME@example.com\n', true],
])('a patch %s', (_, comments, hasCredential) => {
  const text = app('web', { memory: '128mi' }).trimEnd() + comments;
  const root = writeFiles(folderWith(), { 'web.yaml': text });
  const { stdout } = cli(root, ['check', '--diff']);
  expect(LEAK.test(stdout)).toBe(hasCredential);
  execFileSync('git', ['apply'], { cwd: root, input: stdout });
  expect(readFileSync(join(root, 'web.yaml'), 'utf8')).toBe(text.replace('128mi', '128Mi'));
});

test('the cache does not hold the password of an Application that a chart renders', () => {
  const child = application("repoURL: 'https://ci:SESAME@example.com/a.git', path: a");
  const [root, cache] = [folderWith(chartIn('apps', '', child)), folderWith()];
  expect(cli(root, ['check'], { env: { KUBE_HEADROOM_CACHE: cache } }).stdout).toContain('example.com/a.git');
  expect(JSON.stringify(readFolder(cache))).not.toMatch(LEAK);
});

test('the cache does not hold what a git-ignored file puts into the values of a rendered Application', () => {
  const child = application(
    "repoURL: 'https://example.com/a.git', path: a, helm: { values: 'hook: {{ .Values.hook }}' }",
  );
  const root = folderWith({ ...chartIn('apps', 'hook: SESAME', child), '.gitignore': 'values.yaml' });
  const cache = folderWith();
  git(root, 'init', '--quiet');
  expect(cli(root, ['check'], { env: { KUBE_HEADROOM_CACHE: cache } }).stdout).toContain('Not counted');
  expect(JSON.stringify(readFolder(cache))).not.toMatch(LEAK);
});

test('a finding in a git-ignored file is printed without its line', () => {
  const root = folderWith({
    '.gitignore': 'private.yaml',
    'private.yaml': `apiVersion: v1
kind: Pod
metadata: { name: web }
spec: { containers: [{ name: web, args: [SESAME], resources: { limits: { memory: 1GB } } }] }
`,
  });
  const { stdout } = cli(root, ['check', 'private.yaml']);
  expect(stdout).toContain('private.yaml:4:');
  expect(stdout).not.toMatch(LEAK);
});
