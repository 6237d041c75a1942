import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import { blockPod, deployment, documents, object, pod, quota, range } from '../../../../test/support/manifests';

const REQUESTS = ['resources:', '  requests:', '    cpu: 100m', '    memory: 128Mi'];
const addRequests = (text) => new Fixture(text).apply('Add missing requests')[MAIN];
const firstTitle = (...texts) =>
  new Fixture(documents(...texts)).fixTitles().find((title) => title.startsWith('Add missing'));

test('is reported once a container, on its name', () => {
  check(pod('', { app: '«warning missing-request|«information missing-memory-limit|app»»' }));
});

test('a limit, the pod level or a default supplies a request', () => {
  for (const text of [
    pod('limits: { cpu: 1, memory: 1Gi }'),
    pod('', { spec: 'resources: { limits: { cpu: 1, memory: 1Gi } }' }),
    documents(range('max: { cpu: 1, memory: 1Gi }'), pod('')),
    blockPod('resources: ${RESOURCES}'),
  ]) {
    expect(new Fixture(text).findings()).toEqual([]);
  }
});

test.each([[[]], [['resources:']], [['resources: {}']], [['resources: null']], [['resources:', '  requests: {}']]])(
  'fills in %j',
  (lines) => {
    expect(addRequests(blockPod(...lines))).toBe(blockPod(...REQUESTS));
  },
);

test('keeps CRLF, flow style and JSON', () => {
  expect(addRequests(blockPod().replaceAll('\n', '\r\n'))).toBe(blockPod(...REQUESTS).replaceAll('\n', '\r\n'));
  expect(addRequests(pod('requests: { cpu: 1 }'))).toBe(pod('requests: { cpu: 1, memory: 128Mi }'));
  const json = (app) => JSON.stringify({ apiVersion: 'v1', kind: 'Pod', spec: { containers: [app] } }, undefined, 2);
  expect(addRequests(json({ name: 'app' }))).toBe(
    json({ name: 'app', resources: { requests: { cpu: '100m', memory: '128Mi' } } }),
  );
});

test('an aliased block is extended without changing its other users', () => {
  const text = `${blockPod('resources: &shared', '  limits: { cpu: 1 }')}    - name: other\n      resources: *shared\n`;
  const { workloads } = new Fixture(new Fixture(text).apply('Add missing requests to other')).report();
  expect(workloads[0].containers.map(({ requests }) => requests)).toEqual([
    { cpu: '1' },
    { cpu: '1', memory: '128Mi' },
  ]);
});

test('one action covers the whole file', () => {
  const fixture = new Fixture(documents(blockPod(), blockPod()));
  expect(fixture.apply('Add missing requests in the whole file')[MAIN]).toBe(
    documents(blockPod(...REQUESTS), blockPod(...REQUESTS)),
  );
});

test('starting values come from the settings, and the config overrides them', () => {
  const fixture = new Fixture({ [MAIN]: pod(''), '.kube-headroom.yaml': 'startingValues: { cpuRequest: 20m }' });
  fixture.engine.apply({ preferences: { startingValues: { cpuRequest: '70m', memoryRequest: '1Gi' } } });
  expect(fixture.fixTitles()).toContain('Add missing requests to app: CPU 20m and memory 1Gi');
});

test('a new memory limit is never below the request', () => {
  expect(new Fixture(pod('requests: { cpu: 1, memory: 1Gi }')).fixTitles()).toEqual([
    'Add a memory limit to app: memory 1Gi',
  ]);
});

test("new requests use the range's defaults and fit the quota", () => {
  expect(firstTitle(range('defaultRequest: { cpu: 300m }'), pod(''))).toBe(
    'Add missing requests to app: CPU 300m and memory 128Mi',
  );
  expect(firstTitle(quota('requests.cpu: 200m'), deployment(4, ''))).toBe(
    'Add missing requests to app: CPU 50m and memory 128Mi',
  );
});

test('all that a quota requires is supplied in one step, within the ratio', () => {
  const policy = [
    quota('requests.cpu: 9, limits.cpu: 9, limits.memory: 9Gi'),
    range('maxLimitRequestRatio: { cpu: 2 }'),
  ];
  const fixed = new Fixture(addRequests(documents(...policy, pod(''))));
  expect(fixed.findings()).toEqual([]);
  expect(fixed.report().workloads[0].pod).toEqual({
    requests: { cpu: '500m', memory: '128Mi' },
    limits: { cpu: '1', memory: '256Mi' },
  });
});

test('a pod is made Guaranteed, init containers included', () => {
  const spec =
    'initContainers: [{ name: setup }], containers: [{ name: app, resources: { requests: { cpu: 1 }, limits: { cpu: 2 } } }]';
  const fixture = new Fixture(object('v1', 'Pod', 'web', `spec: { ${spec} }`));
  const stored = (title) => new Fixture(fixture.apply(title)).report().workloads[0];
  expect(stored('Make this pod Guaranteed by raising')).toMatchObject({
    qosClass: 'Guaranteed',
    pod: { requests: { cpu: '2' } },
  });
  expect(stored('Make this pod Guaranteed by lowering')).toMatchObject({
    qosClass: 'Guaranteed',
    pod: { limits: { cpu: '1' } },
  });
});

test.each([
  ['Container', 'maxLimitRequestRatio: { cpu: 2 }', 'CPU request 500m, memory request 128Mi and CPU limit 1'],
  ['Pod', 'max: { cpu: 2 }', 'CPU request 100m, memory request 128Mi and CPU limit 1'],
  ['Pod', 'min: { cpu: 500m, memory: 1Gi }', 'CPU 500m and memory 1Gi'],
])('one step satisfies a %s range with %s', (type, bounds, values) => {
  const texts = [range(bounds, { type }), pod('')];
  expect(firstTitle(...texts)).toBe(`Add missing requests to app: ${values}`);
  expect(new Fixture(addRequests(documents(...texts))).message('limit-range')).toBeUndefined();
});
