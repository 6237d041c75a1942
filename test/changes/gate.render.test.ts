// The exit codes of `diff` and `check --since` where something cannot be rendered, with the real programs.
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
import { edit, NO_CHANGE, repositoryWith, runDiff } from '../support/git';
import { app, REPO } from '../support/gitops';
import { object, quota } from '../support/manifests';
import { cli, pathWith, runCheck } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

const CHART = inFolder('chart', { 'Chart.yaml': chartFile('web'), ...chartWith(1) });
const argo = (source, name = 'web') =>
  application(`repoURL: '${REPO}', ${source}`).replace('name: web', `name: ${name}`);
const ARGO = {
  ...CHART,
  'chart/values-prod.yaml': 'replicas: 2\n',
  'apps/web.yaml': argo('path: chart, helm: { valueFiles: [values-prod.yaml] }'),
  'apps/policy.yaml': argo('path: policy', 'policy'),
  'policy/quota.yaml': quota('requests.cpu: 8'),
};
const BROKEN = { 'chart/templates/oops.yaml': '{{ fail "oops" }}' };
const changed = (before, after) => edit(repositoryWith(before, REPO), after);

/** The exit code, which `diff` and `check --since` must agree on. */
function gate(root, flags = [], options = {}) {
  const { status } = cli(root, ['diff', 'HEAD', ...flags], options);
  expect(cli(root, ['check', '--since', 'HEAD', ...flags], options).status).toBe(status);
  return status;
}

test.each([
  ['a template error beside an overrun', { ...BROKEN, 'chart/values-prod.yaml': 'replicas: 40\n' }, 'oops'],
  ['a deleted values file', { 'chart/values-prod.yaml': undefined }, 'values-prod.yaml'],
  ['a deleted chart', { chart: undefined }, 'its path chart'],
  ['a misspelt path', { 'apps/policy.yaml': argo('path: polcy', 'policy') }, 'polcy'],
])("%s is an error with the program's message", (_, after, words) => {
  const root = changed(ARGO, after);
  expect([gate(root), gate(root, ['--allow-incomplete'])]).toEqual([1, 1]);
  expect(runCheck(root, ['--since', 'HEAD']).diagnostics).toMatchObject([
    { rule: 'render-failed', severity: 'error', message: expect.stringContaining(words) },
  ]);
});

test('a chart that nothing deploys is not called removed when it breaks', () => {
  const root = changed({ ...CHART, 'chart/values-prod.yaml': 'replicas: 2\n' }, BROKEN);
  expect(runDiff(root)).toMatchObject({ status: 1, changes: [] });
});

test('a chart that was broken before fails the gate only for a changed size, and its repair passes', () => {
  const before = { ...ARGO, ...BROKEN };
  expect(gate(changed(before, { 'chart/values-prod.yaml': 'replicas: 2\ntag: v2\n' }))).toBe(0);
  expect(gate(changed(before, { 'chart/values-prod.yaml': 'replicas: 40\n' }))).toBe(2);
  expect(gate(changed(before, { 'chart/templates/oops.yaml': undefined }), ['--require-complete'])).toBe(0);
});

test('with render-failed turned off, a size in the broken chart still fails the gate', () => {
  const before = { ...ARGO, '.kube-headroom.yaml': 'rules: { render-failed: off }' };
  expect(gate(changed(before, { ...BROKEN, 'chart/values-prod.yaml': 'replicas: 40\n' }))).toBe(2);
});

test.each([
  ['is missing', {}, []],
  ['times out', { helm: 'exec sleep 60' }, ['--timeout', '0.2']],
])('a program that %s fails check, and the gate where the change needs it', (_, scripts, flags) => {
  const options = { env: pathWith({ ...scripts, git: `exec '${requireProgram('git', 'git')}' "$@"` }) };
  const root = changed(ARGO, { 'README.md': 'Hello' });
  expect(cli(root, ['check', ...flags], options)).toMatchObject({ status: 2, stderr: /--allow-incomplete/ });
  expect(cli(root, ['check', '--allow-incomplete', ...flags], options).status).toBe(0);
  expect(gate(root, flags, options)).toBe(0);
  expect(gate(edit(root, { 'policy/quota.yaml': quota('requests.cpu: 1') }), flags, options)).toBe(2);
  expect(gate(changed(ARGO, { 'chart/values-prod.yaml': 'replicas: 2\ntag: v2\n' }), flags, options)).toBe(2);
});

const release = (more = '', version = '1.0.0') => helmRelease(`chart: web, version: ${version}`, { more });
const stored = (text) => object('v1', 'ConfigMap', 'sizes@shop', `data:\n  values.yaml: |\n    ${text}`);
const FLUX = {
  'clusters/prod/apps.yaml': fluxKustomization('./apps'),
  'apps/source.yaml': fluxSource('HelmRepository', 'url: https://charts.example.com'),
  'apps/web.yaml': release('values: { replicas: 2, tag: v1 }\n  valuesFrom: [{ kind: ConfigMap, name: sizes }]'),
  'apps/sizes.yaml': stored('instances: 1'),
};
const TARGETED = {
  ...FLUX,
  'apps/web.yaml': release('valuesFrom: [{ kind: ConfigMap, name: sizes, valuesKey: pods, targetPath: replicaCount }]'),
  'apps/sizes.yaml': object('v1', 'ConfigMap', 'sizes@shop', 'data: { pods: "2" }'),
};
const remote = (file, version = '1.0.0') =>
  application(
    `repoURL: 'https://charts.example.com', chart: web, targetRevision: ${version}, helm: { valueFiles: [$values/sizes/${file}] }`,
    `repoURL: '${REPO}', ref: values`,
  );
const REMOTE = {
  'app.yaml': remote('small.yaml'),
  'sizes/small.yaml': 'replicas: 1\n',
  'sizes/large.yaml': 'replicas: 9\n',
};
const UMBRELLA = {
  ...ARGO,
  'chart/Chart.yaml': chartFile(
    'web',
    "dependencies: [{ name: db, version: 1.0.0, repository: 'https://charts.example.com' }]",
  ),
};
const set = (version) =>
  object(
    'argoproj.io/v1alpha1',
    'ApplicationSet',
    'all',
    `spec:\n  generators: [{ plugin: {} }]\n  template:\n    metadata: { name: web }\n    spec:\n      destination: { name: '{{name}}' }\n      source: { repoURL: '${REPO}', targetRevision: ${version}, path: chart, helm: { valueFiles: ['values-{{name}}.yaml'] } }`,
  );
const SET = { ...CHART, 'chart/values-prod.yaml': 'replicas: 2\n', 'set.yaml': set('main') };
const operated = (replicas, image = 'a') =>
  object(
    'example.com/v1',
    'Cache',
    'a',
    `spec: { image: ${image}, replicas: ${replicas}, resources: { limits: { cpu: 1 } } }`,
  );
const replaced = (files, name, from, to) => ({ [name]: files[name].replace(from, to) });

test.each([
  ["a release's own values", FLUX, replaced(FLUX, 'apps/web.yaml', 'replicas: 2', 'replicas: 9'), ['apps/web.yaml:6']],
  ['a ConfigMap', FLUX, { 'apps/sizes.yaml': stored('instances: 9') }, ['apps/sizes.yaml:6']],
  ["a chart's version", FLUX, replaced(FLUX, 'apps/web.yaml', '1.0.0', '2.0.0'), []],
  [
    'a new release',
    { 'README.md': '' },
    { 'app.yaml': application("repoURL: 'https://charts.example.com', chart: web") },
    [],
  ],
  ['a key with a targetPath', TARGETED, replaced(TARGETED, 'apps/sizes.yaml', '"2"', '"9"'), ['apps/sizes.yaml:4']],
  ['a values file', REMOTE, { 'sizes/small.yaml': 'replicas: 3\n' }, ['sizes/small.yaml:1']],
  [
    'the choice of a values file',
    REMOTE,
    { 'app.yaml': remote('large.yaml') },
    ['sizes/large.yaml:1', 'sizes/small.yaml:1'],
  ],
  ['values beside a dependency', UMBRELLA, { 'chart/values-prod.yaml': 'replicas: 3\n' }, ['chart/values-prod.yaml:1']],
  ["a dependency's version", UMBRELLA, replaced(UMBRELLA, 'chart/Chart.yaml', '1.0.0,', '2.0.0,'), []],
  [
    'values of a set that is not followed',
    SET,
    { 'chart/values-prod.yaml': 'replicas: 3\n' },
    ['chart/values-prod.yaml:1'],
  ],
  ['the revision of such a set', SET, { 'set.yaml': set('v2') }, []],
  ['a resource of an unknown kind', { 'a.yaml': operated(1) }, { 'a.yaml': operated(9) }, ['a.yaml:4']],
  ['values that no Application names', ARGO, { 'chart/values-qa.yaml': 'replicas: 3\n' }, ['chart/values-qa.yaml:1']],
  ["a chart's key in a file elsewhere", ARGO, { 'envs/prod.yaml': 'replicas: 3\n' }, ['envs/prod.yaml:1']],
])('what is not counted fails the gate for a change to %s', (_, before, after, places) => {
  const root = changed(before, after);
  expect([gate(root), gate(root, ['--allow-incomplete'])]).toEqual([2, 0]);
  const sizes = runDiff(root).notCounted.flatMap((gap) => gap.sizes);
  expect(sizes.map(({ file, line }) => `${file}:${line}`).sort()).toEqual(places);
});

test.each([
  ["a release's own values", FLUX, replaced(FLUX, 'apps/web.yaml', 'v1 }', 'v2 }')],
  ['a values file', REMOTE, { 'sizes/small.yaml': 'tag: v2\nreplicas: 1\n' }],
  ['values beside a dependency', UMBRELLA, { 'chart/values-prod.yaml': 'replicas: 2\ntag: v2\n' }],
  ['a resource of an unknown kind', { 'a.yaml': operated(1) }, { 'a.yaml': operated(1, 'b') }],
])('an image tag in %s gives a note, which only --require-complete fails', (_, before, after) => {
  const root = changed(before, after);
  expect([gate(root), gate(root, ['--require-complete'])]).toEqual([0, 2]);
  expect(runDiff(root).notCounted).toMatchObject([{ side: 'both', blocking: false }]);
});

test('beside a remote base, only a patch that reaches no local workload fails the gate', () => {
  const patch = (name, cpu) =>
    object(
      'apps/v1',
      'Deployment',
      name,
      `spec: { template: { spec: { containers: [{ name: app, resources: { requests: { cpu: ${cpu} } } }] } } }`,
    );
  const before = {
    'kustomization.yaml': `resources: [web.yaml, 'https://git.example.com/far.git//base?ref=v1']
patches: [{ path: near.yaml }, { path: far.yaml, target: { name: far } }]`,
    'web.yaml': app('web', { memory: '1Gi' }),
    'near.yaml': patch('web', '100m'),
    'far.yaml': patch('far', '100m'),
  };
  expect(gate(changed(before, { 'near.yaml': patch('web', '200m') }))).toBe(0);
  expect(gate(changed(before, { 'web.yaml': app('web', { memory: '1Gi', replicas: 5 }) }))).toBe(0);
  expect(gate(changed(before, { 'far.yaml': patch('far', '200m') }))).toBe(2);
  const added = replaced(before, 'kustomization.yaml', /\]$/, ', { path: more.yaml, target: { name: other } }]');
  expect(gate(changed({ ...before, 'more.yaml': patch('other', '1') }, added))).toBe(2);
  expect(gate(changed(before, replaced(before, 'kustomization.yaml', 'ref=v1', 'ref=v2')))).toBe(2);
});

test('check --since fails for a named file that a generator passes to a release', () => {
  const before = {
    ...FLUX,
    'apps/sizes.yaml': 'replicas: 2\n',
    'apps/kustomization.yaml': `resources: [source.yaml, web.yaml]
configMapGenerator: [{ name: sizes, namespace: shop, files: [values.yaml=sizes.yaml], options: { disableNameSuffixHash: true } }]`,
  };
  const root = changed(before, { 'apps/sizes.yaml': 'replicas: 9\n' });
  expect(cli(root, ['check', 'apps/sizes.yaml', '--since', 'HEAD']).status).toBe(2);
});

test('a value that reaches only a ConfigMap fails the gate, unless it is unused', () => {
  const values = (agent, spare) => ({
    'chart/values.yaml': `agent: { memory: ${agent} }\nspare: { memory: ${spare} }\n`,
  });
  const before = {
    'chart/Chart.yaml': chartFile('web'),
    'chart/templates/agent.yaml': object(
      'v1',
      'ConfigMap',
      'agent',
      'data:\n  pod: |\n    limits: {{ toJson .Values.agent }}',
    ),
    ...values('1Gi', '1Gi'),
  };
  expect([gate(changed(before, values('8Gi', '1Gi'))), gate(changed(before, values('1Gi', '8Gi')))]).toEqual([2, 0]);
});

test('inline values that change from text to an object are no changed size', () => {
  const withInline = (helm) => ({
    'app.yaml': application(`repoURL: 'https://charts.example.com', chart: web, helm: { ${helm} }`),
  });
  expect(
    gate(changed(withInline('values: "replicaCount: 2\\n"'), withInline('valuesObject: { replicaCount: 2 }'))),
  ).toBe(0);
});

test('a size in the element of a set that is not counted fails the gate', () => {
  const withElement = (count) => ({
    'set.yaml': object(
      'argoproj.io/v1alpha1',
      'ApplicationSet',
      'all',
      `spec:\n  generators: [{ list: { elements: [{ name: prod, pods: "${count}" }] } }]\n  template:\n    metadata: { name: web }\n    spec:\n      destination: { name: '{{name}}' }\n      source: { repoURL: 'https://charts.example.com', chart: web, helm: { valuesObject: { replicaCount: '{{pods}}' } } }`,
    ),
  });
  expect(gate(changed(withElement(2), withElement(20)))).toBe(2);
});

test('a release that is not counted can be removed with its values', () => {
  expect(gate(changed(REMOTE, { 'app.yaml': undefined, 'sizes/small.yaml': undefined }))).toBe(0);
});

test('an ApplicationSet that does not parse fails the gate', () => {
  const after = {
    'set.yaml': `${set('main')}\n      syncPolicy:\n        {{- if .heal }}\n        automated: {}\n        {{- end }}\n`,
  };
  const root = changed(CHART, after);
  expect([gate(root), gate(root, ['--require-complete'])]).toEqual([2, 2]);
});

test('a file that a template opens is explained by the workload that it changes', () => {
  const template = CHART['chart/templates/web.yaml'].replace(
    '.Values.replicas',
    '(.Files.Get "sizes/a.yaml" | fromYaml).replicas',
  );
  const before = {
    ...CHART,
    'chart/templates/web.yaml': template,
    'chart/sizes/a.yaml': 'replicas: 2',
    'chart/sizes/b.yaml': 'replicas: 2',
  };
  expect(runDiff(changed(before, { 'chart/sizes/a.yaml': 'replicas: 3' }))).toMatchObject({
    status: 0,
    changes: ['chart release-name 2>3'],
  });
  expect(gate(changed(before, { 'chart/sizes/b.yaml': 'replicas: 3' }))).toBe(2);
});

const job = (name, memory = '2Gi') => `apiVersion: batch/v1
kind: Job
metadata: { name: "migrate-${name}", annotations: { helm.sh/hook: pre-upgrade } }
spec:
  template:
    spec:
      containers: [{ name: migrate, resources: { requests: { cpu: 1, memory: ${memory} }, limits: { memory: 1Gi } } }]
`;

test.each(['{{ .Values.tag }}', '{{ randAlphaNum 5 | lower }}'])('a Job named after %s keeps its old error', (name) => {
  const before = { ...ARGO, 'chart/templates/job.yaml': job(name), 'chart/values-prod.yaml': 'tag: v1\n' };
  const root = changed(before, { 'chart/values-prod.yaml': 'tag: v2\n' });
  expect(runDiff(root)).toMatchObject(NO_CHANGE);
  expect(runDiff(edit(root, { 'chart/templates/job.yaml': job(name, '3Gi') })).findings).toEqual([
    'worse error request-exceeds-limit chart/templates/job.yaml',
  ]);
});

const inCluster = (text) => text.replace('name: prod', 'server: https://kubernetes.default.svc');
const APPS = {
  'web.yaml': inCluster(argo('path: web')),
  'policy.yaml': inCluster(argo('path: policy', 'policy')),
  'far.yaml': inCluster(remote('small.yaml')).replace('name: web', 'name: far'),
};
const OVERRUN = {
  'web/web.yaml': app('web', { replicas: 4 }),
  'policy/quota.yaml': quota('pods: 3'),
  'sizes/small.yaml': 'replicas: 1',
};

test.each([
  ['another folder', inFolder('apps', APPS), inFolder('argocd/applications', APPS)],
  ['the folder above', inFolder('apps/shop', APPS), inFolder('apps', APPS)],
])('Applications that move to %s keep their environment', (_, before, after) => {
  const root = edit(changed({ ...OVERRUN, ...before }, { apps: undefined }), after);
  expect(runCheck(root).status).toBe(1);
  expect(runDiff(root, ['--require-complete', '--fail-on', 'warning'])).toMatchObject(NO_CHANGE);
});

test("an Application that moves into another cluster's folder is new there", () => {
  const before = {
    ...OVERRUN,
    'clusters/dev/web.yaml': APPS['web.yaml'],
    'clusters/prod/policy.yaml': APPS['policy.yaml'],
  };
  const root = changed(before, { 'clusters/dev': undefined, 'clusters/prod/web.yaml': APPS['web.yaml'] });
  expect(runDiff(root)).toMatchObject({ status: 1, changes: ['dev web 4>-', 'prod web ->4'] });
});

test('a Helm before 3.16 renders valid values, and is named as the reason why rejected values are not counted', () => {
  const helm = `case "$*" in *--skip-schema-validation*) echo 'Error: unknown flag: --skip-schema-validation' >&2; exit 1 ;; esac\nexec helm "$@"`;
  const env = { PATH: `${pathWith({ helm }).PATH}:${process.env.PATH}` };
  const root = changed(
    { ...ARGO, 'chart/values.schema.json': '{ "properties": { "tag": { "type": "string" } } }' },
    { 'chart/values-prod.yaml': 'replicas: 2\ntag: v2\n' },
  );
  expect(gate(root, [], { env })).toBe(0);
  edit(root, { 'chart/values-prod.yaml': 'replicas: 2\ntag: 2\n' });
  const { stdout, stderr } = cli(root, ['check'], { env });
  expect(stdout + stderr).toMatch(/values\.schema\.json.*Helm 3\.16 or later.*Upgrade/s);
  expect(gate(root, [], { env })).toBe(1);
});

test('a changed size fails the gate if a plugin of a build that is not counted may read its file', () => {
  const files = {
    'prod/kustomization.yaml': 'generators: [plugin.yaml]\n',
    'prod/plugin.yaml': object('example.com/v1', 'MadeUpGenerator', 'web', 'sizes: sizes.yaml'),
    'prod/sizes.yaml': 'resources: { requests: { cpu: 1 } }\n',
    'apps/web.yaml': argo('path: prod'),
  };
  const diff = runDiff(changed(files, { 'prod/sizes.yaml': 'resources: { requests: { cpu: 9 } }\n' }));
  expect(diff.status).toBe(2);
  expect(diff.notCounted).toContainEqual(
    expect.objectContaining({ name: 'web', sizes: [expect.objectContaining({ file: 'prod/sizes.yaml', after: '9' })] }),
  );
});
