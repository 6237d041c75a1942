// Every size is counted, unused or not counted. The editor marks the last two, and the report counts the same states.
import { beforeAll, expect, test } from 'vitest';
import { chartFile, chartWith, fluxSource, helmRelease, inFolder } from '../support/deployers';
import { deployment, documents, object } from '../support/manifests';
import { cli, folderWith, pathWith, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
});

const WEB = inFolder('web', { 'Chart.yaml': chartFile('web'), ...chartWith(1) });
const EVERYWHERE = { start: { line: 0, character: 0 }, end: { line: 999, character: 0 } };

/** Returns "LINE STATE" for each marked line of a file, and the tooltips of those hints. */
async function listMarks(server, name, text) {
  const uri = server.uri(name);
  if (text !== undefined) await server.open(uri, text);
  const hints = await server.request('textDocument/inlayHint', { textDocument: { uri }, range: EVERYWHERE });
  const marks = hints.filter(({ label }) => /^\(.*\)$|^overridden/.test(label));
  return {
    lines: marks.map(({ position, label }) => `${position.line + 1} ${label}`),
    tooltips: marks.map(({ tooltip }) => tooltip?.value ?? tooltip).join('\n'),
  };
}

async function expectMarks(files, name, lines, tooltip, options?) {
  const server = await startLanguageServer(folderWith(files), options);
  await server.open(server.uri(name), files[name]);
  await expect.poll(async () => (await listMarks(server, name)).lines, { timeout: 30_000 }).toEqual(lines);
  expect((await listMarks(server, name)).tooltips).toMatch(tooltip);
}

const countSizes = (files, ...flags) =>
  JSON.parse(cli(folderWith(files), ['report', '--format', 'json', ...flags]).stdout).sizes;

test('a size of a part that is switched off is unused, although another part has the same value', async () => {
  const worker = WEB['web/templates/web.yaml']
    .replace('.Release.Name', '"worker"')
    .replaceAll('.Values', '.Values.worker');
  const files = {
    ...WEB,
    'web/values.yaml': 'replicas: 1\nresources: {}\nhasWorker: false\nworker: {}\nconfig: {}\n',
    'web/templates/worker.yaml': `{{- if .Values.hasWorker }}\n${worker}{{- end }}\n`,
    'envs/prod.yaml': 'replicas: 3\nworker:\n  replicas: 3\nconfig:\n  replicas: 3\n',
  };
  await expectMarks(files, 'envs/prod.yaml', ['3 (unused)'], /is disabled/);
  await expectMarks(files, 'web/values.yaml', ['1 overridden · prod: 3 pods'], /Another file overrides/);
  expect(countSizes(files)).toEqual({ counted: 1, unused: 2, notCounted: 0 });
  expect(cli(folderWith(files), ['report']).stdout).toContain('counts): 1 counted, 2 unused, 0 not counted.\n\n');
});

test('a size that a template converts, or that a helper writes, is counted', () => {
  const template = WEB['web/templates/web.yaml']
    .replace('.Values.replicas', 'mul .Values.replicas 2')
    .replace(/\{\{- toYaml.*/, '{{ include "sizes" . }}');
  const files = {
    ...WEB,
    'web/values.yaml': 'replicas: 2\n',
    'web/templates/web.yaml': template,
    'web/templates/_sizes.tpl': '{{- define "sizes" -}}\n{ limits: { memory: 1Gi } }\n{{- end }}\n',
  };
  expect(countSizes(files)).toEqual({ counted: 2, unused: 0, notCounted: 0 });
  expect(cli(folderWith(files), ['report']).stdout).not.toContain('Sizes:');
});

test('the sizes that an app of apps passes on have the state that each child gives them', async () => {
  const application = `{{- range .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: {{ .name }} }
spec:
  destination: { name: prod, namespace: shop }
  source:
    {{- toYaml .source | nindent 4 }}
    helm:
      values: |
        {{- toYaml .values | nindent 8 }}
{{- end }}
`;
  const local = 'source: { repoURL: "https://git.example.com/shop.git", path: web }';
  const remote = 'source: { repoURL: "https://charts.example.com", chart: cache, targetRevision: 1.0.0 }';
  const app = (name, source, key) =>
    `  - name: ${name}\n    ${source}\n    values:\n      ${key}:\n        limits:\n          cpu: 4\n`;
  const files = {
    ...WEB,
    'root/Chart.yaml': chartFile('root'),
    'root/templates/apps.yaml': application,
    'root/values.yaml': `apps:\n${app('cart', local, 'resources')}${app('backup', local, 'appResources')}${app('cache', remote, 'resources')}`,
  };
  await expectMarks(
    files,
    'root/values.yaml',
    ['13 (unused)', '19 (not counted)'],
    /not been fetched. Run Fetch Remote/,
  );
  expect(countSizes(files)).toEqual({ counted: 5, unused: 1, notCounted: 1 });
});

test('a size in a base is overridden only if every overlay overrides it', async () => {
  const overlay = 'resources: [../base]\nreplicas: [{ name: web, count: 5 }]\n';
  const files = {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': deployment(2, 'limits: { memory: 1Gi }'),
    'prod/kustomization.yaml': overlay,
  };
  expect(countSizes(files)).toEqual({ counted: 2, unused: 1, notCounted: 0 });
  const line = files['base/web.yaml'].split('\n').findIndex((text) => text.includes('replicas')) + 1;
  await expectMarks(files, 'base/web.yaml', [`${line} (overridden)`], /Another file overrides/);
  expect(countSizes({ ...files, 'dev/kustomization.yaml': 'resources: [../base]\n' })).toEqual({
    counted: 3,
    unused: 0,
    notCounted: 0,
  });
});

const PROD = { ...WEB, 'prod.yaml': 'replicas: 3\n' };
const PLUGIN =
  'spec:\n  destination: { name: prod }\n  source:\n    repoURL: https://git.example.com/other.git\n    plugin: { name: made-up, parameters: [{ name: sizes, map: { replicaCount: "3" } }] }';

test.each([
  ['a failed render', { ...PROD, 'web/templates/stop.yaml': '{{ fail "no host" }}' }, ['1'], /no host.*Fix that error/],
  [
    'an unknown kind',
    {
      ...PROD,
      'web/templates/web.yaml': object('example.com/v1', 'Cache', 'web', 'spec:\n  replicas: {{ .Values.replicas }}'),
    },
    ['1'],
    /under kinds/,
  ],
  [
    'a deployer that is not followed',
    { 'prod.yaml': object('argoproj.io/v1alpha1', 'Application', 'web', PLUGIN) },
    ['8'],
    /to count it/,
  ],
  [
    'a chart that is not fetched',
    {
      'prod.yaml': documents(
        helmRelease('chart: cache', { more: 'values: { replicas: 3 }' }),
        fluxSource('HelmRepository', 'url: "https://charts.example.com"'),
      ),
    },
    ['6'],
    /Run Fetch Remote/,
  ],
  [
    'two charts that fit',
    { ...PROD, ...inFolder('api', { 'Chart.yaml': chartFile('api'), ...chartWith(1) }) },
    ['1'],
    /charts in api and web. Describe/,
  ],
])('a size is not counted after %s', async (_, files, lines, tooltip) => {
  await expectMarks(
    files,
    'prod.yaml',
    lines.map((line) => `${line} (not counted)`),
    tooltip,
  );
});

test('a size is not counted without its program', async () => {
  await expectMarks(PROD, 'prod.yaml', ['1 (not counted)'], /helm.*Install the program/, { env: { PATH: pathWith() } });
  expect(countSizes(PROD, '--no-render')).toEqual({ counted: 0, unused: 0, notCounted: 5 });
});
