import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { RICH_CLIENT } from '../support/lsp-client.mjs';
import { blockPod, documents, pod, range } from '../support/manifests';
import { folderWith, startLanguageServer } from '../support/on-disk';

const BAD = blockPod('resources:', '  limits:', '    cpu: 1', '    memory: 1GiB');
const VALUE = { start: { line: 10, character: 18 }, end: { line: 10, character: 22 } };
const applied = (text, edits) => TextDocument.applyEdits(TextDocument.create('', 'yaml', 0, text), edits);

async function opened(text, options?, files = {}) {
  const server = await startLanguageServer(folderWith(files), options);
  const uri = server.uri('web.yaml');
  const [diagnostics] = await Promise.all([server.nextDiagnostics(uri), server.open(uri, text)]);
  const actions = (only?) =>
    server.request('textDocument/codeAction', { textDocument: { uri }, range: VALUE, context: { diagnostics, only } });
  return { server, uri, diagnostics, actions };
}

test('a diagnostic, its fix and a Markdown hover', async () => {
  const { server, uri, diagnostics, actions } = await opened(BAD);
  expect(diagnostics).toMatchObject([{ range: VALUE, severity: 1, code: 'invalid-quantity', source: 'kube-headroom' }]);
  const [fix] = await actions();
  expect(fix).toMatchObject({
    title: 'Change to 1Gi',
    kind: 'quickfix',
    isPreferred: true,
    edit: { changes: { [uri]: [{ range: VALUE, newText: '1Gi' }] } },
  });
  expect((await server.ask('hover', uri, 9, 15)).contents).toMatchObject({
    kind: 'markdown',
    value: expect.stringContaining('**1** is 1 core'),
  });
});

test('cgroup values are behind a link, or always shown by a setting', async () => {
  const hoverWith = async (options) => {
    const { server, uri } = await opened(BAD, options);
    return async () => (await server.ask('hover', uri, 9, 15)).contents.value;
  };
  const linked = await (await hoverWith({ initializationOptions: { detailsCommand: 'show' } }))();
  expect(linked).toMatch(/ \[Details\]\(command:show\?[^()]+\)$/);
  expect(linked).not.toContain('cpu.max');
  const always = await hoverWith({ settings: { kubeHeadroom: { hover: { details: true } } } });
  await expect.poll(always).toContain('`cpu.max` is 100000 100000');
});

test('edits carry the version of their document, for a client that takes them so', async () => {
  const workspace = { ...RICH_CLIENT.workspace, workspaceEdit: { documentChanges: true } };
  const { server, uri, actions } = await opened(BAD, { capabilities: { ...RICH_CLIENT, workspace } });
  await server.change(uri, `${BAD}# More\n`);
  const textDocument = { uri, version: server.versions.get(uri) };
  expect((await actions())[0].edit).toEqual({
    documentChanges: [{ textDocument, edits: [{ range: VALUE, newText: '1Gi' }] }],
  });
  const { edit } = await server.request('codeAction/resolve', (await actions(['source.fixAll']))[0]);
  expect(edit.documentChanges).toMatchObject([{ textDocument }]);
});

test('source.fixAll is resolved on demand', async () => {
  const { server, uri, actions } = await opened(BAD);
  const [action, ...others] = await actions(['source.fixAll']);
  expect([action.edit, others]).toEqual([undefined, []]);
  const { edit } = await server.request('codeAction/resolve', action);
  expect(applied(BAD, edit.changes[uri])).toBe(BAD.replace('1GiB', '1Gi'));
});

test('a client with no capabilities gets plain text and whole edits, and no requests', async () => {
  const { server, uri, actions } = await opened(BAD, { capabilities: {} });
  expect((await server.ask('hover', uri, 9, 15)).contents).toMatchObject({
    kind: 'plaintext',
    value: expect.stringMatching(/^1 is 1 core/),
  });
  expect(applied(BAD, (await actions(['source.fixAll']))[0].edit.changes[uri])).toBe(BAD.replace('1GiB', '1Gi'));
  await server.change(uri, blockPod('res'));
  const { items } = await server.ask('completion', uri, 7, 9);
  expect(items[0].textEdit.newText).toMatch(/^resources:\n {8}requests:\n {10}cpu: 100m\n/);
  expect(
    server.received.map(([method]) => method).filter((method) => /^(workspace|client|window)\//.test(method)),
  ).toEqual([]);
});

test('a client that knows only commands gets the fix as one', async () => {
  const { server, actions } = await opened(BAD, { capabilities: { workspace: { applyEdit: true } } });
  const [command] = await actions();
  await server.request('workspace/executeCommand', command);
  expect(server.sent('workspace/applyEdit')).toMatchObject([{ edit: command.arguments[0] }]);
});

test('settings apply at once, pulled or pushed, and every default is declared', async () => {
  const { server } = await opened(pod('requests: { cpu: 1, memory: 1Gi }, limits: { memory: 1Gi }'));
  const severities = () => server.diagnostics.get(server.uri('web.yaml')).map(({ severity }) => severity);
  server.settings.kubeHeadroom = { rules: { 'missing-cpu-limit': 'warning' } };
  await server.notify('workspace/didChangeConfiguration', { settings: null });
  await expect.poll(severities).toEqual([2]);
  await server.notify('workspace/didChangeConfiguration', {
    settings: { kubeHeadroom: { rules: { 'missing-cpu-limit': 'nonsense' } } },
  });
  await expect.poll(severities).toEqual([]);
  const declared = JSON.parse(readFileSync('package.json', 'utf8')).contributes.configuration[1].properties;
  expect(declared['kubeHeadroom.rules.missing-cpu-limit'].default).toBe('off');
});

test('an injected default is a hint that leads to its line', async () => {
  const { server, uri } = await opened(blockPod(), {}, { 'range.yaml': range('defaultRequest: { cpu: 50m }') });
  const hints = await server.request('textDocument/inlayHint', {
    textDocument: { uri },
    range: { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } },
  });
  const [definition] = await server.ask('definition', uri, 6, 13);
  expect(definition).toMatchObject({ uri: server.uri('range.yaml'), range: { start: { line: 3 } } });
  expect(hints[1].label[1]).toEqual({ value: '50m CPU', location: definition });
});

test('positions are right after emoji and CJK text', async () => {
  const text = pod('limits: { cpu: 1, memory: 1GiB }', { app: '🚀部署' });
  const { diagnostics } = await opened(text);
  expect(diagnostics[0].range.start).toEqual({ line: 3, character: text.split('\n')[3].indexOf('1GiB') });
});

test('an untitled document, with no folder, sees its own policy', async () => {
  const server = await startLanguageServer(undefined);
  const uri = 'untitled:Untitled-1';
  const [[diagnostic]] = await Promise.all([
    server.nextDiagnostics(uri),
    server.open(uri, documents(range('max: { cpu: 1, memory: 1Gi }'), pod('limits: { cpu: 2 }'))),
  ]);
  expect(diagnostic).toMatchObject({ code: 'limit-range', severity: 1, relatedInformation: [{ location: { uri } }] });
});

test.each([
  [
    'helm',
    '{{- if .Values.on }}\napiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - resources: { limits: { memory: 512m } }\n{{- end }}',
  ],
  ['yaml.helm-values', 'resources: { limits: { memory: 512m } }'],
])('the language %s is served', async (languageId, text) => {
  const server = await startLanguageServer(folderWith());
  const uri = server.uri('prod.yaml');
  const [diagnostics] = await Promise.all([server.nextDiagnostics(uri), server.open(uri, text, languageId)]);
  expect(diagnostics.map(({ code }) => code)).toEqual(['suspicious-unit']);
});
