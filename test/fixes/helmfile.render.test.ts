// A size in a Helmfile's values is traced to its line, and its fix changes one environment alone.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { chartFile, chartWith, inFolder } from '../support/deployers';
import { edit, repositoryWith } from '../support/git';
import { ENVIRONMENTS, helmfileRepository, helmfileWith, PROD_QUOTA, release } from '../support/helmfile-environments';
import { cli, folderWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('helmfile', "conda-forge's helmfile");
});

const HELMFILE = 'helmfile.yaml.gotmpl';
const TEMPLATE = 'web.yaml.gotmpl';
const memory = (value) => `resources:\n  requests:\n    memory: ${value}\n`;

/** Returns the places of a rule's findings, and the files that its fixes change. */
function checkAndFix(rule, changes, flags = []) {
  const files = helmfileRepository(changes);
  const root = folderWith(files);
  const { findings } = runCheck(root, ['--require-complete']);
  cli(root, ['check', '--fix', '--unsafe', `--rule=${rule}`, ...flags]);
  const texts = Object.keys(files).map((name) => [name, readFileSync(join(root, name), 'utf8')]);
  return [
    findings.filter((finding) => finding.endsWith(rule)).map((finding) => finding.split(' ')[0]),
    Object.fromEntries(texts.filter(([name, text]) => text !== files[name])),
  ];
}

describe('a wrong unit is reported and corrected where it is written', () => {
  const withLines = (...lines) => ({ [HELMFILE]: helmfileWith(release('web', ...lines)) });
  const SET = 'name: resources.requests.memory';
  const inProd = (template, prod = 'size: 512m\n', common = 'size: 1Mi\n') => ({
    [TEMPLATE]: template,
    'env/common.yaml': common,
    'env/prod.yaml': prod,
  });
  const APPS = 'apps:\n  api: { size: 1Mi }\n  old: { skip: true, size: 1Mi }\n  web: { size: 512m }\n';

  test.each([
    ['a plain values file', { ...withLines('values: [web.yaml]'), 'web.yaml': memory('512m') }],
    [
      'the taken branch of a template',
      { [TEMPLATE]: `{{ if eq .Values.tier "prod" }}\n${memory('512m')}{{ else }}\n${memory('1Mi')}{{ end }}\n` },
    ],
    [
      'inline values',
      withLines(
        'values:',
        '  {{- if false }}',
        '  - { replicas: 2 }',
        '  {{- end }}',
        '  - resources: { requests: { memory: 512m } }',
      ),
    ],
    ['set', withLines(`set: [{ ${SET}, value: 512m }]`)],
    ['a state value in set', { ...inProd(''), ...withLines(`set: [{ ${SET}, value: {{ .Values.size }} }]`) }],
    [
      'a state value in setTemplate',
      { ...inProd(''), ...withLines(`setTemplate: [{ ${SET}, value: '{{\`{{ .Values.size }}\`}}' }]`) },
    ],
    [
      'a release template',
      {
        [HELMFILE]: `${ENVIRONMENTS}templates:\n  small:\n    values:\n      - resources: { requests: { memory: 512m } }\nreleases:\n${release('web', 'inherit: [{ template: small }]')}`,
      },
    ],
    [
      'a base',
      {
        [HELMFILE]: `bases: [base.yaml]\n---\nreleases:\n${release('web', `values: [${TEMPLATE}]`)}`,
        'base.yaml': 'environments:\n  prod:\n    values:\n      - size: 512m\n',
        [TEMPLATE]: memory('{{ .Values.size }}'),
      },
    ],
    ['a state value', inProd(memory('{{ .Values.size | quote }}'))],
    ['a state value with a default', inProd(memory('{{ .Values | get "size" "1Mi" }}'), undefined, 'a: 1\n')],
    [
      'a state value behind with and a variable',
      inProd(
        `{{- with .Values.web }}\n{{- $size := .size }}\n${memory('{{ $size }}')}{{- end }}\n`,
        'web: { size: 512m }\n',
        'a: 1\n',
      ),
    ],
    [
      "a state value under the release's name",
      inProd(memory('{{ (index .Values .Release.Name).size }}'), 'web: { size: 512m }\n', 'web: { size: 1Mi }\n'),
    ],
    [
      'a block of state values',
      inProd(
        'resources:\n  {{- toYaml .Values.sizes | nindent 2 }}\n',
        'sizes:\n  requests:\n    memory: 512m\n',
        'sizes: { limits: { memory: 1Gi } }\n',
      ),
    ],
    [
      'state values that are passed on whole',
      inProd(
        'replicas: 2\n{{ toYaml .Values.web }}\n',
        'web:\n  resources: { requests: { memory: 512m } }\n',
        'web: { a: 1 }\n',
      ),
    ],
    [
      'a state value that a range reaches',
      {
        ...inProd('', APPS, 'apps: {}\n'),
        [HELMFILE]: helmfileWith(
          '{{- range $name, $app := .Values.apps }}{{ if not (hasKey $app "skip") }}\n',
          release('{{ $name }}', 'values: [{ resources: { requests: { memory: {{ $app.size }} } } }]'),
          '{{- end }}{{ end }}\n',
        ),
      },
    ],
    [
      'a state value that is passed on twice',
      {
        ...inProd(memory('{{ .Values.size }}')),
        [HELMFILE]: `environments:\n  prod: { values: [env/prod.yaml] }\n---\nenvironments:\n  prod: { values: [env/derived.yaml.gotmpl] }\n---\nreleases:\n${release('web', `values: [${TEMPLATE}]`)}`,
        'env/prod.yaml': 'base: 512m\n',
        'env/derived.yaml.gotmpl': 'size: {{ .Values.base }}\n',
      },
    ],
    [
      'a file with CRLF and a BOM',
      { [TEMPLATE]: `\uFEFF# Sizes\n{{- if true }}\n${memory('512m')}{{- end }}\n`.replaceAll('\n', '\r\n') },
    ],
  ])('%s', (_, files) => {
    const [name, text] = Object.entries(files).find(([, written]) => written.includes('512m'));
    const line = text.split('512m')[0].split('\n').length;
    expect(checkAndFix('suspicious-unit', files)).toEqual([
      [`${name}:${line}`],
      { [name]: text.replace('512m', '512Mi') },
    ]);
  });

  test('a computed size is reported on its action, which no fix changes', () => {
    const files = inProd(memory('{{ .Values.size }}m'), 'size: 512\n', 'size: 256\n');
    const [places, changed] = checkAndFix('suspicious-unit', files);
    expect([new Set(places), changed]).toEqual([new Set([`${TEMPLATE}:3`]), {}]);
  });

  test('a misspelt key is renamed in the template, and its state value keeps its name', () => {
    const template = 'resources:\n  requests:\n    memroy: {{ .Values.memroy }}\n';
    const root = folderWith(helmfileRepository(inProd(template, 'memroy: 2Mi\n', 'memroy: 1Mi\n')));
    expect(new Set(runCheck(root).diagnostics.map(({ file, line }) => `${file}:${line}`))).toEqual(
      new Set([`${TEMPLATE}:3`]),
    );
    cli(root, ['check', '--fix', '--unsafe']);
    expect(readFileSync(join(root, 'env/prod.yaml'), 'utf8')).toBe('memroy: 2Mi\n');
  });
});

describe("a fix for prod's quota", () => {
  const WEB = release('web', `values: [${TEMPLATE}]`);
  const fixQuota = (files, ...releases) => {
    const [places, changed] = checkAndFix('quota-exceeded', {
      ...PROD_QUOTA.files,
      [HELMFILE]: helmfileWith(...(releases.length > 0 ? releases : [WEB]), PROD_QUOTA.release),
      [TEMPLATE]: 'replicas: {{ .Values.pods }}\n',
      ...files,
    });
    delete changed['policy/templates/quota.yaml'];
    return [places.filter((place) => !place.startsWith('policy/')), changed];
  };

  test("changes prod's state value", () => {
    expect(fixQuota({ 'env/common.yaml': 'pods: 1\n', 'env/prod.yaml': 'pods: 6\n' })).toEqual([
      ['env/prod.yaml:1'],
      { 'env/prod.yaml': 'pods: 4\n' },
    ]);
  });

  test.each([
    ['takes', 'tier: dev\n'],
    ['overrides', 'pods: 1\n'],
  ])('overrides a common state value that dev %s', (_, dev) => {
    expect(fixQuota({ 'env/common.yaml': 'pods: 6\n', 'env/dev.yaml': dev })).toEqual([
      ['env/common.yaml:1'],
      { 'env/prod.yaml': 'tier: prod\npods: 4\n' },
    ]);
  });

  test("changes prod's inline state value", () => {
    const helmfile = (pods) =>
      `environments:\n  dev: { values: [{ pods: 6 }] }\n  prod: { values: [{ pods: ${pods} }] }\n---\nreleases:\n${WEB}${PROD_QUOTA.release}`;
    expect(fixQuota({ [HELMFILE]: helmfile(6) })).toEqual([[`${HELMFILE}:3`], { [HELMFILE]: helmfile(4) }]);
  });

  test("changes prod's branch of a template", () => {
    const template = (pods) =>
      `{{ if eq .Values.tier "prod" }}\nreplicas: ${pods}\n{{ else }}\nreplicas: 6\n{{ end }}\n`;
    expect(fixQuota({ [TEMPLATE]: template(6) })).toEqual([[`${TEMPLATE}:2`], { [TEMPLATE]: template(4) }]);
  });

  test("leaves a line that dev shares, and goes into prod's values file if there is one", () => {
    const files = { [TEMPLATE]: 'replicas: 6\n', 'dev.yaml': 'a: 1\n', 'prod.yaml': 'a: 1\n' };
    expect(fixQuota(files)).toEqual([[`${TEMPLATE}:1`], {}]);
    const layered = release('web', `values: [${TEMPLATE}, "{{ .Environment.Name }}.yaml"]`);
    expect(fixQuota(files, layered)[1]).toEqual({ 'prod.yaml': 'a: 1\nreplicas: 4\n' });
  });

  test('leaves a line that a release which is not counted shares', () => {
    const remote = `  - { name: far, chart: 'oci://charts.example.com/far', version: 1.0.0, values: [${TEMPLATE}], installed: {{ eq .Environment.Name "dev" }} }\n`;
    const prodOnly = release('web', `values: [${TEMPLATE}]`, 'installed: {{ eq .Environment.Name "prod" }}');
    expect(fixQuota({ [TEMPLATE]: 'replicas: 6\n' }, prodOnly, remote)[1]).toEqual({});
  });

  test.each(['{{ .Values.pods }}', '{{ add .Values.pods 1 }}'])(
    'leaves a state value that another release takes as %s',
    (action) => {
      const chart = chartWith(1);
      const files = {
        ...inFolder('db', {
          ...chart,
          'Chart.yaml': chartFile('db'),
          'templates/web.yaml': chart['templates/web.yaml'].replace('Deployment', 'StatefulSet'),
        }),
        'env/common.yaml': 'pods: 1\n',
        'env/prod.yaml': 'pods: 6\n',
      };
      const other = `  - { name: db, namespace: data, chart: ./db, values: [{ replicas: ${action} }] }\n`;
      expect(fixQuota(files, WEB, other)).toEqual([['env/prod.yaml:1'], {}]);
    },
  );
});

test('Right-size writes into the state values of the measured environment', () => {
  const usage = `kube-headroom-usage: 1\ncontext: dev\n---\nnamespace: shop\nsource: prometheus\ndate: "${new Date().toISOString()}"
containers:
  Deployment/web/app:
    hours: 168
    pods: 4
    samples: 4320
    cpu: { typical: 50m, p95: 100m, peak: 120m }
`;
  const files = {
    '.kube-headroom.yaml': 'environments: [{ name: dev, context: dev }]\n',
    '.kube-headroom/usage/dev.yaml': usage,
    'env/common.yaml': 'sizes:\n  requests:\n    cpu: 2\n',
    [TEMPLATE]: 'resources: {{ toJson .Values.sizes }}\n',
  };
  expect(checkAndFix('request-above-use', files)).toEqual([
    ['env/common.yaml:3'],
    { 'env/dev.yaml': expect.stringMatching(/^tier: dev\nsizes:\n {2}requests:\n {4}cpu: 1\d\dm\n$/) },
  ]);
});

test.each([
  ['a template', { [TEMPLATE]: 'replica: {{ .Values.pods }}\n', 'env/common.yaml': 'pods: 2\n' }, `${TEMPLATE}:1`],
  [
    'state values that are passed on',
    { [TEMPLATE]: '{{ toYaml .Values.web }}\n', 'env/common.yaml': 'web:\n  replica: 2\n' },
    'env/common.yaml:2',
  ],
])('a key that the chart does not read is reported in %s', (_, files, place) => {
  const [file] = place.split(':');
  expect(checkAndFix('unused-values', files)).toEqual([
    [place],
    { [file]: files[file].replace('replica', 'replicas') },
  ]);
});

test('a comment in a template suppresses a finding, and a template that is not YAML has no syntax error', () => {
  const template = `{{- $key := "image" }}\nlabels: {{ if true }}\n  a: b\n{{- end }}\n${memory('2Gi # kube-headroom-ignore request-exceeds-limit')}`;
  const root = folderWith(helmfileRepository({ [TEMPLATE]: template }));
  expect(runCheck(root, ['--require-complete'])).toMatchObject({ status: 0, findings: [] });
  edit(root, { [TEMPLATE]: template.replace(/ #.*/, '') });
  expect(runCheck(root).findings).toEqual([`${TEMPLATE}:7 error request-exceeds-limit`]);
});

test.each([
  ['a template', { [TEMPLATE]: memory('2Gi') }, `${TEMPLATE}:3`],
  ['state values', { 'env/prod.yaml': 'size: 2Gi\n' }, 'env/prod.yaml:1'],
  [
    'the Helmfile',
    { [HELMFILE]: helmfileWith(release('web', 'set: [{ name: resources.requests.memory, value: 2Gi }]')) },
    `${HELMFILE}:9`,
  ],
])('diff and check --since see a change in %s', (_, after, place) => {
  const before = helmfileRepository({ [TEMPLATE]: memory('{{ .Values.size }}'), 'env/common.yaml': 'size: 512Mi\n' });
  const root = edit(repositoryWith(before), after);
  expect(cli(root, ['diff', 'HEAD'])).toMatchObject({ status: 1, stdout: expect.stringContaining('1.5Gi') });
  expect(runCheck(root, ['--since', 'HEAD'])).toMatchObject({
    status: 1,
    findings: [`${place} error request-exceeds-limit`],
  });
});
