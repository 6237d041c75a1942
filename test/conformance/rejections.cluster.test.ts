// Fields beside a resources block, in which the API server refuses some values.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { collectionPath, startApiServer } from '../support/api-server';
import { Fixture, MAIN } from '../support/fixture';
import { object } from '../support/manifests';

const CONFIG = `kinds:
  - { kind: Cache, group: example.test, resources: spec.resources, refusesDecimals: [spec.resources] }
  - { kind: Queue, group: example.test, resources: spec.resources }`;

let api;
beforeAll(async () => {
  api = await startApiServer();
  await api.createNamespace('shop');
});
afterAll(() => api?.stop());

/** The server's words, or undefined if it takes the object. */
async function refusalOf(text) {
  const written = parse(text);
  const path = collectionPath(written.kind === 'Namespace' ? undefined : 'shop', written);
  const { ok, body } = await api.send('POST', `${path}?fieldValidation=Strict&dryRun=All`, text);
  return ok ? undefined : body.message;
}

/** A finding is there exactly when the server refuses, and the server takes what each of its fixes writes. */
async function expectAgreement(texts, isVerdict = ({ severity }) => severity === 'error') {
  const counts = { accepted: 0, refused: 0, fixed: 0 };
  for (const text of texts) {
    const fixture = new Fixture({ [MAIN]: text, '.kube-headroom.yaml': CONFIG });
    const refusal = await refusalOf(text);
    const context = `${text}Kubernetes: ${refusal ?? 'accepted'}\n${fixture.findings().join('\n')}`;
    expect.soft(fixture.diagnostics().some(isVerdict), context).toBe(refusal !== undefined);
    counts[refusal ? 'refused' : 'accepted']++;
    for (const action of fixture.actions()) {
      if (action.title.startsWith('Ignore') || !action.diagnostics.some(isVerdict)) continue;
      const fixed = fixture.after(action)[MAIN];
      expect.soft(await refusalOf(fixed), `${text}${action.title}\n${fixed}`).toBeUndefined();
      counts.fixed++;
    }
  }
  // A table that is refused for some other reason proves nothing.
  for (const [outcome, count] of Object.entries(counts)) expect(count, outcome).toBeGreaterThan(0);
}

const DIVISORS = '1 1m 1000m 0 100m 2 1k 1Ki 1Mi 1024Ki 1048576 1e3 1000 1.0 0.001 0.5m -1 1MB 1Gi 1E'.split(' ');
const DIVIDED = ['limits.cpu', 'requests.memory', 'limits.ephemeral-storage', 'requests.hugepages-2Mi'];
const RESOURCES = [
  ...['requests.cpu', 'limits.memory', 'requests.ephemeral-storage', 'limits.hugepages-1Gi'],
  ...['cpu', 'limit.cpu', 'limits.CPU', 'resources.limits.memory', 'limits.storage', 'limits.example.test/gpu', '""'],
];
const REFERENCES = [
  ...DIVIDED.flatMap((resource) =>
    DIVISORS.map((divisor) => `containerName: app, resource: ${resource}, divisor: ${divisor}`),
  ),
  ...RESOURCES.map((resource) => `containerName: app, resource: ${resource}`),
  ...['', 'containerName: other', 'containerName: ""'].map((name) => `resource: limits.cpu, ${name}`),
  'containerName: app',
];

const podSpec = (container, rest = '') =>
  `{ containers: [{ name: app, image: app, resources: { limits: { cpu: 1, memory: 1Gi } }, ${container} }], ${rest} }`;
const files = (field) => `downwardAPI: { items: [{ path: size, ${field} }] }`;
const PLACES = {
  env: (field) => podSpec(`env: [{ name: SIZE, valueFrom: { ${field} } }]`),
  'a downwardAPI volume': (field) => podSpec('', `volumes: [{ name: sizes, ${files(field)} }]`),
  'a projected volume': (field) =>
    podSpec('', `volumes: [{ name: sizes, projected: { sources: [{ ${files(field)} }] } }]`),
};
const WORKLOADS = {
  Pod: (spec) => object('v1', 'Pod', 'web', `spec: ${spec}`),
  Deployment: (spec) =>
    object(
      'apps/v1',
      'Deployment',
      'web',
      `spec: { selector: { matchLabels: { app: web } }, template: { metadata: { labels: { app: web } }, spec: ${spec} } }`,
    ),
};

describe.each(Object.keys(WORKLOADS))('in a %s', (kind) => {
  test.each(Object.keys(PLACES))('a resourceFieldRef in %s is an error exactly when it is refused', (place) =>
    expectAgreement(REFERENCES.map((fields) => WORKLOADS[kind](PLACES[place](`resourceFieldRef: { ${fields} }`)))),
  );
});

const PERCENTAGES = ['80', '150', '80.0', '0.8', '80.5', '80%', '"80"', '0', '-1'];
const AVERAGES = ['500Mi', '100m', '0.5', '"1"', '500MB', '500mi', 'half', '-1', '-500Mi', '0'];
const TARGETS = [
  ...PERCENTAGES.map((value) => `{ type: Utilization, averageUtilization: ${value} }`),
  ...AVERAGES.map((value) => `{ type: AverageValue, averageValue: ${value} }`),
];

function autoscaler(version, fields) {
  const scaled = 'scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }, maxReplicas: 3';
  return object(`autoscaling/${version}`, 'HorizontalPodAutoscaler', 'web', `spec: { ${scaled}, ${fields} }`);
}

test.each([
  ['Resource', 'resource: { name: memory'],
  ['ContainerResource', 'containerResource: { name: cpu, container: app'],
])("the target of an autoscaler's %s metric is an error exactly when it is refused", (type, source) =>
  expectAgreement(
    TARGETS.map((target) => autoscaler('v2', `metrics: [{ type: ${type}, ${source}, target: ${target} } }]`)),
  ),
);

test('the target of an autoscaling/v1 autoscaler is an error exactly when it is refused', () =>
  expectAgreement(PERCENTAGES.map((value) => autoscaler('v1', `targetCPUUtilizationPercentage: ${value}`))));

const NUMBERS = ['0.2', '1.5', '200m', '"0.2"', '2', '"2"', '2.0', '1e3'];
const isUnquoted = ({ rule }) => rule.id === 'unquoted-number';
const custom = (kind, cpu) =>
  object('example.test/v1', kind, 'web', `spec: { resources: { requests: { cpu: ${cpu} } } }`);

async function define(kind, resources) {
  const plural = `${kind.toLowerCase()}s`;
  const holding = (properties) => ({ type: 'object', properties });
  const schema = { openAPIV3Schema: holding({ spec: holding({ resources: { type: 'object', ...resources } }) }) };
  await api.demand('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: `${plural}.example.test` },
    spec: {
      group: 'example.test',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
  await api.waitFor(`${plural} to be served`, async () => !(await refusalOf(custom(kind, '1'))));
}

test('a number in a custom resource is reported exactly when its schema refuses it', async () => {
  const quantities = { type: 'object', additionalProperties: { 'x-kubernetes-int-or-string': true } };
  await define('Cache', { properties: { requests: quantities } });
  await define('Queue', { 'x-kubernetes-preserve-unknown-fields': true });
  await expectAgreement(
    ['Cache', 'Queue'].flatMap((kind) => NUMBERS.map((cpu) => custom(kind, cpu))),
    isUnquoted,
  );
});

test("a number in a sidecar's annotation is reported exactly when it is refused", () =>
  expectAgreement(
    NUMBERS.flatMap((cpu) => [
      object('v1', 'Namespace', `mesh, annotations: { config.linkerd.io/proxy-cpu-request: ${cpu} }`, ''),
      object('v1', 'Pod', `web, annotations: { sidecar.istio.io/proxyCPU: ${cpu} }`, `spec: ${podSpec('')}`),
    ]),
    isUnquoted,
  ));
