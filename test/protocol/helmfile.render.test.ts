// What the editor shows in a Helmfile's templates and state values, and what a keystroke there costs.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { helmfileRepository, helmfileWith, release } from '../support/helmfile-environments';
import { folderWith, pathWith, runCheck, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('helmfile', "conda-forge's helmfile");
});

const TEMPLATE = 'web.yaml.gotmpl';
const FILES = helmfileRepository({
  [TEMPLATE]: `replicas: {{ .Values.pods }}
resources:
  requests:
    {{- if eq .Values.tier "prod" }}
    cpu: 2
    {{- else }}
    cpu: 500m
    {{- end }}
    memory: {{ .Values.memory }}
`,
  'env/common.yaml': 'pods: 1\nmemory: 512Mi\n',
  'env/prod.yaml': 'tier: prod\npods: 6\n',
});

/** Opens one file. A place is named by some text at it. */
async function openFile(name, { files = FILES, languageId = 'plaintext', env = {} } = {}) {
  const server = await startLanguageServer(folderWith(files), { env });
  const uri = server.uri(name);
  let text = files[name];
  await server.open(uri, text, languageId);
  const toPosition = (needle) => {
    const before = text.slice(0, text.indexOf(needle)).split('\n');
    return { line: before.length - 1, character: before.at(-1).length };
  };
  const ask = (method, params) => server.request(`textDocument/${method}`, { textDocument: { uri }, ...params });
  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  const listDiagnostics = () => server.diagnostics.get(uri) ?? [];
  return {
    replace: (from, to) => server.change(uri, (text = text.replace(from, to))),
    checkWorkspace: () => server.request('kubeHeadroom/checkWorkspace', {}),
    findings: () => listDiagnostics().map(({ code, range: { start } }) => `${start.line + 1} ${code}`),
    hints: async () =>
      (await ask('inlayHint', { range })).map(({ label, position }) => `${position.line + 1} ${label}`),
    hover: async (needle) =>
      (await ask('hover', { position: toPosition(needle) }))?.contents.value
        .replace(/\]\(.*?\)|:--|--:|[*[`|]/g, '')
        .replace(/\s+/g, ' '),
    definitions: async (needle) =>
      (await ask('definition', { position: toPosition(needle) })).map(
        (one) => `${one.uri.split('/').at(-1)}:${one.range.start.line + 1}`,
      ),
    fixes: async () => {
      const [diagnostic] = listDiagnostics();
      const actions = await ask('codeAction', { range: diagnostic.range, context: { diagnostics: [diagnostic] } });
      return actions.map(({ title }) => title);
    },
  };
}

test.each(['plaintext', 'gotmpl', 'helm', 'yaml'])(
  'a template in the language %s shows what its sizes come to',
  async (languageId) => {
    const file = await openFile(TEMPLATE, { languageId });
    await expect
      .poll(file.hints)
      .toEqual([expect.stringMatching(/^1 .*1–6 pods/), expect.stringMatching(/^2 .*Burstable/)]);
    expect(await file.hover('resources')).toMatch(/prod 2 .* 12 .* dev 500m/);
    expect(await file.hover('500m')).toContain('0.5 cores');
    expect(await file.definitions('replicas')).toEqual(['common.yaml:1', 'prod.yaml:2']);
    expect(file.findings()).toEqual([]);
  },
);

test('a state value shows the workloads that a template gives it to, and follows an unsaved edit', async () => {
  const file = await openFile('env/prod.yaml', { languageId: 'yaml' });
  await expect.poll(file.hints).toEqual(['2 prod: 6 pods: 12 CPU, 3Gi']);
  expect(await file.hover('pods')).toMatch(/Deployment web in prod.* 6 pods 12 /);
  await file.replace('pods: 6', 'pods: 3\nmemory: 2Gi');
  await expect.poll(file.findings).toEqual(['3 request-exceeds-limit']);
  await expect.poll(file.hints).toContain('2 prod: 3 pods: 6 CPU, 6Gi');
});

test("an unsaved edit of one branch is checked in that branch's environment, and a half-typed action changes nothing", async () => {
  const file = await openFile(TEMPLATE);
  await expect.poll(file.hints).toHaveLength(2);
  await file.replace('cpu: 2', 'cpu: 2\n    memory: 2Gi');
  await file.replace('    memory: {{ .Values.memory }}\n', '');
  await expect.poll(file.findings).toEqual(['6 request-exceeds-limit']);
  await expect.poll(file.fixes).toContainEqual(expect.stringMatching(/^Lower/));
  const hints = await file.hints();
  await file.replace('{{ .Values.pods }}', '{{ .Values.pods');
  await file.replace('{{ .Values.pods', '{{ .Values.pods }}');
  await expect.poll(file.hints).toEqual(hints);
});

test('a second check starts no render, and a keystroke renders only the releases that it changes', async () => {
  const log = join(folderWith(), 'log');
  const logged = (program) => `echo "${program} $1" >> '${log}'\nexec ${program} "$@"`;
  const env = {
    ...pathWith({ helm: logged('helm'), helmfile: logged('helmfile') }),
    KUBE_HEADROOM_CACHE: folderWith(),
  };
  const countRuns = () => {
    const lines = readFileSync(log, 'utf8')
      .split('\n')
      .filter((line) => !line.includes('version'));
    writeFileSync(log, '');
    return ['helmfile ', 'helm template'].map((start) => lines.filter((line) => line.startsWith(start)).length);
  };
  const releases = [release('web', `values: [${TEMPLATE}]`), release('api', 'values: [api.yaml.gotmpl]')];
  const files = {
    ...FILES,
    'helmfile.yaml.gotmpl': helmfileWith(...releases),
    'api.yaml.gotmpl': 'replicas: {{ add 1 1 }}\n',
  };
  const root = folderWith(files);
  runCheck(root, ['--require-complete'], { env });
  expect(countRuns()).toEqual([2, 4]);
  runCheck(root, ['--require-complete'], { env });
  expect(countRuns()).toEqual([0, 0]);

  const file = await openFile('env/prod.yaml', { files, languageId: 'yaml', env });
  await expect.poll(file.hints).toEqual(['2 prod: 6 pods: 12 CPU, 3Gi']);
  await file.checkWorkspace();
  countRuns();
  await file.replace('6', '7');
  await expect.poll(file.hints).toEqual(['2 prod: 7 pods: 14 CPU, 3.5Gi']);
  await file.checkWorkspace();
  // The second run of helm has the markers.
  expect(countRuns()).toEqual([1, 2]);
});
