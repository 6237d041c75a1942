// Right-sizing dev must leave a file alone when an environment that is not counted may use it too.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { app, BASE, CHART, chartIn, gitConfig, OTHER_REPO, REPO, withSpec } from '../support/gitops';
import { documents, object } from '../support/manifests';
import { cli, folderWith } from '../support/on-disk';

const USAGE = `kube-headroom-usage: 1
context: dev
---
namespace: shop
source: prometheus
date: "${new Date().toISOString()}"
containers:
  Deployment/web/app:
    hours: 168
    pods: 4
    samples: 4320
    cpu: { typical: 50m, p95: 100m, peak: 120m }
    memory: { typical: 100Mi, peak: 110Mi, kills: 0 }
`;
const LARGE = 'resources: { requests: { cpu: 2 } }\n';

const here = (path, more = '') => `{ repoURL: "${REPO}", path: "${path}", ${more} }`;
const withValues = (...files) => `helm: { releaseName: web, valueFiles: ${JSON.stringify(files)} }`;
const application = (cluster, ...sources) =>
  withSpec('argoproj.io/v1alpha1', 'Application', `web-${cluster}@argocd`, [
    `destination: { name: ${cluster}, namespace: shop }`,
    `sources: [${sources.join(', ')}]`,
  ]);
const applicationSet = (source, generator = 'clusters: {}') =>
  withSpec('argoproj.io/v1alpha1', 'ApplicationSet', 'fleet@argocd', [
    `generators: [{ ${generator} }]`,
    'template:',
    '  metadata: { name: "web-{{name}}" }',
    `  spec: { destination: { name: "{{name}}", namespace: shop }, source: ${source} }`,
  ]);
const remoteChart = (file) => [
  `{ repoURL: "https://charts.example.com", chart: web, targetRevision: 1.0.0, ${withValues(file)} }`,
  `{ repoURL: "${REPO}", ref: values }`,
];

/** The files that right-sizing changes. */
function rightSize(files) {
  const root = folderWith({
    '.git/config': gitConfig(REPO),
    '.kube-headroom.yaml': 'targets: [{ name: dev, context: dev }]\n',
    '.kube-headroom/usage/dev.yaml': USAGE,
    ...files,
  });
  const { stdout } = cli(root, ['check']);
  expect(stdout).toContain('[request-above-use]');
  cli(root, ['check', '--fix', '--unsafe', '--rule=request-above-use']);
  return Object.keys(files).filter((name) => readFileSync(join(root, name), 'utf8') !== files[name]);
}

const DEV_CHART = {
  ...CHART,
  'chart/common.yaml': LARGE,
  'apps/dev.yaml': application('dev', here('chart', withValues('common.yaml'))),
};
const BROKEN = '{{ fail "broken" }}\n';

const otherUsersOf = (file) => ({
  'a chart that is not fetched': { 'apps/prod.yaml': application('prod', ...remoteChart(`$values/chart/${file}`)) },
  'a render that fails': {
    ...chartIn('other', '', BROKEN),
    'apps/prod.yaml': application('prod', here('other', withValues(`../chart/${file}`))),
  },
  'a cluster generator': { 'apps/set.yaml': applicationSet(here('chart', withValues(file))) },
  'a templated name': {
    'apps/set.yaml': applicationSet(here('chart', withValues(`${file.slice(0, 3)}{{metadata.labels.tier}}.yaml`))),
  },
  "a plugin's variable": {
    'apps/prod.yaml': application(
      'prod',
      here('chart', `plugin: { env: [{ name: ARGS, value: "--values=${file}" }] }`),
    ),
  },
  'a plugin': { 'apps/prod.yaml': application('prod', here('chart', `plugin: { name: own }, ${withValues(file)}`)) },
  'an Application that does not parse': {
    'apps/prod.yaml': `${application('prod', here('chart', withValues(file)))}  broken: [\n`,
  },
  'a Helmfile': { 'helmfile.yaml': `releases: [{ name: web, chart: ./chart, values: [chart/${file}] }]` },
  'a templated Helmfile': { 'helmfile.d/web.yaml.gotmpl': `releases:\n- values:\n  - ../chart/${file}\n` },
  'a template of an Application': { 'apps/prod.yaml.j2': application('prod', here('other', withValues(file))) },
  'an app of apps that fails': chartIn('root', '', BROKEN + application('prod', here('other', withValues(file)))),
});

test.each(Object.entries(otherUsersOf('common.yaml')))('a values file stays if %s names it', (_, files) => {
  expect(rightSize({ ...DEV_CHART, ...files })).toEqual([]);
});

test.each(Object.entries(otherUsersOf('prod.yaml')).filter(([name]) => !name.includes('parse')))(
  'a values file is right-sized if %s names another file',
  (_, files) => {
    expect(rightSize({ ...DEV_CHART, 'chart/prod.yaml': LARGE, ...files })).toEqual(['chart/common.yaml']);
  },
);

test("the value goes into dev's own file, above the one that is shared", () => {
  const files = {
    ...DEV_CHART,
    'chart/dev.yaml': 'replicas: 2\n',
    'apps/dev.yaml': application('dev', here('chart', withValues('common.yaml', 'dev.yaml'))),
    'apps/prod.yaml': application('prod', ...remoteChart('$values/chart/common.yaml')),
  };
  expect(rightSize(files)).toEqual(['chart/dev.yaml']);
});

const PLAIN = { 'web/web.yaml': app('web', { cpu: 2 }), 'apps/dev.yaml': application('dev', here('web')) };
const MATRIX = (folders) =>
  `matrix: { generators: [{ clusters: {} }, { git: { repoURL: "${REPO}", directories: [{ path: "${folders}" }] } }] }`;

test.each([
  ['its folder', applicationSet(here('web')), []],
  ['a folder above it', applicationSet(here('.', 'directory: { recurse: true }')), []],
  ['generated folders, with its own among them', applicationSet(here('{{path}}'), MATRIX('w*')), []],
  ['other generated folders', applicationSet(here('{{path}}'), MATRIX('infra/*')), ['web/web.yaml']],
  ['that folder of another repository', applicationSet(`{ repoURL: "${OTHER_REPO}", path: web }`), ['web/web.yaml']],
])('a plain file beside a set that names %s', (_, set, changed) => {
  expect(rightSize({ ...PLAIN, 'apps/set.yaml': set })).toEqual(changed);
});

test.each([
  ['dev', []],
  ['prod', []],
  ['base', ['dev/kustomization.yaml']],
])('an overlay beside a set that names the kustomization in %s', (folder, changed) => {
  const files = {
    ...BASE,
    'base/web.yaml': app('web', { cpu: 2 }),
    'dev/kustomization.yaml': 'resources:\n  - ../base\n',
    ...(folder === 'prod' && { 'prod/kustomization.yaml': 'resources:\n  - ../dev\n' }),
    'apps/all.yaml': documents(application('dev', here('dev')), applicationSet(here(folder))),
  };
  expect(rightSize(files)).toEqual(changed);
});

test.each([
  ['dev', []],
  ['base', ['dev/kustomization.yaml']],
])('an overlay beside a kustomization that does not parse, and that builds on %s', (folder, changed) => {
  const files = {
    ...BASE,
    'base/web.yaml': app('web', { cpu: 2 }),
    'dev/kustomization.yaml': 'resources:\n  - ../base\n',
    'prod/kustomization.yaml': `resources:\n  - ../${folder}\n  labels: [\n`,
    'apps/all.yaml': documents(application('dev', here('dev')), application('prod', here('prod'))),
  };
  expect(rightSize(files)).toEqual(changed);
});

test("a ConfigMap stays if another cluster's HelmRelease, whose chart is not fetched, takes values from it", () => {
  const source = 'sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system }';
  const cluster = (...paths) =>
    documents(
      ...paths.map((path) =>
        withSpec('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `${path}@flux-system`, [`path: ${path}`, source]),
      ),
    );
  const release = (chart) =>
    withSpec('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web@shop', [
      `chart: { spec: { ${chart} } }`,
      'valuesFrom: [{ kind: ConfigMap, name: sizes }]',
    ]);
  const files = {
    ...CHART,
    'shared/sizes.yaml': object('v1', 'ConfigMap', 'sizes@shop', `data:\n  values.yaml: |\n    ${LARGE}`),
    'dev/web.yaml': release(`chart: chart, ${source}`),
    'prod/web.yaml': documents(
      withSpec('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'charts@shop', ['url: https://charts.example.com']),
      release('chart: web, sourceRef: { kind: HelmRepository, name: charts }'),
    ),
    'clusters/dev/apps.yaml': cluster('shared', 'dev'),
    'clusters/prod/apps.yaml': cluster('shared', 'prod'),
  };
  expect(rightSize(files)).not.toContain('shared/sizes.yaml');
  expect(rightSize({ ...files, 'clusters/prod/apps.yaml': cluster('prod') })).toContain('shared/sizes.yaml');
});

test("a ConfigMap stays if another cluster's Kustomization, whose source is not fetched, takes variables from it", () => {
  const kustomization = (path, source, ...more) =>
    withSpec('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `${path}@flux-system`, [
      `path: ${path}`,
      `sourceRef: { kind: GitRepository, name: ${source} }`,
      ...more,
    ]);
  const shared = kustomization('shared', 'flux-system');
  const takesSizes = 'postBuild: { substituteFrom: [{ kind: ConfigMap, name: sizes }] }';
  const far = documents(
    withSpec('source.toolkit.fluxcd.io/v1', 'GitRepository', 'far@flux-system', [`url: ${OTHER_REPO}`]),
    kustomization('far', 'far', takesSizes),
  );
  const files = {
    'shared/sizes.yaml': object('v1', 'ConfigMap', 'sizes@flux-system', 'data:\n  CPU: 2000m\n'),
    'dev/web.yaml': app('web', { cpu: '"${CPU}"' }),
    'clusters/dev/apps.yaml': documents(shared, kustomization('dev', 'flux-system', takesSizes)),
    'clusters/prod/apps.yaml': documents(shared, far),
  };
  expect(rightSize(files)).not.toContain('shared/sizes.yaml');
  expect(rightSize({ ...files, 'clusters/prod/apps.yaml': far })).toContain('shared/sizes.yaml');
});
