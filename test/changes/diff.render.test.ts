// `diff` and `check --since` on charts, overlays, Argo CD and Flux, with the real programs and real repositories.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  application,
  chartFile,
  chartWith,
  fluxKustomization,
  fluxSource,
  helmRelease,
  inFolder,
} from '../support/deployers';
import { EVERYWHERE } from '../support/fixture';
import { commit, edit, NO_CHANGE, repositoryWith, runDiff } from '../support/git';
import { app, REPO } from '../support/gitops';
import { deployment, documents, object, quota } from '../support/manifests';
import { cli, folderWith, pathWith, runCheck, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

const CHART = inFolder('chart', { 'Chart.yaml': chartFile('web'), ...chartWith(1) });
const argo = (source, name = 'web', cluster = 'prod') =>
  application(`repoURL: '${REPO}', ${source}`)
    .replace('name: web', `name: ${name}`)
    .replace('name: prod', `name: ${cluster}`);
const inEach = (environment) => ({
  [`apps/${environment}.yaml`]: argo(
    `path: chart, helm: { releaseName: web, valueFiles: [values-${environment}.yaml] }`,
    `web-${environment}`,
    environment,
  ),
  [`chart/values-${environment}.yaml`]: '# Sizes\nreplicas: 2\n',
});
const ARGO = { ...CHART, ...inEach('dev'), ...inEach('prod') };
const overlay = (folder, base = '../base', replicas = 2) => ({
  [`${folder}/kustomization.yaml`]: `resources: [${base}]\nreplicas: [{ name: web, count: ${replicas} }]\n`,
});
const BASE = {
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': deployment(1, 'requests: { cpu: 1, memory: 512m }'),
};
const OVERLAYS = { ...BASE, ...overlay('dev'), ...overlay('prod') };
const release = (more = '', name = 'web') =>
  helmRelease('chart: ./chart', { name, source: 'kind: GitRepository, name: flux-system', more });
const FLUX = {
  ...CHART,
  'clusters/prod/apps.yaml': fluxKustomization('./apps'),
  'apps/kustomization.yaml': 'resources: [web.yaml]\n',
  'apps/web.yaml': release('values: { replicas: 2 }'),
};
const BROKEN = '{{ fail "oops" }}';

const changed = (before, after) => edit(repositoryWith(before, REPO), after);
const diffOf = (before, after, args = []) => runDiff(changed(before, after), args);

test("a values file changes its own environment, and the workload is shown at that file's line", () => {
  const diff = diffOf(ARGO, { 'chart/values-prod.yaml': '# Sizes\nreplicas: 40\n' });
  expect(diff.summary).toBe('prod requests 38Gi more memory and 38 more CPU, about $990 more per month.');
  expect(diff.workloads).toMatchObject([
    { environment: 'prod', namespace: 'shop', setAt: { file: 'chart/values-prod.yaml', line: 2 } },
  ]);
});

test('a new workload is shown at the values that size it, and not at a template that is as it was', () => {
  expect(diffOf(ARGO, inEach('qa')).workloads).toMatchObject([
    { before: null, setAt: { file: 'chart/values-qa.yaml', line: 2 } },
  ]);
});

const WORKER = chartWith(1)['templates/web.yaml'].replace('{{ .Release.Name }}', 'worker');

test.each([
  [
    "a chart's defaults",
    ARGO,
    { 'chart/values.yaml': chartWith(1)['values.yaml'].replace('cpu: 1', 'cpu: 2') },
    ['dev web 2>2', 'prod web 2>2'],
  ],
  ['a new template', ARGO, { 'chart/templates/worker.yaml': WORKER }, ['dev worker ->2', 'prod worker ->2']],
  [
    'a removed template',
    { ...ARGO, 'chart/templates/worker.yaml': WORKER },
    { 'chart/templates/worker.yaml': undefined },
    ['dev worker 2>-', 'prod worker 2>-'],
  ],
  ['a removed Application', ARGO, { 'apps/dev.yaml': undefined, 'chart/values-dev.yaml': undefined }, ['dev web 2>-']],
  ['a new Application', ARGO, inEach('qa'), ['qa web ->2']],
  ['a removed chart', ARGO, { apps: undefined, chart: undefined }, ['dev web 2>-', 'prod web 2>-']],
  ['an overlay', OVERLAYS, overlay('prod', '../base', 5), ['prod web 2>5']],
  ['a removed overlay', OVERLAYS, { dev: undefined }, ['dev web 2>-']],
  [
    'a base',
    OVERLAYS,
    { 'base/web.yaml': BASE['base/web.yaml'].replace('cpu: 1', 'cpu: 2') },
    ['dev web 2>2', 'prod web 2>2'],
  ],
  ["a HelmRelease's values", FLUX, { 'apps/web.yaml': release('values: { replicas: 3 }') }, ['prod web 2>3']],
  [
    'a new HelmRelease',
    FLUX,
    { 'apps/kustomization.yaml': 'resources: [web.yaml, api.yaml]\n', 'apps/api.yaml': release('', 'api') },
    ['prod api ->1'],
  ],
  [
    'a file that is given to Helm by name',
    {
      ...CHART,
      'chart/count.txt': '2',
      'app.yaml': argo('path: chart, helm: { fileParameters: [{ name: replicas, path: count.txt }] }'),
    },
    { 'chart/count.txt': '3' },
    ['prod web 2>3'],
  ],
])('follows %s', (_, before, after, changes) => {
  expect(diffOf(before, after)).toMatchObject({ changes, gaps: [] });
});

const without = (folder, files) => ({ [folder]: undefined, ...files });

test.each([
  ['a moved overlay', OVERLAYS, without('prod', overlay('envs/production', '../../base'))],
  [
    'a moved base',
    OVERLAYS,
    without('base', {
      ...inFolder('common', BASE),
      ...overlay('dev', '../common/base'),
      ...overlay('prod', '../common/base'),
    }),
  ],
  ['a moved chart that stands alone', CHART, without('chart', inFolder('charts', CHART))],
  [
    'a moved Application',
    ARGO,
    without('apps', { 'argo/all.yaml': documents(ARGO['apps/dev.yaml'], ARGO['apps/prod.yaml']) }),
  ],
  ['plain files that get a kustomization', { 'base/web.yaml': BASE['base/web.yaml'] }, BASE],
  [
    'values that move into the release',
    ARGO,
    {
      'chart/values-prod.yaml': undefined,
      'apps/prod.yaml': argo('path: chart, helm: { releaseName: web, valuesObject: { replicas: 2 } }', 'web-prod'),
    },
  ],
])('%s is no change', (_, before, after) => {
  expect(diffOf(before, after, ['--fail-on', 'warning'])).toMatchObject(NO_CHANGE);
});

test.each([
  ['a chart', ARGO, { 'chart/templates/oops.yaml': BROKEN }, ['web-dev', 'web-prod']],
  ['an overlay', OVERLAYS, overlay('prod', '../nowhere'), ['prod']],
  [
    'a base of all overlays',
    OVERLAYS,
    { 'base/kustomization.yaml': 'resources: [web.yaml, nowhere.yaml]\n' },
    ['dev', 'prod'],
  ],
  [
    'the Kustomization that makes a HelmRelease',
    FLUX,
    { 'apps/kustomization.yaml': 'resources: [web.yaml, nowhere.yaml]\n' },
    ['apps'],
  ],
])(
  'where %s fails on one side, its workloads are unknown, and neither added nor removed',
  (_, sound, breakage, names) => {
    const root = changed(sound, breakage);
    const breaking = runDiff(root);
    expect(breaking).toMatchObject({ changes: [], cured: [], gaps: names.map((name) => `${name} after failed`) });
    expect(breaking.summary).toMatch(/could not be compared\.$/);
    expect(breaking.summary).not.toMatch(/less|more/);
    expect(breaking).toMatchObject({ status: 1, diagnostics: names.map(() => ({ rule: 'render-failed' })) });
    commit(root);
    edit(root, { ...Object.fromEntries(Object.keys(breakage).map((name) => [name, undefined])), ...sound });
    expect(runDiff(root)).toMatchObject({
      changes: [],
      gaps: names.map((name) => `${name} before failed`),
      diagnostics: [],
    });
  },
);

const OVERSIZED = 'resources: { requests: { memory: 2Gi }, limits: { memory: 1Gi } }\n';
const PATCH = `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec: { template: { spec: { containers: [{ name: app, ${OVERSIZED.trim()} }] } } }\n`;

test.each([
  [
    'a patch',
    { ...OVERLAYS, 'prod/patch.yaml': PATCH },
    { 'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: patch.yaml }]\n' },
  ],
  [
    'a values file',
    { ...ARGO, 'chart/sizes.yaml': OVERSIZED },
    { 'apps/qa.yaml': argo('path: chart, helm: { valueFiles: [sizes.yaml] }', 'web-qa', 'qa') },
  ],
  [
    'a file with a new name and a new size',
    { 'a/web.yaml': documents(app('web', { replicas: 4 }), quota('pods: 3')) },
    {
      'a/web.yaml': documents(app('web', { replicas: 400 }), quota('pods: 3')),
      'a/kustomization.yaml': 'namePrefix: x-\nresources: [web.yaml]\n',
    },
  ],
  [
    'an overlay of another name and size',
    { ...BASE, ...overlay('staging'), 'base/web.yaml': app('web', { memory: '1Gi' }) },
    { staging: undefined, ...overlay('prod', '../base', 9) },
  ],
])('an error in %s fails the gate when that is first put to use', (_, before, after) => {
  expect(runCheck(changed(before, after), ['--since', 'HEAD']).status).toBe(1);
});

test.each([
  ['a chart', CHART, 'path: chart'],
  ['an overlay', { ...BASE, ...overlay('live', '../base', 1) }, 'path: live'],
  ['a plain folder', { 'plain/web.yaml': app('web', { memory: '1Gi' }) }, 'path: plain'],
])('%s that gains or loses its Application changes that environment alone', (_, files, source) => {
  const deployer = { 'app.yaml': argo(source) };
  expect(diffOf(files, deployer, ['--fail-on', 'warning'])).toMatchObject({ changes: ['prod web ->1'], status: 0 });
  expect(diffOf({ ...files, ...deployer }, { 'app.yaml': undefined })).toMatchObject({
    changes: ['prod web 1>-'],
    status: 0,
  });
});

test('an ApplicationSet that cannot be followed is named when its chart changes', () => {
  const template = `{ metadata: { name: web }, spec: { destination: { name: '{{name}}' }, source: { repoURL: '${REPO}', path: chart } } }`;
  const set = object(
    'argoproj.io/v1alpha1',
    'ApplicationSet',
    'all',
    `spec: { generators: [{ clusters: {} }], template: ${template} }`,
  );
  expect(diffOf({ ...CHART, 'set.yaml': set }, inFolder('chart', chartWith(3))).gaps).toEqual(['all both unsupported']);
});

test('a chart that fails in several environments is told once, and gives no namespace an entry', () => {
  const root = changed(
    { ...FLUX, 'clusters/dev/apps.yaml': FLUX['clusters/prod/apps.yaml'] },
    { 'chart/templates/oops.yaml': BROKEN },
  );
  expect(cli(root, ['diff']).stdout.match(/.*helm failed.*/g)).toEqual([
    expect.stringMatching(/apps\/web.yaml:3: HelmRelease web no longer renders: helm failed.*\(in dev and prod\)/),
  ]);
  expect(runDiff(root)).toMatchObject({ namespaces: [], gaps: ['web after failed', 'web after failed'] });
});

test('a release that fails hides no other that is removed beside it, and claims no room in the quota', () => {
  const before = {
    ...ARGO,
    'apps/plain.yaml': argo('path: plain', 'plain'),
    'plain/api.yaml': app('api'),
    'plain/quota.yaml': quota('requests.cpu: 1'),
  };
  const diff = diffOf(before, { 'chart/values-prod.yaml': 'resources: [', 'plain/api.yaml': undefined });
  expect(diff).toMatchObject({ changes: ['prod api 1>-'], gaps: ['web-prod after failed'] });
  expect(diff.summary).not.toContain('fits its quota again');
  expect(diff.cured.map(({ file }) => file)).toEqual(['plain/api.yaml']);
});

const remote = (name, more = '') => helmRelease(`chart: ${name}, version: 1.0.0`, { name, more });
const FAR = {
  'clusters/prod/apps.yaml': fluxKustomization('./apps'),
  'apps/source.yaml': fluxSource('HelmRepository', 'url: https://charts.example.com'),
};
const stored = (replicas) => object('v1', 'ConfigMap', 'sizes@shop', `data: { values.yaml: 'replicas: ${replicas}' }`);
const argoRemote = application(
  "repoURL: 'https://charts.example.com', chart: web, targetRevision: 1.0.0, helm: { valueFiles: [$values/sizes/web.yaml] }",
  `repoURL: '${REPO}', ref: values`,
);

test.each([
  [
    'its own values',
    { ...FAR, 'apps/web.yaml': remote('web') },
    { 'apps/web.yaml': remote('web', 'values: { replicas: 9 }') },
  ],
  [
    'a ConfigMap',
    {
      ...FAR,
      'apps/web.yaml': remote('web', 'valuesFrom: [{ kind: ConfigMap, name: sizes }]'),
      'apps/sizes.yaml': stored(1),
    },
    { 'apps/sizes.yaml': stored(9) },
  ],
  [
    'a values file',
    { ...FAR, 'argo.yaml': argoRemote, 'sizes/web.yaml': 'replicas: 1\n' },
    { 'sizes/web.yaml': 'replicas: 9\n' },
  ],
])('a chart that is not fetched is named when %s changes, and others are only summed up', (_, before, after) => {
  const diff = diffOf({ ...before, 'apps/other.yaml': remote('other') }, after);
  expect(diff).toMatchObject({ changes: [], gaps: ['web both unfetched'], notCountedUnchanged: [{ name: 'other' }] });
});

test('workloads that a chart which is not fetched may have replaced are not called removed', () => {
  const diff = diffOf({ ...FAR, 'apps/web.yaml': app('web@shop') }, { 'apps/web.yaml': remote('web') });
  expect(diff).toMatchObject({ changes: [], gaps: ['web after unfetched'] });
});

test('a quota that is lowered in one environment is new there alone, on a line that the change never touched', () => {
  const limited = (environment, cpu) => ({
    [`apps/${environment}-policy.yaml`]: argo(`path: policy/${environment}`, `policy-${environment}`, environment),
    [`policy/${environment}/quota.yaml`]: quota(`requests.cpu: ${cpu}`),
  });
  const root = changed({ ...ARGO, ...limited('dev', 1), ...limited('prod', 9) }, limited('prod', 1));
  expect(runCheck(root, ['--since', 'HEAD'])).toMatchObject({
    status: 1,
    findings: ['chart/values-prod.yaml:2 error quota-exceeded', 'policy/prod/quota.yaml:4 error quota-exceeded'],
  });
  expect(runCheck(root, ['chart/values-dev.yaml', '--since', 'HEAD'])).toMatchObject({ status: 0, findings: [] });
});

test('a template behind a link to a folder is compared as it was', () => {
  const root = repositoryWith({ ...ARGO, 'common/worker.yaml': WORKER.replace('{{ .Values.replicas }}', '4') }, REPO);
  symlinkSync('../../common', join(root, 'chart/templates/common'));
  commit(root);
  edit(root, { 'common/worker.yaml': undefined, 'common/cron.yaml': WORKER.replace('worker', 'cron') });
  expect(runDiff(root).changes.filter((one) => one.startsWith('prod'))).toEqual(['prod cron ->2', 'prod worker 4>-']);
});

test('only what reads a changed file is rendered twice, and a second run renders nothing', () => {
  const root = repositoryWith({ ...ARGO, ...inEach('qa'), ...OVERLAYS }, REPO);
  const log = join(folderWith(), 'log');
  const shim = (name) =>
    `[ "$1" = version ] || echo "$*" >> '${log}'\nexec '${requireProgram(name, `conda-forge's ${name}`)}' "$@"`;
  const env = {
    ...pathWith({
      helm: shim('helm'),
      kustomize: shim('kustomize'),
      git: `exec '${requireProgram('git', 'git')}' "$@"`,
    }),
    KUBE_HEADROOM_CACHE: folderWith(),
  };
  const runsOf = (action) => {
    writeFileSync(log, '');
    action();
    return readFileSync(log, 'utf8').split('\n').filter(Boolean);
  };
  runCheck(root, [], { env });
  edit(root, { 'chart/values-prod.yaml': 'replicas: 3\n' });
  // A template could open the file, so each release of the chart is rendered for both sides, and no overlay is.
  // The release that changes is rendered once more with markers, to find the line.
  const runs = runsOf(() => expect(runDiff(root, [], { env }).changes).toEqual(['prod web 2>3']));
  expect(runs.map((one) => /values-\w+/.exec(one)?.[0]).sort()).toEqual(
    ['dev', 'dev', 'prod', 'prod', 'prod', 'qa', 'qa'].map((name) => `values-${name}`),
  );
  expect(runsOf(() => expect(runDiff(root, [], { env }).changes).toEqual(['prod web 2>3']))).toEqual([]);
  commit(root);
  expect(runDiff(root, [], { env })).toMatchObject(NO_CHANGE);
});

test('with --no-render, what changed in a chart is named as not compared', () => {
  expect(diffOf(ARGO, { 'chart/values-prod.yaml': 'replicas: 3\n' }, ['--no-render'])).toMatchObject({
    changes: [],
    gaps: ['web-prod both off'],
  });
});

test('the hints of a values file say how each environment differs from the last commit', async () => {
  const values = (cpu, memory) => `replicas: 1\nresources:\n  requests: { cpu: ${cpu}, memory: ${memory} }\n`;
  const root = changed({ ...ARGO, 'chart/values.yaml': values(1, '1Gi') }, { 'chart/values.yaml': values(1, '2Gi') });
  const server = await startLanguageServer(root);
  const uri = server.uri('chart/values.yaml');
  const onBlock = async () =>
    (await server.request('textDocument/inlayHint', { textDocument: { uri }, range: EVERYWHERE })).find(
      ({ position }) => position.line === 1,
    );
  await server.open(uri, values(1, '2Gi'));
  await expect.poll(onBlock).toMatchObject({ label: 'Burstable · 2 pods: 2 CPU, 4Gi · +2Gi in dev and prod' });
  await server.open(server.uri('chart/values-prod.yaml'), 'replicas: 20\n');
  await expect.poll(onBlock).toMatchObject({
    label: expect.stringMatching(/^Burstable · .*4Gi–40Gi · \+18 CPU, \+38Gi in prod, 1 other change$/),
    tooltip: 'Since the last commit: +18 CPU, +38Gi in prod; +2Gi in dev.',
  });
});
