import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MOST_CACHED_MEGABYTES } from '../../server/src/host/rendering/render-cache';
import { readFolder } from '../support/contents';
import { application, chartFile, chartWith, fluxKustomization, helmRelease, inFolder } from '../support/deployers';
import { commit, git } from '../support/git';
import { indented } from '../support/gitops';
import { deployment, documents, object, pod } from '../support/manifests';
import { cli, folderWith, pathWith, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

const CHART = inFolder('chart', { 'Chart.yaml': chartFile('web'), ...chartWith(1) });
const web = (replicas) => deployment(replicas, 'limits: { cpu: 1, memory: 1Gi }');
const BASE = { 'base/kustomization.yaml': 'resources: [web.yaml]\n', 'base/web.yaml': web(2) };
const release = (more) => helmRelease('chart: ./chart', { source: 'kind: GitRepository, name: flux-system', more });

function setUp(files, cache = folderWith()) {
  const [root, log] = [folderWith(files), join(folderWith(), 'log')];
  // As with a version manager's shim, the file stays the same when the version changes.
  const shim = (name) =>
    `[ "$1" = version ] && echo "$VERSION" || echo ${name} >> '${log}'\nexec '${requireProgram(name, `conda-forge's ${name}`)}' "$@"`;
  const path = pathWith({ helm: shim('helm'), kustomize: shim('kustomize') });
  const run = (command, env = {}) => {
    writeFileSync(log, '');
    const result = cli(root, [command, '--format=json'], { env: { ...path, KUBE_HEADROOM_CACHE: cache, ...env } });
    expect(result.stderr).toBe('');
    const output = JSON.parse(result.stdout);
    expect(output.notCounted).toEqual([]);
    return { output, runs: [...new Set(readFileSync(log, 'utf8').match(/\w+/g))].sort() };
  };
  const report = (env?) => {
    const { output, runs } = run('report', env);
    return { replicas: output.workloads.map(({ replicas }) => replicas).sort(), runs };
  };
  const entries = () => readdirSync(join(cache, 'renders')).map((name) => join(cache, 'renders', name));
  return { root, cache, run, report, entries };
}

const RENDERED = { replicas: [1, 2], runs: ['helm', 'kustomize'] };
const CACHED = { ...RENDERED, runs: [] };

test('a second check runs nothing and finds the same, until a program has another version', () => {
  const { run } = setUp({ ...CHART, ...BASE, 'chart/values-prod.yaml': 'resources:\n  requests:\n    memory: 2Gi\n' });
  const { output, runs } = run('check');
  expect(runs).toEqual(['helm', 'kustomize']);
  expect(output.diagnostics).toContainEqual(expect.objectContaining({ file: 'chart/values-prod.yaml', line: 3 }));
  expect(run('check')).toEqual({ output, runs: [] });
  expect(run('check', { VERSION: 'next' })).toEqual({ output, runs });
});

const counting = (expression) => ({
  ...CHART,
  'chart/templates/web.yaml': CHART['chart/templates/web.yaml'].replace('.Values.replicas', expression),
});
const argo = (helm) => application(`repoURL: 'https://example.com/own.git', path: chart, helm: { ${helm} }`);
const PLUGIN = object('builtin', 'PatchTransformer', 'sizes', 'path: ../sizes/web.yaml');
const scaling = (replicas) => object('apps/v1', 'Deployment', 'web', `spec: { replicas: ${replicas} }`);
/** Flux lets a kustomization read files outside its folder. */
const transforming = (fields) => ({
  ...BASE,
  'base/kustomization.yaml': `resources: [web.yaml]\n${fields}\n`,
  'base/plugin.yaml': PLUGIN,
  'cluster/apps.yaml': fluxKustomization('./base'),
});
const UMBRELLA = chartFile('shop', "dependencies: [{ name: web, version: 1.0.0, repository: 'file://../library' }]\n");

test.each([
  ['a helper', counting('include "count" .'), 'chart/templates/_count.tpl', (n) => `{{ define "count" }}${n}{{ end }}`],
  ['a file that a template reads', counting('.Files.Get "count.txt"'), 'chart/count.txt', String],
  [
    'a values file that a template opens by a computed name',
    counting('(.Files.Get (printf "%s-%s.yaml" "values" "common") | fromYaml).replicas'),
    'chart/values-common.yaml',
    (n) => `replicas: ${n}\n`,
  ],
  ["a transformer's patch", transforming('transformers: [plugin.yaml]'), 'sizes/web.yaml', scaling],
  [
    "an inline transformer's patch",
    transforming(`transformers:\n  - |\n${indented(PLUGIN, 4)}`),
    'sizes/web.yaml',
    scaling,
  ],
  [
    'the patch of a transformer that another kustomization builds',
    {
      ...transforming('transformers: [../plugins]'),
      ...inFolder('plugins', { 'kustomization.yaml': 'resources: [plugin.yaml]\n', 'plugin.yaml': PLUGIN }),
    },
    'sizes/web.yaml',
    scaling,
  ],
  [
    'a patch under a key in another case',
    transforming('Patches: [{ Path: ../sizes/web.yaml }]'),
    'sizes/web.yaml',
    scaling,
  ],
  [
    'the values of a chart that a generator inflates',
    {
      ...inFolder('prod', CHART),
      'prod/kustomization.yaml': 'generators: [web.yaml]\n',
      'prod/web.yaml': object(
        'builtin',
        'HelmChartInflationGenerator',
        'web',
        'name: chart\nchartHome: .\nreleaseName: web',
      ),
    },
    'prod/chart/values.yaml',
    (n) => `replicas: ${n}\n`,
  ],
  ['the defaults', CHART, 'chart/values.yaml', (n) => `replicas: ${n}\n`],
  ['a values file', { ...CHART, 'app.yaml': argo('valueFiles: [../own.yaml]') }, 'own.yaml', (n) => `replicas: ${n}\n`],
  ['inline values', CHART, 'web.yaml', (n) => release(`values: { replicas: ${n} }`)],
  ['a parameter', CHART, 'app.yaml', (n) => argo(`parameters: [{ name: replicas, value: '${n}' }]`)],
  [
    'a file:// dependency',
    {
      ...inFolder('library', { 'Chart.yaml': chartFile('web'), ...chartWith(1) }),
      'chart/Chart.yaml': UMBRELLA,
      'web.yaml': release(''),
    },
    'library/values.yaml',
    (n) => `replicas: ${n}\n`,
  ],
  ['a base', { ...BASE, 'prod/kustomization.yaml': 'resources: [../base]\n' }, 'base/web.yaml', web],
  [
    'a chart of a kustomization',
    { ...inFolder('charts', CHART), 'kustomization.yaml': 'helmCharts: [{ name: chart }]\n' },
    'charts/chart/values.yaml',
    (n) => `replicas: ${n}\n`,
  ],
])('a change to %s is rendered and compared', (_, files, name, textFor) => {
  const { root, report } = setUp({ ...files, [name]: textFor(3) });
  git(root, 'init', '--quiet');
  commit(root);
  const { replicas } = report();
  expect(new Set(replicas)).toEqual(new Set([3]));
  expect(report()).toEqual({ replicas, runs: [] });
  writeFiles(root, { [name]: textFor(4) });
  expect(report().replicas).toEqual(replicas.map(() => 4));
  expect(cli(root, ['diff', 'HEAD']).stdout).toMatch(/3 → 4 pods/);
});

test.each([
  ['cut short', (file) => truncateSync(file, 100)],
  ['altered', (file) => writeFileSync(file, readFileSync(file, 'utf8').replace(/replicas: \d/, 'replicas: 9'))],
  ['that of another run', (file, other) => writeFileSync(file, other)],
  ['a folder', (file) => [rmSync(file), mkdirSync(file)]],
])('an entry that is %s is ignored and replaced', (_, damage) => {
  const { report, entries } = setUp({ ...CHART, ...BASE });
  report();
  const texts = entries().map((file) => readFileSync(file));
  for (const file of entries()) damage(file, texts.pop());
  expect([report(), report()]).toEqual([RENDERED, CACHED]);
});

test('what was used longest ago is dropped when the cache is full', () => {
  const { cache, report, entries } = setUp({ ...CHART, ...BASE });
  const most = MOST_CACHED_MEGABYTES * 2 ** 20;
  writeFiles(cache, inFolder('renders', { 'old1.filtered': '', 'old2.filtered': '', 'old3.filtered': '' }));
  for (const [age, file] of entries().entries()) {
    truncateSync(file, most / 2);
    utimesSync(file, 1000 - age, 1000 - age);
  }
  expect([report(), report()]).toEqual([RENDERED, CACHED]);
  expect(entries().filter((file) => /old\d\.filtered$/.test(file))).toEqual([join(cache, 'renders/old1.filtered')]);
  expect(entries().reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThan(most);
});

test('a cache folder that is missing, read-only or cannot be made does no harm', () => {
  const [folder, locked] = [folderWith({ file: '' }), folderWith()];
  chmodSync(locked, 0o500);
  onTestFinished(() => chmodSync(locked, 0o700));
  for (const cache of [join(folder, 'not/yet'), locked, join(folder, 'file/below')])
    expect(setUp({ ...CHART, ...BASE }, cache).report()).toEqual(RENDERED);
});

const PASSWORD = 'open-sesame1';
const secret = (entries = `password: ${PASSWORD}`) =>
  object('v1', 'Secret', 'login@shop', `stringData: { ${entries} }`);
const listOf = (kind, item) => `apiVersion: v1\nkind: ${kind}\nitems:\n  - ${item.replaceAll('\n', '\n    ')}\n`;
const inChart = (text) => ({ ...CHART, 'chart/templates/secret.yaml': text });
const inBase = (text) => ({ ...BASE, 'base/web.yaml': documents(web(1), text) });
const LEAKING = inChart(object('v1', 'ConfigMap', 'leak', 'data: { password: "{{ .Values.password }}" }'));
const substituting = (text) => ({
  'cluster/apps.yaml': documents(
    secret(),
    fluxKustomization('./apps', { more: 'postBuild: { substituteFrom: [{ kind: Secret, name: login }] }' }),
  ),
  'apps/web.yaml': text,
});
const ANNOTATE = `'- { op: add, path: /metadata/annotations, value: { password: "\${password}" } }'`;

test.each([
  ['in a chart', inChart(secret())],
  [
    'in a chart, as JSON',
    inChart(JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { a: PASSWORD } })),
  ],
  ['in a List', inChart(listOf('List', secret()))],
  ['in a SecretList', inChart(listOf('SecretList', secret().replace('kind: Secret\n', '')))],
  ['in a kustomization', inBase(secret())],
  [
    'from a generator',
    {
      ...BASE,
      'base/kustomization.yaml': `resources: [web.yaml]\nsecretGenerator: [{ name: a, literals: [a=${PASSWORD}] }]\n`,
    },
  ],
  [
    'that a kustomization copies elsewhere',
    {
      ...inBase(secret()),
      'base/kustomization.yaml': `resources: [web.yaml]\nreplacements: [{ source: { kind: Secret, fieldPath: stringData.password }, targets: [{ select: { name: web }, fieldPaths: [metadata.annotations.password], options: { create: true } }] }]\n`,
    },
  ],
  ['that Flux applies', { ...inBase(secret()), 'cluster/apps.yaml': fluxKustomization('./base') }],
  [
    'in valuesFrom',
    {
      ...LEAKING,
      'web.yaml': documents(
        secret(`values.yaml: 'password: ${PASSWORD}'`),
        release('valuesFrom: [{ kind: Secret, name: login }]'),
      ),
    },
  ],
  ['substituted in values', { ...LEAKING, ...substituting(release('values: { password: "${password}" }')) }],
  [
    'substituted in a patch',
    {
      ...BASE,
      ...substituting(
        fluxKustomization('./base', {
          name: 'inner',
          more: `patches: [{ target: { name: web }, patch: ${ANNOTATE} }]`,
        }),
      ),
    },
  ],
  [
    'substituted twice over',
    {
      ...LEAKING,
      ...substituting(
        fluxKustomization('./inner', { name: 'inner', more: 'postBuild: { substitute: { again: "${password}" } }' }),
      ),
      'inner/web.yaml': release('values: { password: "${again}" }'),
    },
  ],
])('a Secret %s is never written to the cache', (_, files) => {
  const { cache, run, report } = setUp(files);
  run('check');
  expect(report().replicas).toHaveLength(1);
  const written = Object.values(readFolder(cache)).join();
  for (const form of [PASSWORD, btoa(PASSWORD)]) expect(written).not.toContain(form);
});

const configMap = (data = `a: ${PASSWORD}`) => object('v1', 'ConfigMap', 'settings', `data: { ${data} }`);
const withContainer = (fields) => ({
  ...CHART,
  'chart/templates/web.yaml': `${CHART['chart/templates/web.yaml']}          ${fields}\n`,
});

test.each([
  ["a ConfigMap's data", inChart(configMap())],
  ["a ConfigMap's keys", inChart(configMap(`${PASSWORD}: a`))],
  ['a ConfigMap in a List', inChart(listOf('List', configMap()))],
  [
    'values in a ConfigMap',
    inChart(
      object(
        'v1',
        'ConfigMap',
        'a',
        `data:\n  values.yaml: |\n    a: ${PASSWORD}\n    resources: { limits: { cpu: 1 } }`,
      ),
    ),
  ],
  [
    "a generator's literal",
    {
      ...BASE,
      'base/kustomization.yaml': `resources: [web.yaml]\nconfigMapGenerator: [{ name: a, literals: [a=${PASSWORD}] }]\n`,
    },
  ],
  [
    'an environment variable',
    withContainer(`env: [{ name: A, value: ${PASSWORD} }, { name: GOMEMLIMIT, value: 100MiB }]`),
  ],
  ['an argument', withContainer(`args: [${PASSWORD}]`)],
  ['an annotation', inChart(`apiVersion: v1\nkind: Service\nmetadata: { name: a, annotations: { a: ${PASSWORD} } }\n`)],
  ['a comment', withContainer(`# ${PASSWORD}`)],
  ['a custom resource', inChart(object('example.com/v1', 'Database', 'a', `spec: { users: [{ a: ${PASSWORD} }] }`))],
])('a render is cached without %s', (_, files) => {
  const { cache, run } = setUp(files);
  const { output } = run('check');
  expect(run('check')).toEqual({ output, runs: [] });
  expect(Object.values(readFolder(cache)).join()).not.toContain(PASSWORD);
});

const producing = (text) => ({
  ...CHART,
  ...inFolder('root', { 'Chart.yaml': chartFile('root'), 'templates/app.yaml': text }),
});

test.each([
  ['a ConfigMap that Flux may read', { ...inBase(configMap()), 'cluster/apps.yaml': fluxKustomization('./base') }],
  ['a document with an alias', inChart(configMap(`a: &a ${PASSWORD}, b: *a`))],
  ["a password beside a JVM's flags", withContainer(`args: [-Xmx100m, -Ddb.password=${PASSWORD}]`)],
  ["a password in an Application's values", producing(argo(`valuesObject: { adminPassword: ${PASSWORD} }`))],
  ["a token in an Application's parameters", producing(argo(`parameters: [{ name: auth.token, value: ${PASSWORD} }]`))],
  [
    "a login in an Application's values",
    producing(argo(`valuesObject: { url: 'https://me:${PASSWORD}@example.com' }`)),
  ],
])('a render that needs %s stays in memory', (_, files) => {
  const { cache, run } = setUp(files);
  const { output } = run('check');
  expect(run('check').output).toEqual(output);
  expect(Object.values(readFolder(cache)).join()).not.toContain(PASSWORD);
});

test('the unfiltered entries of an earlier release are deleted', () => {
  const { cache, report } = setUp(CHART);
  writeFiles(cache, { [`renders/${'0'.repeat(64)}`]: configMap() });
  report();
  expect(Object.values(readFolder(cache)).join()).not.toContain(PASSWORD);
});

test('a render is cached without its Secrets', () => {
  const { report } = setUp({ ...inBase(secret()), ...inChart(secret()) });
  expect(report()).toEqual({ replicas: [1, 1], runs: ['helm', 'kustomize'] });
  expect(report()).toEqual({ replicas: [1, 1], runs: [] });
});

test.each([
  ['a plain file is edited', { 'plain.yaml': pod('limits: { cpu: 1, memory: 1GB }') }],
  ['a file is added', { 'new/pod.yaml': pod('limits: { cpu: 1, memory: 1GB }') }],
  ['a git-ignored template is added', { 'chart/templates/hidden.yaml': pod('limits: { cpu: 1, memory: 1GB }') }],
  ['a file is no longer ignored', { '.gitignore': '' }],
  ['a config is added', { '.kube-headroom.yaml': 'rules: { missing-cpu-limit: error }' }],
])('the verdict of a check is not repeated after %s', (_, change) => {
  const { root, run } = setUp({
    ...CHART,
    'plain.yaml': pod('limits: { memory: 1Gi }'),
    'hidden.yaml': pod('limits: { cpu: 1, memory: 1GB }'),
    '.gitignore': 'hidden.yaml',
  });
  const { output } = run('check');
  expect(run('check')).toEqual({ output, runs: [] });
  writeFiles(root, change);
  const { output: changed } = run('check');
  expect(changed).not.toEqual(output);
  expect(changed).toEqual(run('check', { KUBE_HEADROOM_CACHE: folderWith() }).output);
});

test('a check runs its programs again when their version changes', () => {
  const { run } = setUp(CHART);
  run('check');
  expect(run('check', { VERSION: 'next' }).runs).toEqual(['helm']);
});
