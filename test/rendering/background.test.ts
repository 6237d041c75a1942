import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { CancellationTokenSource } from 'vscode-languageserver/node';
import { uriOf } from '../support/lsp-client.mjs';
import { deployment } from '../support/manifests';
import { cli, folderWith, isAlive, pathWith, runCheck, startLanguageServer, writeFiles } from '../support/on-disk';
import { holdTimers } from '../support/preload';
import { measuredWorkspace } from '../support/usage';

const VALUES = 'resources: { limits: { memory: 512m } }\n';
const CHARTS = { 'a/Chart.yaml': 'name: a\n', 'a/values.yaml': VALUES, 'b/Chart.yaml': 'name: b\n' };
const HANGS = 'sleep 600 &\necho "$!" >> "$LOG"\nwait';

async function withHelm(helm, options = {}) {
  const root = folderWith(CHARTS);
  const LOG = join(folderWith(), 'log');
  const server = await startLanguageServer(root, { env: { ...pathWith(helm ? { helm } : {}), LOG }, ...options });
  await server.open(server.uri('a/values.yaml'), VALUES);
  const log = () => (existsSync(LOG) ? readFileSync(LOG, 'utf8').trim().split('\n') : []);
  return { root, server, log, uri: server.uri('a/values.yaml') };
}

test('renders the target of an open file on open, and once after a burst of keys', async () => {
  const { nodeFlags, release: endPauseInTyping } = holdTimers(150);
  const helm = '[ "$1" = template ] && cat "$2/values.yaml" >> "$LOG"\nexit 1';
  const { root, server, log, uri } = await withHelm(helm, { nodeFlags });
  await expect.poll(log).toEqual([VALUES.trim()]);
  for (const text of ['a: 1\n', 'a: 12\n', 'a: 123\n']) {
    await server.change(uri, text);
    await server.ask('hover', uri, 0, 0);
  }
  endPauseInTyping();
  await expect.poll(log).toEqual([VALUES.trim(), 'a: 123']);
  expect(readFileSync(join(root, 'a/values.yaml'), 'utf8')).toBe(VALUES);
});

const save = (server, name) => server.notify('textDocument/didSave', { textDocument: { uri: server.uri(name) } });

test('a chart that hangs holds up no other, and is not run again until its own files change', async () => {
  const helm = `sed 's/name: //' "$2/Chart.yaml" >> "$LOG"\nif [ "$(basename "$2")" = b ]; then sleep 600; else exit 1; fi`;
  const settings = { kubeHeadroom: { diagnostics: { scope: 'workspace' }, timeoutSeconds: 600 } };
  const { root, server, log } = await withHelm(helm, { settings });
  const runs = () => log().sort().join('');
  await expect.poll(() => server.rules('a/Chart.yaml')).toEqual(['not-rendered']);
  await expect.poll(runs).toBe('ab');
  await server.change(server.uri('a/values.yaml'), 'resources: {}\n');
  await expect.poll(runs).toBe('aab');
  writeFiles(root, { 'b/values.yaml': VALUES });
  await server.changedOnDisk(1, 'b/values.yaml');
  await expect.poll(runs).toBe('aabb');
});

test('a run that timed out is not repeated by a save that changes nothing in it', async () => {
  const { nodeFlags, release: reachTimeLimit } = holdTimers(600_000);
  const settings = { kubeHeadroom: { timeoutSeconds: 600 } };
  const helm = '[ "$1" = template ] || exit\nbasename "$2" >> "$LOG"\n[ "${2##*/}" = b ] || sleep 600';
  const { root, server, log } = await withHelm(helm, { settings, nodeFlags });
  await expect.poll(log).toContain('a');
  reachTimeLimit();
  await expect.poll(() => server.rules('a/Chart.yaml')).toEqual(['not-rendered']);
  await save(server, 'a/values.yaml');
  writeFiles(root, { 'b/values.yaml': VALUES });
  await server.open(server.uri('b/values.yaml'), VALUES);
  // How often b runs is beside the point: a further run traces its values.
  await expect.poll(log).toContain('b');
  expect(log().filter((chart) => chart !== 'b')).toEqual(['a']);
  expect(server.rules('a/Chart.yaml')).toEqual(['not-rendered']);
});

test("the open file's chart is among the first to run, however many wait", async () => {
  const charts = Array.from({ length: 30 }, (_, index) => [`${index}/Chart.yaml`, `name: c${index}\n`]);
  const root = folderWith({ ...Object.fromEntries(charts), 'z/Chart.yaml': 'name: z\n', 'z/values.yaml': VALUES });
  const server = await startLanguageServer(root, {
    env: pathWith({ helm: '[ "${2##*/}" != z ] && sleep 600' }),
    settings: { kubeHeadroom: { diagnostics: { scope: 'workspace' }, timeoutSeconds: 600 } },
  });
  await server.open(server.uri('z/values.yaml'), VALUES);
  await expect.poll(() => server.rules('z/Chart.yaml')).toEqual(['not-rendered']);
});

test.each([
  ['an untrusted workspace', { initializationOptions: { trusted: false } }],
  ['rendering turned off', { settings: { kubeHeadroom: { render: { enabled: false } } } }],
])('runs nothing with %s', async (_, options) => {
  const { server, log } = await withHelm('echo ran >> "$LOG"', options);
  await expect.poll(() => server.rules('a/values.yaml')).toEqual(['suspicious-unit']);
  await server.request('kubeHeadroom/checkWorkspace', {});
  expect(log()).toEqual([]);
});

test('Check Whole Workspace says that nothing was rendered in an untrusted workspace', async () => {
  const { server } = await withHelm('exit 1', { initializationOptions: { trusted: false } });
  expect((await server.request('kubeHeadroom/checkWorkspace', {})).notCounted).toMatch(
    /^Not counted: 2 charts were skipped because the workspace is not trusted/,
  );
  await expect.poll(() => server.rules('b/Chart.yaml')).toEqual(['not-rendered']);
});

test.each([
  ['kubeHeadroom/checkWorkspace', {}, ({ notCounted }) => notCounted ?? 'all counted', 'all counted'],
  ['kubeHeadroom/suggestQuota', {}, ({ text }) => text, 'requests.cpu'],
  [
    'kubeHeadroom/command',
    { name: 'rightSizeEnvironment', position: { line: 0, character: 0 } },
    ({ message }) => message,
    'Deployment web',
  ],
])('%s waits for the renders, though it comes before the settings', async (method, params, textOf, text) => {
  const { 'app.yaml': output, ...measured } = measuredWorkspace(
    deployment(1, 'requests: { cpu: 2 }'),
    'cpu: { p95: 200m }',
  );
  const root = folderWith({ ...measured, 'a/Chart.yaml': 'name: a\n' });
  const helm = `cat '${folderWith({ output: `# Source: a/templates/web.yaml\n${output}` })}/output'`;
  let sendSettings;
  const settings = { kubeHeadroom: new Promise((resolve) => (sendSettings = resolve)) };
  const server = await startLanguageServer(root, { env: pathWith({ helm }), settings });
  const answer = server.request(method, params);
  // The first diagnostics show that the server has done all that it does without the settings.
  await Promise.all([server.nextDiagnostics('untitled:new'), server.open('untitled:new', deployment(1, ''))]);
  await server.close('untitled:new');
  sendSettings({});
  expect(textOf(await answer)).toContain(text);
});

test('--no-render runs nothing either', () => {
  const root = folderWith(CHARTS);
  const env = pathWith({ helm: `touch '${root}/ran'` });
  cli(root, ['check', '--no-render'], { env });
  expect(existsSync(join(root, 'ran'))).toBe(false);
  cli(root, ['check'], { env });
  expect(existsSync(join(root, 'ran'))).toBe(true);
});

test('a missing program gives one notice, and the fragment checks go on', async () => {
  const { server } = await withHelm(undefined);
  await expect.poll(() => server.rules('a/Chart.yaml')).toEqual(['not-rendered']);
  expect(server.rules('a/values.yaml')).toEqual(['suspicious-unit']);
  expect(server.sent('window/showMessage')).toEqual([]);
});

test.each([
  ['its file is closed', ({ server, uri }) => server.close(uri)],
  ['the server is shut down', ({ server }) => server.stop()],
  ['the server is terminated', ({ server }) => (server.child.kill(), server.exited)],
  ['the editor goes away', ({ server }) => (server.child.stdin.end(), server.exited)],
])('a running render is stopped when %s', async (_, act) => {
  const running = await withHelm(HANGS);
  await expect.poll(() => running.log().map(isAlive)).toEqual([true]);
  await act(running);
  await expect.poll(() => running.log().map(isAlive)).toEqual([false]);
});

/** As a version manager's shim does, it looks upward for a pin. It fails with what it found, so that a notice tells. */
const SHIM = `folder=$PWD
while [ ! -f "$folder/.tool-versions" ] && [ "$folder" != / ]; do folder=$(dirname "$folder"); done
echo "$(cat "$folder/.tool-versions") with $(cat "$KUBECONFIG")" >&2
exit 1`;
const MONOREPO = {
  kubeconfig: 'our cluster',
  '.tool-versions': 'version 1',
  'web/kustomization.yaml': 'resources: []\n',
  'team/.tool-versions': 'version 2',
  'team/chart/Chart.yaml': 'name: chart\n',
};

test.each(['kustomize', 'kubectl'])('helm and %s find their pins, and a relative KUBECONFIG', (program) => {
  const env = { ...pathWith({ helm: SHIM, [program]: SHIM }), KUBECONFIG: './kubeconfig' };
  const { status, diagnostics } = runCheck(folderWith(MONOREPO), [], { env });
  expect(status).toBe(0);
  expect(diagnostics.map(({ message }) => message.split('checked individually: ')[1])).toEqual([
    'helm failed: version 2 with our cluster.',
    'kustomize failed: version 1 with our cluster.',
  ]);
});

test('in the editor, a relative KUBECONFIG starts at the workspace folder', async () => {
  const root = folderWith(MONOREPO);
  const env = { ...pathWith({ helm: SHIM, kubectl: SHIM }), KUBECONFIG: 'kubeconfig' };
  const server = await startLanguageServer(root, { env });
  const uri = server.uri('team/chart/Chart.yaml');
  await server.open(uri, MONOREPO['team/chart/Chart.yaml']);
  await expect.poll(() => server.diagnostics.get(uri)?.[0]?.message).toContain('version 2 with our cluster');
  for (const params of [{}, { folder: uriOf(root) }])
    await expect(server.request('kubeHeadroom/contexts', params)).rejects.toThrow('version 1 with our cluster');
});

test("a shim's cause is not crowded out by its advice", () => {
  const helm = `echo 'No version is set for helm. Try one of:' >&2\nseq 1000 1200 >&2\nexit 126`;
  const { status, stdout } = cli(folderWith({ 'Chart.yaml': 'name: a\n' }), ['check'], { env: pathWith({ helm }) });
  expect([status, stdout]).toEqual([0, expect.stringContaining('helm failed: No version is set for helm.')]);
});

test('no program is taken from the workspace, by us or by a wrapper script', () => {
  const root = folderWith({ 'Chart.yaml': 'name: a\n', 'kustomization.yaml': 'resources: []\n' });
  const planted = `#!/bin/sh\n: > '${root}/ran'\n`;
  writeFiles(root, { kustomize: planted, 'bin/kubectl': planted, helper: planted }, 0o755);
  const installed = writeFiles(folderWith(), { helm: '#!/bin/sh\nhelper\n' }, 0o755);
  const { stdout } = cli(root, ['check'], { env: { PATH: `.::bin:${installed}:` } });
  expect(stdout).toMatch(/helm failed: .*helper.*not found[^]*neither kustomize nor kubectl was found/);
  expect(existsSync(join(root, 'ran'))).toBe(false);
});

test("an import passes on a login's prompt while kubectl waits, and starts one login", async () => {
  const root = folderWith({ '.kube-headroom/staging.yaml': '# kube-headroom-snapshot: 1\n# namespace: a, b\n' });
  const kubectl = `[ -f logged-in ] || printf 'Enter the code %s' $$ >&2
until [ -f logged-in ]; do sleep 0.02; done
echo '{ "items": [] }'`;
  const server = await startLanguageServer(root, { env: pathWith({ kubectl }) });
  const importing = server.request('kubeHeadroom/import', { folder: uriOf(root), context: 'staging', namespace: 'c' });
  await once(server, 'kubeHeadroom/importPrompt');
  writeFiles(root, { 'logged-in': '' });
  await importing;
  expect(server.sent('kubeHeadroom/importPrompt')).toEqual([{ text: expect.stringMatching(/^Enter the code \d+$/) }]);
});

test('an import can be cancelled, and is refused in an untrusted workspace', async () => {
  const root = folderWith();
  const env = {
    ...pathWith({ kubectl: `exec node '${resolve('test/support/fake-kubectl.cjs')}' "$@"` }),
    FAKE_KUBECTL: 'hangs',
  };
  const params = { folder: uriOf(root), context: 'staging' };
  const cancellation = new CancellationTokenSource();
  const trusted = await startLanguageServer(root, { env });
  const importing = trusted.request('kubeHeadroom/import', params, cancellation.token);
  expect(await trusted.request('kubeHeadroom/contexts', {})).toEqual({ contexts: ['staging'], current: 'staging' });
  cancellation.cancel();
  await expect(importing).rejects.toThrow('cancelled');
  const untrusted = await startLanguageServer(root, { env, initializationOptions: { trusted: false } });
  await expect(untrusted.request('kubeHeadroom/import', params)).rejects.toThrow('untrusted workspace');
  expect(existsSync(join(root, '.kube-headroom'))).toBe(false);
});
