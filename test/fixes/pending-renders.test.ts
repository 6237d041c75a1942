// The editor renders the whole plan, starts with the open file, and holds back the fixes that need the rest.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EVERYWHERE } from '../support/fixture';
import { RICH_CLIENT } from '../support/lsp-client.mjs';
import { deployment, documents, pod, quota, RECREATE } from '../support/manifests';
import { folderWith, pathWith, startLanguageServer, writeFiles } from '../support/on-disk';
import { afterEachCall, holdTimers, withClockStep } from '../support/preload';

const OVERRUN = documents(deployment(8, 'limits: { cpu: 1, memory: 1Gi }', RECREATE), quota('cpu: 4'));
const TYPO = pod('limits: { cpu: 1, memory: 512m }');

/** Helm renders an unrelated chart, and ends only when it is released. By default, the server finds it slow at once. */
async function openBesideSlowChart(text, nodeFlags = withClockStep(3000)) {
  const [root, signals] = [folderWith({ 'app/web.yaml': text, 'other/Chart.yaml': 'name: other\n' }), folderWith()];
  const helm = `touch '${signals}/started'\nuntil [ -f '${signals}/released' ]; do sleep 0.02; done`;
  const codeAction = { ...RICH_CLIENT.textDocument.codeAction, disabledSupport: true };
  const server = await startLanguageServer(root, {
    nodeFlags,
    env: pathWith({ helm }),
    capabilities: { ...RICH_CLIENT, textDocument: { ...RICH_CLIENT.textDocument, codeAction } },
    settings: { kubeHeadroom: { timeoutSeconds: 600 } },
  });
  const uri = server.uri('app/web.yaml');
  await server.open(uri, text);
  await expect.poll(() => existsSync(join(signals, 'started')) && server.diagnostics.get(uri)?.length).toBeTruthy();
  const listActions = async () => {
    const diagnostics = server.diagnostics.get(uri);
    const params = { textDocument: { uri }, range: diagnostics[0].range, context: { diagnostics } };
    const actions = await server.request('textDocument/codeAction', params);
    return actions
      .filter(({ title }) => !title.startsWith('Ignore'))
      .map(({ title, disabled }) => (disabled ? 'disabled' : title));
  };
  return { server, uri, listActions, release: () => writeFiles(signals, { released: '' }) };
}

test('a fix for a quota is withheld until every render is done', async () => {
  const { listActions, release } = await openBesideSlowChart(OVERRUN);
  expect(await listActions()).toEqual(['disabled']);
  release();
  await expect.poll(listActions).toContainEqual(expect.stringMatching(/replicas/));
  await expect.poll(listActions).not.toContain('disabled');
});

test('the lightbulb waits for a plan that ends soon', async () => {
  const neverSlow = [...withClockStep(0), ...holdTimers(3000).nodeFlags];
  const { server, uri, listActions, release } = await openBesideSlowChart(OVERRUN, neverSlow);
  const answer = listActions();
  await server.ask('hover', uri, 3, 0);
  release();
  expect(await answer).toContainEqual(expect.stringMatching(/replicas/));
});

test('a size is called not counted only after every render', async () => {
  const { server, uri, release } = await openBesideSlowChart(documents(TYPO, 'limits: { cpu: 1 }\n'));
  const labels = async () =>
    (await server.request('textDocument/inlayHint', { textDocument: { uri }, range: EVERYWHERE })).map(
      ({ label }) => label,
    );
  expect(await labels()).not.toContain('(not counted)');
  release();
  await expect.poll(labels).toContain('(not counted)');
});

test('a typo can be fixed meanwhile', async () => {
  const { listActions } = await openBesideSlowChart(TYPO);
  expect(await listActions()).toContain('Change to 512Mi');
});

test('a command answers only after every render', async () => {
  const { server, uri, release } = await openBesideSlowChart(OVERRUN);
  const position = { line: 3, character: 0 };
  const command = server.request('kubeHeadroom/command', { name: 'rightSizeFile', uri, position });
  const hovers = async () => {
    for (let round = 0; round < 20; round++) await server.ask('hover', uri, 3, 0);
    return 'still waiting';
  };
  expect(await Promise.race([command, hovers()])).toBe('still waiting');
  release();
  expect(await command).toHaveProperty('choices');
});

test('the chart of the open file is rendered first, and then all others', async () => {
  const names = ['a', 'b', 'c', 'z'];
  const root = folderWith(Object.fromEntries(names.map((name) => [`${name}/Chart.yaml`, `name: ${name}\n`])));
  const log = join(folderWith({ log: '' }), 'log');
  // Programs that start side by side may write in any order, so the server itself logs each start.
  const logStart = `if (args[1][0] === 'template') fs.appendFileSync('${log}', require('node:path').basename(args[1][1]))`;
  const nodeFlags = afterEachCall('child_process', 'spawn', logStart);
  const server = await startLanguageServer(root, { env: pathWith({ helm: '' }), nodeFlags });
  await server.open(server.uri('z/Chart.yaml'), 'name: z\n');
  const runs = () => readFileSync(log, 'utf8').match(/\w/g) ?? [];
  await expect.poll(() => runs().toSorted()).toEqual(names);
  expect(runs()[0]).toBe('z');
});
