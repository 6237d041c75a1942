// Small files that have much to do with each other, so that an edit to one changes the results of others.
import fc from 'fast-check';
import {
  autoscaler,
  claim,
  deployment,
  documents,
  job,
  node,
  object,
  quota,
  range,
  workload,
} from '../support/manifests';
import { USAGE, usageFile } from '../support/usage';

const names = fc.constantFrom('web', 'web@shop', 'web@shop', 'api@shop', 'api', 'api@bank');
const cpus = fc.constantFrom('500m', '1', '1', '3', '3', '1x', '"${CPU}"');
const anyQuota = fc
  .tuple(cpus, names)
  .map(([cpu, name]) => quota(`cpu: ${cpu}, pods: 5, persistentvolumeclaims: 1`, { name }));
const anyDeployment = fc
  .tuple(fc.nat(4), cpus, names)
  .map(([replicas, cpu, name]) => deployment(replicas, `requests: { cpu: ${cpu} }`, { name }));

const anyDocument = fc.oneof(
  { weight: 3, arbitrary: anyDeployment },
  { weight: 3, arbitrary: anyQuota },
  fc.tuple(cpus, names).map(([cpu, name]) => range(`max: { cpu: ${cpu} }`, { name })),
  fc.tuple(cpus, names).map(([cpu, name]) => job(`limits: { cpu: ${cpu} }`, { name })),
  names.map((name) => workload('DaemonSet', 'requests: { cpu: 1 }', { name })),
  fc.constantFrom(
    object('v1', 'Namespace', 'shop, labels: { istio-injection: enabled }', ''),
    object('v1', 'Namespace', 'shop, labels: { istio-injection: disabled }', ''),
    object(
      'postgresql.cnpg.io/v1',
      'Cluster',
      'db@shop',
      'spec: { instances: 2, resources: { requests: { cpu: 1 } } }',
    ),
    object(
      'autoscaling.k8s.io/v1',
      'VerticalPodAutoscaler',
      'web',
      'spec: { targetRef: { kind: Deployment, name: web }, resourcePolicy: { containerPolicies: [{ containerName: app, minAllowed: { cpu: 2 } }] } }',
    ),
  ),
  {
    weight: 3,
    arbitrary: fc.constantFrom(
      autoscaler('minReplicas: 2, maxReplicas: 6'),
      workload('Deployment', ''),
      object(
        'argoproj.io/v1alpha1',
        'Rollout',
        'next',
        'spec: { workloadRef: { kind: Deployment, name: web, scaleDown: onsuccess } }',
      ),
      object('argoproj.io/v1alpha1', 'Rollout', 'canary', 'spec: { workloadRef: { kind: Deployment, name: web } }'),
      claim('1Gi', 'data-web-0'),
      workload('StatefulSet', '', { spec: 'volumeClaimTemplates: [{ metadata: { name: data } }]' }),
      workload('Fleet', 'requests: { cpu: 2 }', { apiVersion: 'example.test/v1', name: 'fleet@shop' }),
      node('cpu: 9', { name: 'kept', spec: 'unschedulable: true' }),
      node('cpu: 4'),
      node('cpu: 2', { name: 'small' }),
      `${quota('cpu: 1')}  broken: [\n`,
    ),
  },
);
const anyManifest = fc.array(anyDocument, { minLength: 1, maxLength: 3 }).map((list) => documents(...list));

const flux = (spec) => object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps', `spec: { ${spec} }`);
const application = (source) =>
  object(
    'argoproj.io/v1alpha1',
    'Application',
    'shop',
    `spec: { source: { repoURL: "https://git.example.com/shop.git", ${source} }, destination: { name: edge, namespace: shop } }`,
  );
const WITH_SUBCHART = 'name: chart\ndependencies: [{ name: db, repository: "file://../db" }]';
const snapshot = (header, ...objects) =>
  `# kube-headroom-snapshot: 1\n# context: prod\n${header}---\n${documents(...objects)}`;
const GENERATOR = 'configMapGenerator: [{ name: sizes, envs: [sizes.env] }]';
const TEMPLATE = deployment('{{ .Values.replicas }}', 'requests: { cpu: {{ include "_cpu.tpl" . }} }');

/** What each file may hold. */
export const CONTENTS = {
  'a.yaml': anyManifest,
  'dev/a.yaml': anyManifest,
  'dev/b.yaml': anyManifest,
  'prod/a.yaml': anyManifest,
  'prod/x/a.yaml': anyManifest,
  'quota.yaml': anyQuota,
  'base/web.yaml': anyDeployment,
  'base/kustomization.yaml': fc.constantFrom('resources: [web.yaml]', `resources: [web.yaml]\n${GENERATOR}`),
  'base/sizes.env': fc.constantFrom('REPLICAS=1', 'REPLICAS=4', ''),
  'dev/kustomization.yaml': fc.constantFrom(
    'resources: [a.yaml]',
    'namespace: shop\nresources: [../base, b.yaml]',
    'resources: [../base]\npatches: [{ path: a.yaml }]',
  ),
  'kustomization.yaml': fc.constantFrom(
    'resources: [a.yaml]',
    'namespace: shop\nresources: [a.yaml, dev]',
    'patches: [{ path: a.yaml }]',
  ),
  'chart/Chart.yaml': fc.constantFrom('name: chart', WITH_SUBCHART, WITH_SUBCHART, 'type: library'),
  'chart/values.yaml': fc.constantFrom(
    'replicas: 1',
    'replicas: 4',
    '# More\nreplicas: 4',
    'replicas: 1\ndb: { replicas: 5 }',
  ),
  'chart/templates/web.yaml': fc.constant(TEMPLATE),
  'chart/templates/_cpu.tpl': cpus,
  'chart/templates/_worker.tpl': fc.constantFrom('', '{{ toYaml .Values.worker.resources }}'),
  'db/Chart.yaml': fc.constant('name: db'),
  'db/values.yaml': fc.constantFrom('replicas: 2', 'replicas: 2\nworker: { resources: { limits: { cpu: 1 } } }'),
  'db/templates/db.yaml': fc.constant(deployment('{{ .Values.replicas }}', 'requests: { cpu: 1 }', { name: 'db' })),
  'argo.yaml': fc.constantFrom(
    application('path: chart'),
    application('path: chart, helm: { valuesObject: { replicas: 6 } }'),
    application('path: db, helm: { valuesObject: { replicas: 3 } }'),
    application('path: dev'),
  ),
  'flux.yaml': fc.constantFrom(
    ...['./dev', './prod', './base', './chart'].map((path) => flux(`path: ${path}, targetNamespace: shop`)),
    flux('path: ./prod, targetNamespace: other'),
    flux('path: ./, components: [x]'),
  ),
  '.kube-headroom/prod.yaml': fc.constantFrom(
    snapshot('', `${quota('cpu: 4', { name: 'team@shop' })}status: { used: { cpu: 3 } }\n`, node('cpu: 3')),
    snapshot('# date: 2030-01-02\n', range('max: { cpu: 1 }', { name: 'bounds@shop' })),
    snapshot('# unknown: LimitRange\n'),
    snapshot('# kubernetes: v1.28.1\n', object('v1', 'Namespace', 'shop, labels: { istio.io/rev: a }', '')),
  ),
  [USAGE]: fc.constantFrom(
    usageFile({ 'Deployment/web/app': 'cpu: { p95: 200m }', 'Deployment/api/app': 'cpu: { p95: 2 }' }),
    usageFile({ 'Deployment/web/app': 'cpu: { p95: 2 }, memory: { peak: 1Gi }' }),
    'kube-headroom-usage: 2\n',
  ),
  '.kube-headroom.yaml': fc.constantFrom(
    'paths: [{ match: ., namespace: shop, context: prod }]\nrightSizing: { cpuMargin: 300 }',
    'ignore: [dev, chart]',
    'rules: { quota-exceeded: hint }',
    'kubernetesVersion: "1.32"\ninjectors: [{ name: Istio, resources: { requests: { cpu: 1 } } }]',
    'paths: [{ match: prod, namespace: shop }]',
    'paths: [{ match: ., namespace: shop, context: prod }]',
    '# Mapped\npaths: [{ match: ., namespace: shop, context: prod }]',
    'targets: [{ name: all, paths: [dev, prod] }]',
    'targets: [{ name: big, chart: chart, values: [a.yaml], namespace: shop }]',
    'kinds: [{ kind: Fleet, template: spec.template }]\nnodePools: [{ name: pool, allocatable: { cpu: 2 } }]',
  ),
};

/** A name and a text, or a name alone for a file that is removed. */
export const anyFile = fc.oneof(
  ...Object.entries(CONTENTS).map(([name, contents]) =>
    fc.tuple(fc.constant(name), fc.option(contents, { nil: undefined, freq: 6 })),
  ),
);

export const anyWorkspace = fc
  .record(
    Object.fromEntries(
      Object.entries(CONTENTS).map(([name, contents]) => [name, fc.option(contents, { nil: undefined, freq: 4 })]),
    ),
  )
  .map((files) => Object.fromEntries(Object.entries(files).filter(([, text]) => text !== undefined)));
