// Tracing by markers, and values that do nothing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { quota } from '../support/manifests';
import { cli, folderWith, runCheck, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => requireProgram('helm', "conda-forge's kubernetes-helm"));

const chartFile = (name, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;
const workload = (values = '.Values', name = '{{ .Chart.Name }}') => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: {{ ${values}.replicaCount }}
  strategy: { type: Recreate }
  template:
    spec:
      containers:
        - name: app
          image: app
          resources: {{ toJson ${values}.resources }}
`;
const SIZES = 'replicaCount: 1\nresources:\n  requests: { cpu: 1, memory: 1Gi }\n  limits:\n    memory: 1Gi\n';
const indented = (text) => text.replace(/^(?=.)/gm, '  ');
const chart = (folder, more = '') => ({
  [`${folder}/Chart.yaml`]: chartFile(folder.split('/').at(-1), more),
  [`${folder}/values.yaml`]: SIZES,
  [`${folder}/templates/web.yaml`]: workload(),
});
const PROD = { '.kube-headroom.yaml': 'targets: [{ name: prod, chart: web, values: [prod.yaml] }]' };
const WITH_DB = { ...chart('web'), ...chart('web/charts/db'), ...PROD };

function fixed(files, ...flags) {
  const root = folderWith(files);
  cli(root, ['check', '--fix', '--unsafe', ...flags]);
  const now = Object.keys(files).map((name) => [name, readFileSync(join(root, name), 'utf8')]);
  return Object.fromEntries(now.filter(([name, text]) => text !== files[name]));
}

test.each([
  ['another name for the count', 'replicas: 3\n', 'replicaCount', 'replicaCount: 3\n'],
  [
    'a misspelt subchart',
    'dp:\n  resources:\n    limits: { memory: 2Gi }\n',
    'db.resources',
    'db:\n  resources:\n    limits: { memory: 2Gi }\n',
  ],
  [
    'a misspelt block',
    'resource:\n  limits: { memory: 2Gi }\n',
    'resources',
    'resources:\n  limits: { memory: 2Gi }\n',
  ],
  [
    'a block that is too deep',
    'db:\n  primary:\n    port: 1\n    resources:\n      limits: { memory: 2Gi }\n',
    'db.resources',
    'db:\n  primary:\n    port: 1\n  resources:\n    limits: { memory: 2Gi }\n',
  ],
])('%s does nothing, and is mended', (_, values, meant, mended) => {
  const files = { ...WITH_DB, 'prod.yaml': values };
  expect(runCheck(folderWith(files)).diagnostics).toMatchObject([
    { file: 'prod.yaml', rule: 'unused-values', message: expect.stringContaining(`Did you mean ${meant}?`) },
  ]);
  expect(fixed(files, '--rule=unused-values')).toEqual({ 'prod.yaml': mended });
});

test.each([
  ['an anchor', 'small: &small\n  resources:\n    limits: { memory: 2Gi }\ndb: *small\n', {}],
  [
    'a part that a condition switches off',
    'mode: none\ncache:\n  resources:\n    limits: { memory: 2Gi }\n',
    { 'web/templates/cache.yaml': `{{- if eq .Values.mode "own" }}\n${workload('.Values.cache', 'cache')}{{- end }}` },
  ],
  [
    'a block that goes into a ConfigMap',
    'jobs:\n  resources:\n    limits: { memory: 2Gi }\n',
    {
      'web/templates/config.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: all }\ndata:\n  all: {{ toJson .Values | quote }}',
    },
  ],
  [
    'a file that another chart reads',
    'cache:\n  replicaCount: 2\n',
    {
      'other/Chart.yaml': chartFile('other'),
      'other/templates/a.yaml': workload('.Values.cache'),
      '.kube-headroom.yaml':
        'targets: [{ name: a, chart: web, values: [prod.yaml] }, { name: b, chart: other, values: [prod.yaml] }]',
    },
  ],
  [
    'a part that is read through a variable',
    'job:\n  resources:\n    limits: { memory: 2Gi }\n',
    { 'web/templates/job.yaml': `{{- $all := .Values }}{{- if $all.mode }}\n${workload('$all.job', 'job')}{{- end }}` },
  ],
  ['a value that another value reads', 'size: 2Gi\nnote: "{{ .Values.size }}"\n', {}],
  [
    'a value that a file reads into a Secret',
    'cache:\n  memory: 2Gi\n',
    {
      'web/cache.conf': '{{ .Values.cache.memory }}',
      'web/templates/secret.yaml':
        'apiVersion: v1\nkind: Secret\nmetadata: { name: a }\ndata:\n  a: {{ tpl (.Files.Get "cache.conf") . | b64enc }}',
    },
  ],
  ['a null that works', 'db:\n  resources:\n    limits: null\n', {}],
])('%s is no mistake', (_, values, more) => {
  expect(runCheck(folderWith({ ...WITH_DB, 'prod.yaml': values, ...more })).findings).toEqual([]);
});

test("requests beside the chart's resources get no guess above them", () => {
  const files = {
    ...chart('web'),
    ...PROD,
    'web/values.yaml': 'replicaCount: 1\nresources: {}\n',
    'prod.yaml': 'requests:\n  cpu: 1\n  memory: 600Mi\n',
  };
  expect(runCheck(folderWith(files)).findings).toEqual(['prod.yaml:1 warning misplaced-key']);
  expect(fixed(files)).toEqual({ 'prod.yaml': 'resources:\n  requests:\n    cpu: 1\n    memory: 600Mi\n' });
});

test("a null that leaves a subchart's limit in force points at it", () => {
  const files = {
    ...chart('web'),
    ...chart('web/charts/db'),
    'web/values.yaml': `${SIZES}db:\n  resources:\n    limits: null\n`,
  };
  expect(runCheck(folderWith(files)).diagnostics).toMatchObject([
    {
      file: 'web/values.yaml',
      line: 8,
      rule: 'unused-values',
      related: [{ file: 'web/charts/db/values.yaml', line: 5 }],
    },
  ]);
});

test.each([
  ['named values', PROD, 'prod.yaml', 'error'],
  ['guessed values', {}, 'web/values-prod.yaml', 'warning'],
  ['the defaults', {}, 'web/values.yaml', 'error'],
])('a YAML error in %s is marked there', (_, more, file, severity) => {
  const { findings } = runCheck(folderWith({ ...chart('web'), ...more, [file]: 'replicaCount: 2\n  image: a\n' }));
  expect(findings).toContain(`${file}:2 ${severity} yaml-syntax`);
});

test('an item of a list, and each alias of a subchart, is traced to its own line', () => {
  const dependencies = ['a', 'b'].map(
    (alias) => `{ name: db, version: 1.0.0, repository: "file://../db", alias: ${alias} }`,
  );
  const pool = (name, limit) =>
    `  - name: ${name}\n    replicaCount: 1\n    resources:\n      requests: { cpu: 1, memory: 2Gi }\n      limits: { memory: ${limit} }\n`;
  const files = {
    ...chart('db'),
    ...PROD,
    'web/Chart.yaml': chartFile('web', `dependencies: [${dependencies.join()}]`),
    'web/templates/pools.yaml': `{{- range $pool := .Values.pools }}\n---\n${workload('$pool', '{{ $pool.name }}')}{{- end }}`,
    'prod.yaml': `pools:\n${pool('x', '2Gi')}${pool('y', '1Gi')}a:\n${indented(SIZES)}b:\n  resources:\n    requests: { memory: 2Gi }\n`,
  };
  const root = folderWith(files);
  expect(runCheck(root).findings).toEqual([
    'prod.yaml:10 error request-exceeds-limit',
    'prod.yaml:20 error request-exceeds-limit',
  ]);
  expect(Object.keys(fixed(files))).toEqual(['prod.yaml']);
});

test('a value that the config sets is marked and fixed there', () => {
  const config = 'targets:\n  - name: prod\n    chart: web\n    set:\n      resources.requests.memory: 2Gi\n';
  const root = folderWith({ ...chart('web'), '.kube-headroom.yaml': config });
  expect(runCheck(root).findings).toEqual(['.kube-headroom.yaml:5 error request-exceeds-limit']);
});

test('a guess stays a warning on the quota too, and other environments do not add to it', () => {
  const files = {
    ...chart('web'),
    'web/templates/quota.yaml': quota('requests.cpu: 4'),
    'web/values-dev.yaml': 'replicaCount: 4\n',
    'web/values.prod.yaml': 'replicaCount: 5\n',
  };
  const { findings, status } = runCheck(folderWith(files));
  expect(findings).toEqual([
    'web/templates/quota.yaml:4 warning quota-exceeded',
    'web/values.prod.yaml:1 warning quota-exceeded',
  ]);
  expect(status).toBe(0);
});

test('an unsaved values file is rendered for its own environment, and hints say when totals lack something', async () => {
  const application = (name, source) =>
    `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: { name: ${name} }\nspec:\n  destination: { name: prod, namespace: shop }\n  source: { repoURL: "https://git.example.com/shop.git", ${source} }\n---\n`;
  const files = {
    ...chart('web'),
    '.git/config': '[remote "origin"]\nurl = git@git.example.com:shop.git\n',
    'apps.yaml':
      application('web', 'path: web, helm: { valueFiles: [values-prod.yaml] }') +
      application('policy', 'path: policy') +
      application('db', 'chart: db'),
    'policy/quota.yaml': quota('requests.cpu: 4'),
    'web/values-prod.yaml': 'replicaCount: 2\n',
  };
  const server = await startLanguageServer(folderWith(files));
  const [values, policy] = ['web/values-prod.yaml', 'policy/quota.yaml'].map(server.uri);
  await server.open(values, files['web/values-prod.yaml']);
  await server.open(policy, files['policy/quota.yaml']);
  await server.change(values, '# more\nreplicaCount: 9\n');
  await expect
    .poll(() => server.diagnostics.get(values))
    .toMatchObject([{ code: 'quota-exceeded', severity: 1, range: { start: { line: 1 } } }]);
  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  expect(await server.request('textDocument/inlayHint', { textDocument: { uri: policy }, range })).toMatchObject([
    { label: 'at least 9 of 4 needed, 5 over in prod' },
  ]);
});

test('many failures are one line, and --require-complete exits with 2', () => {
  const remote = 'dependencies: [{ name: db, version: 1.0.0, repository: "https://charts.example.com" }]';
  const root = folderWith(Object.assign({}, ...['a', 'b', 'c', 'd', 'e'].map((name) => chart(name, remote))));
  expect(cli(root, ['check'])).toMatchObject({
    status: 0,
    stderr: '',
    stdout:
      'No findings in 15 files.\nNot counted: 5 charts with a remote chart or base that has not been fetched (run kube-headroom fetch).\n',
  });
  expect(cli(root, ['check', '--require-complete']).status).toBe(2);
  expect(cli(root, ['check', '--rule', 'not-rendered']).stdout).toContain('5 notes');
  expect(JSON.parse(cli(root, ['check', '--format', 'json']).stdout).notCounted).toHaveLength(5);
  expect(cli(folderWith(chart('web')), ['check', '--require-complete']).status).toBe(0);
});

test('a block is moved to another workload only when asked, and leaves no null behind', () => {
  const files = {
    ...chart('web'),
    ...PROD,
    'prod.yaml': 'replicaCount: 2\nredis:\n  resources:\n    limits: { memory: 2Gi }\n',
  };
  expect(fixed(files)).toEqual({});
  expect(fixed(files, '--rule=unused-values')).toEqual({
    'prod.yaml': 'replicaCount: 2\nresources:\n  limits: { memory: 2Gi }\n',
  });
});

test('two slips with one destination lose nothing, and make no key twice', () => {
  const values = 'requests:\n  memory: 200Mi # measured\nresource:\n  limits: { memory: 2Gi }\n';
  expect(fixed({ ...chart('web'), ...PROD, 'prod.yaml': values })).toEqual({
    'prod.yaml': 'resources:\n  requests:\n    memory: 200Mi # measured\nresource:\n  limits: { memory: 2Gi }\n',
  });
});

test('no guess is made before a corrected key has been rendered', () => {
  const files = {
    ...chart('web'),
    'web/values.yaml': 'replicaCount: 1\nresources: {}\n',
    'web/values-prod.yaml': 'resource:\n  limits: { cpu: 1, memory: 50Mi }\n',
  };
  expect(fixed(files)).toEqual({ 'web/values-prod.yaml': 'resources:\n  limits: { cpu: 1, memory: 50Mi }\n' });
});

test.each([
  [
    'under a range',
    {
      'web/templates/pools.yaml': `{{- range $name, $pool := .Values.pools }}\n---\n${workload('$pool', '{{ $name }}')}{{- end }}`,
      'web/values.yaml': `${SIZES}pools:\n  a:\n${indented(indented(SIZES))}`,
    },
    'pools:\n  a:\n    resource:\n      limits: { memory: 2Gi }\n',
    'prod.yaml:3 warning unused-values',
  ],
  [
    'that only the defaults know',
    { 'web/values.yaml': `${SIZES}worker:\n  resources: {}\n` },
    'worker:\n  resources:\n    limits: { memory: 2Gi }\n',
    'prod.yaml:2 warning unused-values',
  ],
  [
    'in a second document',
    {},
    'replicaCount: 2\n---\nresources:\n  requests: { memory: 2Gi }\n',
    'prod.yaml:4 error request-exceeds-limit',
  ],
  [
    'that Helm takes for no template',
    {},
    'replicaCount: 2\nhost: {{ .Release.Name }}.x\n',
    expect.stringMatching(/^prod\.yaml:\d error yaml-syntax$/),
  ],
])('a value %s is found', (_, more, values, finding) => {
  const { findings } = runCheck(folderWith({ ...chart('web'), ...PROD, ...more, 'prod.yaml': values }));
  expect(findings.filter((one) => !one.endsWith('not-rendered'))).toEqual([finding]);
});

test('the config also maps the dependency of a copy that lies outside the workspace', () => {
  const outside = folderWith({
    ...chart('web', 'dependencies: [{ name: db, version: 1.0.0, repository: "https://charts.example.com" }]'),
    ...chart('db'),
  });
  const root = folderWith({
    '.kube-headroom.yaml': `sources: [{ url: "https://charts.example.com", path: "${outside}" }]`,
    'app.yaml':
      'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: { name: web }\nspec:\n  source: { repoURL: "https://charts.example.com", chart: web }\n',
  });
  expect(JSON.parse(cli(root, ['report', '--format=json']).stdout)).toMatchObject({
    workloads: [{ name: 'db' }, { name: 'web' }],
    notCounted: [],
  });
});
