import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../test/support/fixture';
import { autoscaler, deployment, documents, job, object, pod, quota, workload } from '../../../test/support/manifests';

const SLIP = 'resources: { limits: { memory: «warning suspicious-unit|512m» } }';
const CHART = { 'chart/Chart.yaml': 'name: chart\n' };
const TEMPLATE = `{{- if .Values.enabled }}
apiVersion: apps/v1
kind: Deployment
spec:
  template:
    spec:
      containers:
        - name: {{ .Chart.Name }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
        - name: helper
          ${SLIP}
{{- end }}
`;

test.each([
  [
    'a strategic merge patch',
    {
      'kustomization.yaml': 'patches: [{ path: patch.yaml }]',
      'patch.yaml': deployment(1, 'limits: { memory: «warning suspicious-unit|512m» }'),
    },
  ],
  [
    'a JSON 6902 patch',
    {
      'kustomization.yaml': 'patches: [{ path: ops.yaml }]',
      'ops.yaml':
        '- { op: add, path: /spec/containers/0/resources/limits/memory, value: «warning suspicious-unit|512m» }',
    },
  ],
  [
    'an inline patch',
    { 'kustomization.yaml': `patches:\n  - patch: |-\n      spec:\n        containers:\n          - ${SLIP}\n` },
  ],
  ['a Helm template', { ...CHART, 'chart/templates/web.yaml': TEMPLATE }],
  ['a values file', { 'values-prod.yaml': `web:\n  ${SLIP}\n` }],
  [
    'a HelmRelease',
    { [MAIN]: object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', `spec: { values: { ${SLIP} } }`) },
  ],
  [
    'an Application',
    {
      [MAIN]: object(
        'argoproj.io/v1alpha1',
        'Application',
        'web',
        `spec:\n  source:\n    helm:\n      values: |\n        ${SLIP}`,
      ),
    },
  ],
  [
    'an OpenShift Template',
    {
      [MAIN]: object(
        'template.openshift.io/v1',
        'Template',
        'web',
        `objects:\n  - { apiVersion: v1, kind: Pod, spec: { containers: [{ name: a, ${SLIP} }] } }`,
      ),
    },
  ],
  ['an unknown custom resource', { [MAIN]: object('example.test/v1', 'Database', 'main', `spec: { ${SLIP} }`) }],
])('%s gets checks, a hover and a fix, but nothing about the whole', (title, marked) => {
  const { files } = check(marked);
  const name = Object.keys(files).find((one) => files[one].includes('512m'));
  const fixture = new Fixture(files);
  expect(fixture.findings()).toHaveLength(1);
  expect(fixture.hover('512m', name)).toContain('0.512 bytes');
  expect(fixture.apply('Change to 512Mi', name)[name]).toBe(files[name].replace('512m', '512Mi'));
  const notCounted = { 'a values file': 2, 'a HelmRelease': 4, 'an Application': 8, 'an unknown custom resource': 4 }[
    title
  ];
  expect(fixture.hints(name)).toEqual(notCounted ? [`${notCounted}: (not counted)`] : []);
});

test('what may be replaced, or mean something else, is a warning at most', () => {
  check({
    'values.yaml':
      'resources: { requests: { cpu: «warning request-exceeds-limit|2» }, limits: { cpu: 1, memory: «warning invalid-quantity|1GB» } }',
  });
  check(
    object(
      'example.test/v1',
      'Database',
      'main',
      'spec: { resources: { limits: { cpu: auto, memory: «warning invalid-quantity|1GB» } } }',
    ),
  );
});

test('a hover on .Values.resources shows what is behind it', () => {
  const { files } = check({
    ...CHART,
    'chart/templates/web.yaml': TEMPLATE,
    'chart/values.yaml': 'resources: { limits: { cpu: 300m } }',
  });
  expect(new Fixture(files).hover('.Values.resources', 'chart/templates/web.yaml')).toBe(
    '.Values.resources in values.yaml:\n\n- limits.cpu: 300m',
  );
});

test('Rollouts and DeploymentConfigs are full workloads', () => {
  const limited = (text) => documents(quota('cpu: «error quota-exceeded|2»'), text);
  const replicas = 'replicas: «error quota-exceeded|3»';
  check(limited(workload('Rollout', 'requests: { cpu: 1 }', { apiVersion: 'argoproj.io/v1alpha1', spec: replicas })));
  check(
    limited(
      workload('DeploymentConfig', 'requests: { cpu: 1 }', { apiVersion: 'apps.openshift.io/v1', spec: replicas }),
    ),
  );
  const borrowing = object(
    'argoproj.io/v1alpha1',
    'Rollout',
    'canary',
    `spec: { ${replicas}, workloadRef: { kind: Deployment, name: web } }`,
  );
  check(limited(documents(deployment(0, 'requests: { cpu: 1 }'), borrowing)));
});

test('the config can add a kind', () => {
  const fixture = new Fixture({
    '.kube-headroom.yaml': 'kinds: [{ kind: Fleet, template: spec.pod, replicas: spec.size }]',
    [MAIN]: object(
      'example.test/v1',
      'Fleet',
      'game',
      'spec: { size: 4, pod: { spec: { containers: [{ name: a }] } } }',
    ),
  });
  expect(fixture.report().workloads).toMatchObject([{ kind: 'Fleet', replicas: 4, qosClass: 'BestEffort' }]);
});

const COMPLETE = 'limits: { cpu: 1, memory: 1Gi }';
const ten = (fileOf) =>
  Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`provider-${index}/deploy.yaml`, fileOf(index)]));

test.each([
  [
    'an RBAC rule',
    object('rbac.authorization.k8s.io/v1', 'Role', 'reader', 'rules: [{ resources: [pods, limits], verbs: [get] }]'),
  ],
  [
    'a webhook rule',
    object(
      'admissionregistration.k8s.io/v1',
      'ValidatingWebhookConfiguration',
      'w',
      'webhooks: [{ rules: [{ resources: [pods] }] }]',
    ),
  ],
  [
    'a CRD schema',
    object(
      'apiextensions.k8s.io/v1',
      'CustomResourceDefinition',
      'c',
      'spec: { properties: { resources: { limits: { cpu: 1x } } } }',
    ),
  ],
  [
    'a Spark job',
    object('sparkoperator.k8s.io/v1beta2', 'SparkApplication', 'pi', 'spec: { driver: { cores: 1, memory: 512m } }'),
  ],
  [
    'a descheduler policy',
    object('descheduler/v1alpha2', 'DeschedulerPolicy', 'd', 'args: { thresholds: { cpu: 20, memory: 20 } }'),
  ],
  [
    'a Kyverno pattern',
    object(
      'kyverno.io/v1',
      'ClusterPolicy',
      'p',
      'spec: { pattern: { resources: { requests: { cpu: "?*", memory: 1Gi-2Gi } } } }',
    ),
  ],
  ['a Karpenter cap', object('karpenter.sh/v1', 'NodePool', 'fleet', 'spec: { limits: { cpu: 20k } }')],
  [
    'a Compose file',
    { 'compose.yaml': 'services: { web: { deploy: { resources: { limits: { cpus: "0.5", memory: 512m } } } } }' },
  ],
  [
    'values that name a kind',
    { ...CHART, 'chart/values.yaml': 'kind: Deployment\napiVersion: apps/v1\nreplicas: 1\nresources: {}\n' },
  ],
  [
    'a base that every overlay completes',
    {
      'base/kustomization.yaml': 'resources: [claim.yaml]',
      'base/claim.yaml': object(
        'v1',
        'PersistentVolumeClaim',
        'data',
        'spec: { resources: { requests: { storage: FROM_OVERLAY } } }',
      ),
      'prod/kustomization.yaml': 'resources: [../base]',
    },
  ],
  [
    'a patch with no resources',
    {
      'kustomization.yaml': 'patchesStrategicMerge: [image.yaml]',
      'image.yaml': object('v1', 'Pod', 'web', 'spec: { containers: [{ name: app, image: new }] }'),
    },
  ],
  ['a container with limits only', pod(COMPLETE)],
  [
    'three alternative quotas',
    {
      [MAIN]: pod('limits: { cpu: 3, memory: 1Gi }'),
      'small.yaml': quota('cpu: 1'),
      'medium.yaml': quota('cpu: 2'),
      'large.yaml': quota('cpu: 4'),
    },
  ],
  [
    'ten copies of one controller',
    {
      'quota.yaml': quota('cpu: 4', { name: 'team@edge' }),
      ...ten((index) => deployment(1 + (index % 2), COMPLETE, { name: 'edge@edge' })),
    },
  ],
])('is silent on %s', (_, files) => {
  expect(new Fixture(files).findings()).toEqual([]);
});

test('a number is no slip when the template adds its unit', () => {
  check({
    ...CHART,
    'chart/templates/web.yaml':
      'cpu: {{ .Values.resources.limits.cpu }}m\nmemory: {{ .Values.resources.limits.memory }}\n',
    'chart/values.yaml': 'resources: { limits: { cpu: 500, memory: «warning suspicious-unit|128» } }',
  });
});

test.each([
  ['no image', 'app.yaml', deployment(2, '', { spec: 'selector: {}' })],
  ['no selector', 'app.yaml', deployment(2, '', { app: 'app, image: nginx' })],
  ['only replicas', 'app.yaml', object('apps/v1', 'StatefulSet', 'db', 'spec: { replicas: 3 }')],
  ['no restart policy', 'patches/old/job.yaml', job('', { app: 'app, image: nginx' })],
  ['a dummy version', 'app.yaml', deployment(2, '', { apiVersion: 'v1', app: 'app, image: nginx' })],
  ['no maximum', 'patches/hpa.yaml', autoscaler('minReplicas: 2')],
])('a patch with %s that its kustomization no longer lists is still a patch', (_, name, patch) => {
  const fixture = new Fixture({
    'kustomization.yaml': 'resources: []\n# patches: [{ path: app.yaml }]',
    [name]: patch,
  });
  expect([fixture.findings(), fixture.report().workloads]).toEqual([[], []]);
});

test('a folder of patches may lie beside the base', () => {
  check({ 'base/kustomization.yaml': 'resources: []', 'patches/hpa.yaml': autoscaler('minReplicas: 2') });
});

test('a whole object beside a kustomization is checked, listed or not', () => {
  const whole = deployment(2, 'limits: { memory: 1Gi }', { app: 'app, image: nginx', spec: 'selector: {}' });
  expect(new Fixture({ 'kustomization.yaml': 'resources: []', [MAIN]: whole }).message('missing-request')).toContain(
    'no CPU request',
  );
});

test("unrendered, a kustomization's replicas may cure an overrun", () => {
  check({
    'kustomization.yaml': 'resources: [app.yaml]\nreplicas: [{ name: web, count: 1 }]',
    [MAIN]: documents(
      quota('cpu: «warning quota-exceeded|4»'),
      deployment('«warning quota-exceeded|8»', 'requests: { cpu: 1 }'),
    ),
  });
});

test('a path with an @ is remote only if it is not here', () => {
  const notices = (files) => new Fixture(files).dueResults().map(({ job: { gaps } }) => gaps[0]?.reason);
  expect(notices({ 'kustomization.yaml': 'resources: [web@v1/app.yaml]', 'web@v1/app.yaml': pod('') })).toEqual([
    undefined,
  ]);
  const based = { 'kustomization.yaml': 'resources: [web@v1/base]' };
  expect(notices({ ...based, 'web@v1/base/kustomization.yaml': 'resources: []' })).toEqual([undefined]);
  expect(notices(based)).toEqual(['it needs the remote repository web@v1/base, which has not been fetched']);
});

test.each([
  ['warning', '/spec/replicas'],
  ['error', '/metadata/labels/team'],
])('an overrun is a %s when Flux patches %s', (severity, path) => {
  const patches = `patches: [{ patch: "[{ op: add, path: ${path}, value: 2 }]" }]`;
  check({
    'flux.yaml': object(
      'kustomize.toolkit.fluxcd.io/v1',
      'Kustomization',
      'apps',
      `spec: { path: ./apps, ${patches} }`,
    ),
    'apps/web.yaml': documents(
      quota(`cpu: «${severity} quota-exceeded|4»`),
      deployment(`«${severity} quota-exceeded|6»`, 'requests: { cpu: 1 }'),
    ),
  });
});
