import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CancellationTokenSource } from 'vscode-languageserver/node';
import { uriOf } from '../support/lsp-client.mjs';
import { documents, pod, range } from '../support/manifests';
import { folderWith, startLanguageServer, writeFiles } from '../support/on-disk';
import { withClockStep } from '../support/preload';

const [CREATED, CHANGED, DELETED] = [1, 2, 3];
const WEB = pod('limits: { cpu: 2 }', { name: 'web@shop' });
const atMost = (cpu) => range(`max: { cpu: ${cpu} }`, { name: 'bounds@shop' });
const REFUSED = ['limit-range'];

async function governed(files, options?) {
  const root = folderWith({ 'web.yaml': WEB, ...files });
  const server = await startLanguageServer(root, options);
  await server.open(server.uri('web.yaml'), WEB);
  const expectRules = (rules, name = 'web.yaml') =>
    expect.poll(() => server.rules(name)?.filter((rule) => rule !== 'assumption')).toEqual(rules);
  return { root, server, expectRules };
}

test('follows a policy file as it is created, edited, renamed and deleted', async () => {
  const { root, server, expectRules } = await governed({});
  await expectRules([]);
  writeFiles(root, { 'range.yaml': atMost(1) });
  await server.changedOnDisk(CREATED, 'range.yaml');
  await expectRules(REFUSED);
  await server.open(server.uri('range.yaml'), atMost(4));
  await expectRules([]);
  await server.close(server.uri('range.yaml'));
  await expectRules(REFUSED);
  renameSync(join(root, 'range.yaml'), join(root, 'range.txt'));
  await Promise.all([server.changedOnDisk(DELETED, 'range.yaml'), server.changedOnDisk(CREATED, 'range.txt')]);
  await expectRules([]);
});

test('follows a folder that is moved in, replaced or removed, with one event for the whole', async () => {
  const { root, server, expectRules } = await governed({});
  await expectRules([]);
  writeFiles(root, { 'policy/range.yaml': atMost(1) });
  await server.changedOnDisk(CREATED, 'policy');
  await expectRules(REFUSED);
  rmSync(join(root, 'policy'), { recursive: true });
  mkdirSync(join(root, 'policy'));
  await Promise.all([server.changedOnDisk(DELETED, 'policy'), server.changedOnDisk(CREATED, 'policy')]);
  await expectRules([]);
});

test('honours .gitignore, and changes to it', async () => {
  const { root, server, expectRules } = await governed({ '.gitignore': 'out\n', 'out/range.yaml': atMost(1) });
  await expectRules([]);
  writeFiles(root, { '.gitignore': '' });
  await server.changedOnDisk(CHANGED, '.gitignore');
  await expectRules(REFUSED);
});

test('without a watcher, a save brings in what else has changed', async () => {
  const { root, server, expectRules } = await governed({}, { capabilities: {} });
  await expectRules([]);
  writeFiles(root, { 'range.yaml': atMost(1) });
  await server.notify('textDocument/didSave', { textDocument: { uri: server.uri('web.yaml') } });
  await expectRules(REFUSED);
});

test('follows workspace folders, which do not govern each other', async () => {
  const { root, server, expectRules } = await governed({ 'range.yaml': atMost(1) });
  const change = (event) =>
    server.notify('workspace/didChangeWorkspaceFolders', { event: { added: [], removed: [], ...event } });
  await expectRules(REFUSED);
  await change({
    removed: [{ uri: uriOf(root), name: '' }],
    added: [{ uri: uriOf(folderWith({ 'range.yaml': atMost(1) })), name: '' }],
  });
  await expectRules([]);
  await change({ added: [{ uri: uriOf(root), name: '' }] });
  await expectRules(REFUSED);
});

test('only open files get diagnostics, until the setting extends them; a deleted file loses its own', async () => {
  const { root, server, expectRules } = await governed({ 'closed.yaml': pod('limits: { cpu: 1x }') });
  await expectRules([]);
  expect(server.rules('closed.yaml')).toBeUndefined();
  await server.notify('workspace/didChangeConfiguration', {
    settings: { kubeHeadroom: { diagnostics: { scope: 'workspace' } } },
  });
  await expectRules(['invalid-quantity'], 'closed.yaml');
  rmSync(join(root, 'closed.yaml'));
  await server.changedOnDisk(DELETED, 'closed.yaml');
  await expectRules([], 'closed.yaml');
});

test('a file has one name, however its URI is spelt', async () => {
  const root = folderWith({ 'a b#%é(1)/web.yaml': WEB, 'a b#%é(1)/range.yaml': atMost(1) });
  const server = await startLanguageServer(root);
  await server.open(server.uri('a b#%é(1)/web.yaml'), WEB);
  await expect.poll(() => server.rules('a b#%é(1)/web.yaml')).toEqual(REFUSED);
  await server.open(`${uriOf(root)}/a%20b%23%25%c3%a9%281%29/%72ange.yaml`, atMost(4));
  await expect.poll(() => server.rules('a b#%é(1)/web.yaml')).toEqual([]);
});

test('answers for a closed document and a position past the end', async () => {
  const { server, expectRules } = await governed({});
  const [open, closed] = [server.uri('web.yaml'), server.uri('never.yaml')];
  const far = { start: { line: 9999, character: 9999 }, end: { line: 99999, character: 0 } };
  for (const uri of [open, closed]) {
    expect(await server.ask('hover', uri, 9999, 9999)).toBe(null);
    expect(await server.ask('definition', uri, 9999, 9999)).toEqual([]);
    expect((await server.ask('completion', uri, 9999, 9999)).items).toEqual([]);
    expect(await server.request('textDocument/inlayHint', { textDocument: { uri }, range: far })).toEqual([]);
  }
  await expectRules([]);
  expect(server.sent('window/logMessage')).toEqual([]);
});

test('a cancelled request gets none of the actions that the same request gets otherwise', async () => {
  // With this clock, the server looks for new messages after each document that it reads.
  const { server, expectRules } = await governed({ 'range.yaml': atMost(1) }, { nodeFlags: withClockStep(10) });
  await expectRules(REFUSED);
  const uri = server.uri('web.yaml');
  const params = {
    textDocument: { uri },
    range: { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } },
    context: { diagnostics: [] },
  };
  // Reading this much keeps the request waiting until its cancellation has come.
  const filler = Array.from({ length: 300 }, (_, index) => pod('', { name: `pod-${index}` }));
  server.child.kill('SIGSTOP');
  await server.open(server.uri('more.yaml'), documents(...filler));
  const cancellation = new CancellationTokenSource();
  const cancelled = server.request('textDocument/codeAction', params, cancellation.token);
  cancellation.cancel();
  // Messages are written in order, so the server wakes up with all of them in its input.
  await server.notify('$/setTrace', { value: 'off' });
  server.child.kill('SIGCONT');
  expect(await cancelled).toEqual([]);
  expect(await server.request('textDocument/codeAction', params)).toContainEqual(
    expect.objectContaining({ kind: 'quickfix' }),
  );
});

test('never publishes a result that is older than its version', async () => {
  const { server } = await governed({});
  const uri = server.uri('web.yaml');
  for (let version = 2; version <= 200; version++) {
    await server.change(uri, pod(`limits: { memory: 1Gi, cpu: ${version}x }`));
    if (version % 7 === 0) await server.nextDiagnostics(uri);
  }
  await expect.poll(() => server.diagnostics.get(uri)[0]?.message).toContain('200x');
  const published = server.sent('textDocument/publishDiagnostics').filter(({ version }) => version > 1);
  expect(published.map(({ diagnostics }) => Number(/\d+(?=x)/.exec(diagnostics[0].message)))).toEqual(
    published.map(({ version }) => version).sort((a, b) => a - b),
  );
});
