// From a real measurement to a fix, and through the real programs again.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { object } from '../support/manifests';
import { cli, folderWith, runCheck, startLanguageServer } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';
import { deploymentSeries, startPrometheus } from '../support/prometheus';

const LARGE = { requests: { cpu: 2, memory: '2Gi' }, limits: { memory: '4Gi' } };
const RIGHT = { requests: { cpu: '200m', memory: '352Mi' }, limits: { memory: '4Gi' } };
const VALUES = 'resources:\n  requests:\n    cpu: 2\n    memory: 2Gi\n  limits:\n    memory: 4Gi\n';
const FROM_VALUES = '{{- toYaml .Values.resources | nindent 12 }}';

const workload = (name, resources, kind = 'Deployment') => `apiVersion: ${kind === 'Job' ? 'batch' : 'apps'}/v1
kind: ${kind}
metadata:
  name: ${name}
spec:
  ${kind === 'Job' ? 'parallelism' : 'replicas'}: ${resources === FROM_VALUES ? '{{ .Values.replicas }}' : 1}
  selector: { matchLabels: { app: ${name} } }
  template:
    spec:
      restartPolicy: ${kind === 'Job' ? 'Never' : 'Always'}
      containers:
        - name: app
          image: app
          resources:
            ${resources}
`;

const CHART = {
  '.kube-headroom.yaml': `targets:
  - { name: prod, chart: chart, values: [chart/values-prod.yaml], namespace: shop, context: prod }
  - { name: dev, chart: chart, values: [chart/values-dev.yaml], namespace: shop }
`,
  'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'chart/templates/web.yaml': workload('web', FROM_VALUES),
  'chart/values.yaml': VALUES,
  'chart/values-prod.yaml': '# Production\r\nreplicas: 3\r\n',
  'chart/values-dev.yaml': 'replicas: 1\n',
};

const OVERLAYS = {
  '.kube-headroom.yaml': 'paths: [{ match: prod, context: prod }]\n',
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': workload('web', JSON.stringify(LARGE)),
  'prod/kustomization.yaml': 'namespace: shop\nresources:\n  - ../base\n',
  'dev/kustomization.yaml': 'namespace: shop\nresources:\n  - ../base\n',
};

let store;
beforeAll(async () => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
  const small = { app: { cores: 0.2, mebibytes: 300 } };
  store = await startPrometheus([
    ...['web', 'eu-web'].flatMap((name) => deploymentSeries(name, small)),
    ...deploymentSeries('worker', { app: { cores: 0.6, mebibytes: 100 } }),
  ]);
});
afterAll(() => store?.stop());

function measuredIn(files) {
  const root = folderWith(files);
  expect(cli(root, ['measure', '--prometheus', store.url, '--context', 'prod']).status).toBe(0);
  const textOf = (name) => readFileSync(join(root, name), 'utf8');
  const resourcesFrom = (program, ...args) =>
    parseAllDocuments(execFileSync(program, args, { cwd: root, encoding: 'utf8' })).flatMap(
      (one) => one.toJS().spec?.template?.spec.containers[0].resources ?? [],
    );
  return {
    root,
    textOf,
    fix: (...flags) => cli(root, ['check', '--fix', '--unsafe', ...flags]),
    changed: () => Object.keys(files).filter((name) => textOf(name) !== files[name]),
    helm: (environment) => resourcesFrom('helm', 'template', 'chart', `--values=chart/values-${environment}.yaml`),
    kustomize: (folder) => resourcesFrom('kustomize', 'build', folder),
  };
}

const withFlags = (text) => text.replace('image: app', '$&\n          envFrom: [{ configMapRef: { name: flags } }]');

test.each([
  [
    'a chart',
    {
      ...CHART,
      'chart/templates/web.yaml': withFlags(CHART['chart/templates/web.yaml']),
      'chart/templates/flags.yaml': object('v1', 'ConfigMap', 'flags', 'data: { JAVA_OPTS: -Xmx2g }'),
    },
    ({ helm }) => helm('prod'),
  ],
  [
    'an overlay',
    {
      ...OVERLAYS,
      'base/web.yaml': withFlags(OVERLAYS['base/web.yaml']),
      'base/kustomization.yaml':
        'resources: [web.yaml]\nconfigMapGenerator: [{ name: flags, literals: [JAVA_OPTS=-Xmx2g] }]\n',
    },
    ({ kustomize }) => kustomize('prod'),
  ],
])('memory is not lowered where %s renders a ConfigMap that sizes the heap', (_, files, renderProd) => {
  const project = measuredIn(files);
  project.fix();
  expect(renderProd(project)).toEqual([{ ...LARGE, requests: { cpu: '200m', memory: '2Gi' } }]);
});

test('a right-sized chart has the measured values in that environment alone', () => {
  const { root, fix, changed, helm, textOf } = measuredIn(CHART);
  expect(runCheck(root).findings).toEqual(
    [3, 4].map((line) => `chart/values.yaml:${line} information request-above-use`),
  );
  expect(cli(root, ['check', '--fix']).stderr).toBe('');
  fix('--rule', 'request-below-use');
  expect(changed()).toEqual([]);
  expect(fix().stderr).toContain('fixed 1 file, based on measured usage');
  expect(changed()).toEqual(['chart/values-prod.yaml']);
  expect(textOf('chart/values-prod.yaml')).toBe(
    '# Production\r\nreplicas: 3\r\nresources:\r\n  requests:\r\n    cpu: 200m\r\n    memory: 352Mi\r\n',
  );
  expect([helm('prod'), helm('dev')]).toEqual([[RIGHT], [LARGE]]);
  expect(runCheck(root).findings).toEqual([]);
});

test.each([
  ['a guess', CHART, 'chart/values-prod.yaml'],
  ['an overlay', OVERLAYS, 'prod/kustomization.yaml'],
])('of several environments, only that of its name is mapped to a measurement: %s', (_, files, edited) => {
  const { root, textOf, fix, changed } = measuredIn({ ...files, '.kube-headroom.yaml': '' });
  const measure = (context) =>
    cli(root, ['measure', '--prometheus', store.url, '--context', context, '--write-config']);
  expect(measure('east').stdout).toContain('Which environment does context east belong to?');
  measure('prod');
  expect(textOf('.kube-headroom.yaml')).toBe('environments:\n  - name: prod\n    context: prod\n');
  fix();
  expect(changed()).toEqual(['.kube-headroom.yaml', edited]);
  expect(runCheck(root).findings).toEqual(['.kube-headroom/usage/east.yaml:2 warning unused-measurement']);
});

test("from a chart's folder too, only the environment of its name is mapped", () => {
  const { root, textOf } = measuredIn({ ...CHART, '.kube-headroom.yaml': '' });
  const measure = () =>
    cli(join(root, 'chart'), ['measure', '--prometheus', store.url, '--context', 'prod', '--write-config']);
  measure();
  expect(measure().stdout).toContain('already maps');
  expect(textOf('.kube-headroom.yaml')).toBe('environments:\n  - name: prod\n    context: prod\n');
  expect(runCheck(root).findings.join()).not.toContain('unmatched-path');
});

test.each(['', '# Nothing yet', '---\r\n# Nothing yet\r\n', '{}\n'])('a values file of %j is filled in', (text) => {
  const { fix, helm, textOf } = measuredIn({ ...CHART, 'chart/values-prod.yaml': text });
  fix('chart/values-prod.yaml');
  expect([helm('prod'), helm('dev')]).toEqual([[RIGHT], [LARGE]]);
  expect(textOf('chart/values-prod.yaml')).toContain(text.replace('{}\n', ''));
});

test('a value that several workloads share comes down only to what the largest needs', () => {
  const { fix, helm } = measuredIn({ ...CHART, 'chart/templates/worker.yaml': workload('worker', FROM_VALUES) });
  fix();
  expect(helm('prod').map(({ requests }) => requests)).toEqual(Array(2).fill({ cpu: '600m', memory: '352Mi' }));
});

test.each([
  ['', '600m'],
  [object('v1', 'ResourceQuota', 'team', 'spec: { hard: { requests.cpu: 3700m } }'), '200m'],
  [
    object(
      'autoscaling/v2',
      'HorizontalPodAutoscaler',
      'web',
      'spec: { scaleTargetRef: { kind: Deployment, name: web }, maxReplicas: 5 }',
    ),
    '200m',
  ],
])('a shared value is raised only if the others have room and no autoscaler: %j', (more, cpu) => {
  const { fix, helm } = measuredIn({
    ...CHART,
    'chart/values.yaml': VALUES.replace('cpu: 2', 'cpu: 200m'),
    'chart/templates/worker.yaml': workload('worker', FROM_VALUES),
    'chart/templates/more.yaml': more,
  });
  fix('--rule', 'request-below-use');
  expect(helm('prod').map(({ requests }) => requests.cpu)).toEqual([cpu, cpu]);
});

test('a value that an unmeasured workload shares stays', () => {
  const { fix, changed } = measuredIn({
    ...CHART,
    'chart/templates/job.yaml': workload('migrate', FROM_VALUES, 'Job'),
  });
  fix();
  expect(changed()).toEqual([]);
});

test('missing requests are measured ones in that environment, and starting values in others', () => {
  const { fix, helm } = measuredIn({ ...CHART, 'chart/values.yaml': 'resources: {}\n' });
  fix();
  expect([helm('prod'), helm('dev')]).toEqual([
    [{ requests: RIGHT.requests }],
    [{ requests: { cpu: '100m', memory: '128Mi' } }],
  ]);
});

test('Add Missing Requests in a base gives the measured overlay its own, and says which it used', async () => {
  const { root, textOf } = measuredIn({ ...OVERLAYS, 'base/web.yaml': workload('web', '{}') });
  const server = await startLanguageServer(root);
  const uri = server.uri('base/web.yaml');
  server.open(uri, textOf('base/web.yaml'));
  const { message, choices } = await server.request('kubeHeadroom/command', {
    name: 'addMissingRequests',
    uri,
    position: { line: 0, character: 0 },
  });
  expect(message).toBe('Added 2 values from measured usage and 2 starting values.');
  expect(JSON.stringify(choices[0].edit)).toMatch(
    /base\/web\.yaml.*cpu: 100m.*prod\/kustomization\.yaml.*cpu: 200m|prod\/kustomization\.yaml.*cpu: 200m.*base\/web\.yaml.*cpu: 100m/,
  );
});

test.each([
  ['no patch', ''],
  ['a prefix', 'namePrefix: eu-\n'],
  [
    'a patch for something else',
    'patches:\n- target: { kind: Deployment }\n  patch: \'[{ "op": "add", "path": "/spec/replicas", "value": 3 }]\'\n',
  ],
  [
    'a patch that sizes all Deployments',
    `patches:\n- target: { kind: Deployment }\n  patch: |-\n    - { op: add, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 3 }\n`,
  ],
  ['an empty list of patches', 'patches: [] # none yet\n'],
])('an overlay with %s gets a patch of its own', (_, more) => {
  const { root, fix, changed, kustomize, textOf } = measuredIn({
    ...OVERLAYS,
    'prod/kustomization.yaml': OVERLAYS['prod/kustomization.yaml'] + more,
  });
  fix();
  expect(changed()).toEqual(['prod/kustomization.yaml']);
  expect(textOf('prod/kustomization.yaml').match(/containers:/g), textOf('prod/kustomization.yaml')).toHaveLength(1);
  expect([kustomize('prod'), kustomize('dev')]).toEqual([[RIGHT], [LARGE]]);
  expect(runCheck(root).findings).toEqual([]);
});

test('a new patch finds a workload that a replacement in its base has moved to another namespace', () => {
  const { fix, kustomize } = measuredIn({
    ...OVERLAYS,
    'base/web.yaml': OVERLAYS['base/web.yaml'].replace('  name: web\n', '$&  namespace: placeholder\n'),
    'base/settings.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: shop }\n',
    'base/kustomization.yaml': `resources: [web.yaml, settings.yaml]
replacements:
  - source: { kind: ConfigMap, fieldPath: metadata.name }
    targets: [{ select: { kind: Deployment }, fieldPaths: [metadata.namespace] }]
`,
    'prod/kustomization.yaml': 'resources:\n  - ../base\n',
  });
  fix();
  expect([kustomize('prod'), kustomize('dev')]).toEqual([[RIGHT], [LARGE]]);
});

test.each([
  [
    'a JSON patch',
    'patches:\n  - target: { name: web }\n    patch: "- { op: replace, path: /metadata/name, value: copy }"\n',
  ],
  [
    'allowNameChange',
    `patches:
  - target: { name: web }
    options: { allowNameChange: true }
    patch: "{ apiVersion: apps/v1, kind: Deployment, metadata: { name: copy } }"
`,
  ],
])('no patch is written for a name that a copy of the workload had before %s', (_, renaming) => {
  const { fix, kustomize } = measuredIn({
    ...OVERLAYS,
    'other/kustomization.yaml': `resources: [../base]\n${renaming}`,
    'prod/kustomization.yaml': 'namespace: shop\nresources:\n  - ../other\n  - ../base\n',
  });
  fix();
  expect(kustomize('prod')).toEqual([LARGE, LARGE]);
});

test('no patch is written for a name that a prefix gives to another workload', () => {
  const { fix, kustomize } = measuredIn({
    ...OVERLAYS,
    'base/web.yaml': ['eu-web', 'web'].map((name) => workload(name, JSON.stringify(LARGE))).join('---\n'),
    'base/kustomization.yaml': 'namePrefix: eu-\nresources: [web.yaml]\n',
    '.kube-headroom/usage/prod.yaml': `kube-headroom-usage: 1
context: prod
---
namespace: shop
source: prometheus
date: "${new Date().toISOString()}"
containers:
  Deployment/eu-eu-web/app: { hours: 168, cpu: { p95: 200m } }
`,
  });
  fix();
  expect(kustomize('prod')[0]).toEqual(LARGE);
});

test('a new patch keeps the order of the containers', () => {
  const base = OVERLAYS['base/web.yaml'].replace('containers:\n', '$&        - { name: first, image: other }\n');
  const { root, fix, changed } = measuredIn({ ...OVERLAYS, 'base/web.yaml': base });
  fix('--rule', 'request-above-use');
  expect(changed()).toEqual(['prod/kustomization.yaml']);
  const { workloads } = JSON.parse(cli(root, ['report', 'prod', '--format', 'json']).stdout);
  expect(workloads[0].containers).toMatchObject([{ name: 'first' }, { name: 'app', ...RIGHT }]);
});

test.each([`values: { resources: ${JSON.stringify(LARGE)} }`, 'values: { replicas: 2 }', 'timeout: 1m'])(
  "a base's HelmRelease with %s gets a patch in the overlay of its cluster",
  (values) => {
    const source = 'sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system }';
    const cluster = (path) =>
      object(
        'kustomize.toolkit.fluxcd.io/v1',
        'Kustomization',
        'apps@flux-system',
        `spec: { path: ${path}, ${source} }`,
      );
    const { root, fix, changed } = measuredIn({
      ...Object.fromEntries(Object.entries(CHART).filter(([name]) => !name.includes('values-'))),
      ...OVERLAYS,
      '.kube-headroom.yaml': 'targets: [{ name: prod, context: prod }]',
      'base/web.yaml': object(
        'helm.toolkit.fluxcd.io/v2',
        'HelmRelease',
        'web',
        `spec: { chart: { spec: { chart: chart, ${source} } }, ${values} }`,
      ),
      'clusters/prod/apps.yaml': cluster('prod'),
      'clusters/dev/apps.yaml': cluster('dev'),
    });
    fix();
    expect(changed()).toEqual(['prod/kustomization.yaml']);
    const { workloads } = JSON.parse(cli(root, ['report', '--format', 'json']).stdout);
    const sizes = Object.fromEntries(workloads.map(({ environment, pod }) => [environment, pod.requests]));
    expect(sizes).toEqual({ prod: RIGHT.requests, dev: { cpu: '2', memory: '2Gi' } });
  },
);

test('a folder that is named is right-sized, though its findings are in its base', () => {
  const { fix, changed } = measuredIn(OVERLAYS);
  fix('dev');
  expect(changed()).toEqual([]);
  fix('prod');
  expect(changed()).toEqual(['prod/kustomization.yaml']);
});

test("an overlay's own patch is used where it has the container", () => {
  const patch = object(
    'apps/v1',
    'Deployment',
    'web',
    'spec: { template: { spec: { containers: [{ name: app, image: other }] } } }',
  );
  const kustomization = `${OVERLAYS['prod/kustomization.yaml']}patches: [{ path: web.yaml }]\n`;
  const { fix, changed, kustomize } = measuredIn({
    ...OVERLAYS,
    'prod/kustomization.yaml': kustomization,
    'prod/web.yaml': patch,
  });
  fix();
  expect(changed()).toEqual(['prod/web.yaml']);
  expect(kustomize('prod')).toEqual([RIGHT]);
});

test("the editor right-sizes from a chart's own values into the environment's, and a whole environment with no file open", async () => {
  const { root, textOf } = measuredIn(CHART);
  const server = await startLanguageServer(root);
  const ask = async (name, uri) =>
    (await server.request('kubeHeadroom/command', { name, uri, position: { line: 2, character: 6 } })).choices;
  const filesOf = ({ edit }) =>
    Object.keys(edit.changes ?? {}).concat((edit.documentChanges ?? []).map(({ textDocument }) => textDocument.uri));
  const [whole] = await ask('rightSizeEnvironment');
  expect(whole.title).toBe(
    'Right-size Deployment web in prod: saves 5.4 CPU and 4.97Gi, about $140 less per month (CPU 2 → 200m, memory 2Gi → 352Mi) in chart/values-prod.yaml.',
  );
  expect(filesOf(whole)).toEqual([server.uri('chart/values-prod.yaml')]);
  server.open(server.uri('chart/values.yaml'), textOf('chart/values.yaml'));
  const [one] = await ask('rightSizeContainer', server.uri('chart/values.yaml'));
  expect(one.title).toBe(
    'Right-size app: CPU 2 → 200m, memory 2Gi → 352Mi (saves 5.4 CPU and 4.97Gi) in chart/values-prod.yaml',
  );
});
