import { expect, test } from 'vitest';
import { findSizes } from './written-sizes';

/** A question mark follows a setting that other programs have too. */
const sizesIn = (name, text) =>
  findSizes(`/repo/${name}`, text).flatMap(({ sizes }) =>
    sizes.map((size) => {
      expect(text.slice(size.start, size.end)).toContain(size.value);
      return `${size.keys.join('.')}=${size.value}${size.isKubernetesShaped ? '' : '?'}`;
    }),
  );

const WORKER = ['worker.replicas=2?', 'worker.resources.requests.cpu=1', 'worker.resources.limits.memory=1Gi'];
const YAML = 'worker:\n  replicas: 2\n  resources:\n    requests:\n      cpu: 1 # one\n    limits: { memory: "1Gi" }\n';

test.each([
  ['a.yaml', YAML],
  ['a.yaml', `\uFEFF${YAML.replaceAll('\n', '\r\n')}`],
  ['a.yaml', `# cpu: 500m\n---\n${YAML}`],
  ['a.json', '{"worker":{"replicas":2,"resources":{"requests":{"cpu":1},"limits":{"memory":"1Gi"}}}}'],
  ['a.yaml.gotmpl', `{{ if .Values.on }}\n${YAML}{{/* memory: 9Gi */}}\n{{- end }}\n`],
  ['a.yaml.j2', `{% for one in all %}\r\n${YAML.replaceAll('\n', '\r\n')}{% endfor %}\n`],
  [
    'a.jsonnet',
    "{\n  // cpu: '500m',\n  worker+:: {\n    replicas: 2,\n    resources+: { requests: { cpu: 1 }, limits: {\n      'memory': '1Gi',\n    } },\n  },\n}\n",
  ],
  ['a.cue', 'worker: {\n\treplicas: 2\n\tresources: requests: cpu: 1\n\tresources: limits: memory: "1Gi"\n}\n'],
])('finds the same sizes in %s', (name, text) => {
  expect(sizesIn(name, text)).toEqual(WORKER);
});

test.each([
  ['an alias', 'a.yaml', 'small: &small { cpu: 1 }\nrequests: *small\n', ['small.cpu=1?', 'requests.cpu=1']],
  ['a parameter', 'a.yaml', 'set:\n- { name: web.replicaCount, value: 3 }\n', ['set.web.replicaCount=3']],
  ['a JSON patch', 'a.yaml', '- { op: add, path: /spec/replicas, value: 3 }\n', ['/spec/replicas=3?']],
  ["a Template's parameter", 'a.yaml', '- name: MEMORY_LIMIT\n  value: 512Mi\n', ['MEMORY_LIMIT=512Mi']],
  ['a quota', 'a.yaml', 'hard: { pods: 4, count/jobs.batch: 2 }\n', ['hard.pods=4', 'hard.count/jobs.batch=2?']],
  ['a block scalar', 'a.yaml', 'values: |\n  limits:\n    cpu: 2\n', ['values.limits.cpu=2']],
  ['JSON in a string', 'a.yaml', `values: '{"limits": {"cpu": 2}}'\n`, ['values.limits.cpu=2']],
  ['compact JSON', 'a.yaml', `values: '{"limits":{"cpu":2}}'\n`, ['values.limits.cpu=2']],
  ['a placeholder', 'a.j2', 'limits:\n  cpu: {{ cores | default(2) }}\n', ['limits.cpu={{ cores | default(2) }}']],
  [
    'both branches',
    'a.gotmpl',
    '{{ if .prod }}\nreplicaCount: 3\n{{ else }}\nreplicaCount: 1\n{{ end }}\n',
    ['replicaCount=3', 'replicaCount=1'],
  ],
  [
    'calls',
    'a.libsonnet',
    "d.spec.withReplicas(3) + k.util.resourcesRequests('100m', '1Gi')",
    ['d.spec.withReplicas=3?', "k.util.resourcesRequests='100m', '1Gi'"],
  ],
  ['Skaffold', 'a.yaml', 'apiVersion: skaffold/v4\nsetValues: { replicaCount: 2 }\n', ['setValues.replicaCount=2']],
  ['bounds', 'a.yaml', 'autoscaling: { max: 3 }\n', ['autoscaling.max=3?']],
  ['a device', 'a.yaml', 'resources: { limits: { example.com/fpga: 1 } }\n', ['resources.limits.example.com/fpga=1?']],
  ['a removed limit', 'a.yaml', 'resources: { limits: null }\n', ['resources.limits=null?']],
])('finds a size in %s', (_, name, text, sizes) => {
  expect(sizesIn(name, text)).toEqual(sizes);
});

test('a JSON patch that removes a size sets it to null', () => {
  const [{ sizes }] = findSizes('/repo/a.yaml', '- { op: remove, path: /spec/replicas }\n');
  expect(sizes).toMatchObject([{ keys: ['/spec/replicas'], value: 'null' }]);
});

test.each([
  ['Compose', 'services:\n  web:\n    deploy:\n      replicas: 2\n      resources: { limits: { memory: 512M } }\n'],
  ['OpenAPI', 'openapi: 3.0.0\nexample: { limits: { cpu: 1 } }\n'],
  ['a workflow', 'on: push\njobs: { a: { with: { limits: { cpu: 1 } } } }\n'],
  ['a CRD', 'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\ndefault: { limits: { cpu: 1 } }\n'],
  ['a policy', 'apiVersion: kyverno.io/v1\nkind: Policy\npattern: { limits: { cpu: 1 } }\n'],
  ['a translation', 'limits: { cpu: Processor limit }\nreplicas: Copies\n'],
  ['a target of an autoscaler', 'targetCPUUtilizationPercentage: 80\n'],
])('finds none in %s', (_, text) => {
  expect(sizesIn('a.yaml', text)).toEqual([]);
});
