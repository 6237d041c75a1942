import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Fixture } from '../support/fixture';
import { documents, range } from '../support/manifests';
import { cli, folderWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => requireProgram('helm', "conda-forge's kubernetes-helm"));

const FROM_VALUES = ['resources:', '  {{- toYaml .Values.resources | nindent 8 }}'];
const FILLED = 'resources:\n  requests:\n    cpu: 100m\n    memory: 128Mi\n  limits:\n    memory: 256Mi\n';
const limited = (cpu, memory = '1Gi') => `resources:\n  limits:\n    cpu: ${cpu}\n    memory: ${memory}\n`;

function template(lines = FROM_VALUES, suffix = 'web') {
  const head = `apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}-${suffix}\n  namespace: {{ .Release.Namespace }}\n`;
  return `${head}spec:\n  containers:\n    - name: app\n${lines.map((line) => `      ${line}\n`).join('')}`;
}

function chart(values, web = template(), more = {}) {
  return folderWith({
    'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'chart/values.yaml': values,
    'chart/templates/web.yaml': web,
    ...more,
  });
}

function fixed(root, name = 'chart/values.yaml') {
  cli(root, ['check', '--fix', '--unsafe', '--rule=missing-request', '--rule=missing-memory-limit']);
  return readFileSync(join(root, name), 'utf8');
}

test('a bad value is reported on its own line in values.yaml, and nothing is written', () => {
  const root = chart(limited(1, '1GB'));
  const before = readdirSync(root, { recursive: true });
  expect(runCheck(root).findings).toEqual(['chart/values.yaml:4 error invalid-quantity']);
  expect(runCheck(root, ['--no-render']).findings).toEqual(['chart/values.yaml:4 warning invalid-quantity']);
  expect(readdirSync(root, { recursive: true })).toEqual(before);
});

test('helm template can be piped in', () => {
  const root = chart(limited(1, '1GB'));
  expect(runCheck(root, ['-'], { input: execFileSync('helm', ['template', join(root, 'chart')]) }).findings).toEqual([
    expect.stringMatching(/^<stdin>:\d+ error invalid-quantity/),
  ]);
});

test('each set of values in the config is a target', () => {
  const root = chart(limited(1), template(), {
    '.kube-headroom.yaml':
      'targets:\n  - { name: dev, chart: chart }\n  - { name: prod, chart: chart, values: ["env/a,b.yaml"], namespace: shop, paths: [policy] }\n',
    'env/a,b.yaml': limited(4),
    'policy/range.yaml': range('max: { cpu: 2 }'),
  });
  expect(runCheck(root).diagnostics).toMatchObject([
    {
      file: 'env/a,b.yaml',
      line: 3,
      rule: 'limit-range',
      severity: 'error',
      message: expect.stringMatching(/\(in prod\)$/),
    },
  ]);
});

test('tests are left out, and the implicit namespace is none', () => {
  const hook = template([], 'test').replace('metadata:', 'metadata:\n  annotations: { helm.sh/hook: test }');
  const root = chart(limited(1), template(), { 'chart/templates/tests/probe.yaml': hook });
  expect(JSON.parse(cli(root, ['report', '--format', 'json']).stdout).workloads).toMatchObject([
    { target: 'chart', namespace: null, file: 'chart/templates/web.yaml' },
  ]);
});

test('a dependency is never fetched', () => {
  const Chart =
    'apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{ name: db, version: 1.0.0, repository: "https://example.invalid" }]\n';
  expect(runCheck(chart(limited(1), template(), { 'chart/Chart.yaml': Chart })).diagnostics).toMatchObject([
    {
      rule: 'not-rendered',
      message: expect.stringContaining('https://example.invalid/db at 1.0.0, which has not been fetched'),
    },
  ]);
});

test.each([
  ['toYaml', 'resources: {}\n', template(), FILLED],
  [
    'a guarded template',
    'resources: {}\n',
    `{{- if true }}\n${template(['{{- with .Values.resources }}', 'resources: {{ toYaml . | nindent 8 }}', '{{- end }}'])}{{- end }}\n`,
    FILLED,
  ],
  ['an absent key', 'image: x\n', template(), `image: x\n${FILLED}`],
  [
    'with',
    'web:\n  resources: {}\n',
    template(['{{- with .Values.web }}', 'resources: {{ toYaml .resources | nindent 8 }}', '{{- end }}']),
    `web:\n${FILLED.replace(/^(?=.)/gm, '  ')}`,
  ],
  [
    'values for the requests alone',
    'resources:\n  cpu: 1\n',
    template(['resources:', '  limits: {{ toYaml .Values.resources | nindent 10 }}']),
    'resources:\n  cpu: 1\n  memory: 256Mi\n',
  ],
])('values are filled in through %s', (_, values, web, expected) => {
  const root = chart(values, web);
  const result = fixed(root);
  expect(result).toBe(expected);
  expect(runCheck(root).diagnostics).toEqual([]);
});

test('of two objects in one template, the right one is fixed', () => {
  const complete = template(['resources: { limits: { cpu: 1, memory: 1Gi } }'], 'ok');
  const result = fixed(chart('', documents(complete, template([], 'bad'))), 'chart/templates/web.yaml');
  expect(result).toBe(documents(complete, template(FILLED.trimEnd().split('\n'), 'bad')));
});

test('a suppression comment leaves a trimming template intact', () => {
  const web = `{{- if true -}}\n${template(['resources: { limits: { memory: 512m } }'])}{{- end -}}\n`;
  const fixture = new Fixture({ 'Chart.yaml': 'name: web', 'templates/web.yaml': web });
  const root = chart(
    '',
    fixture.apply('Ignore suspicious-unit on this line', 'templates/web.yaml')['templates/web.yaml'],
  );
  expect(execFileSync('helm', ['template', join(root, 'chart')], { encoding: 'utf8' })).toMatch(/^apiVersion: v1$/m);
  expect(runCheck(root).findings).toEqual([]);
});

test('values are not filled in where that would switch off a preset', () => {
  const lines = [
    '{{- if .Values.resources }}',
    ...FROM_VALUES,
    '{{- else }}',
    'resources: {{ include "preset" . }}',
    '{{- end }}',
  ];
  const root = chart('resources: {}\n', template(lines), {
    'chart/templates/_preset.tpl': '{{ define "preset" }}{ requests: { cpu: 2, memory: 4Gi } }{{ end }}',
  });
  expect(runCheck(root).diagnostics).toMatchObject([{ rule: 'missing-memory-limit' }]);
  expect(fixed(root)).toBe('resources: {}\n');
});

test("a template's default is not traced to an equal value that it never reads", () => {
  const web = template(['resources:', '  limits:', '    cpu: 1', '    memory: {{ .Values.size | default "1GB" }}']);
  expect(runCheck(chart(limited(1, '1GB'), web)).findings).toEqual([
    'chart/templates/web.yaml:4 error invalid-quantity',
    'chart/values.yaml:1 warning unused-values',
    'chart/values.yaml:4 warning invalid-quantity',
  ]);
});

test('a bad value for an aliased subchart is reported once, on its line', () => {
  const root = folderWith({
    'Chart.yaml':
      'apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies: [{ name: web, version: 1.0.0, alias: shop }]',
    'values.yaml': 'shop:\n  resources: { limits: { cpu: 1, memory: 1GB } }\n',
    'charts/web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'charts/web/templates/web.yaml': template(),
  });
  expect(runCheck(root).findings).toEqual(['values.yaml:2 error invalid-quantity']);
});
