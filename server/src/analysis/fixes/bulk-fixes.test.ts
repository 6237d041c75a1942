import { expect, test } from 'vitest';
import { EVERYWHERE, Fixture, MAIN } from '../../../../test/support/fixture';
import { deployment, documents, object, pod, quota, workload } from '../../../../test/support/manifests';

const fixOnSave = (text) => {
  const fixture = new Fixture(text);
  return fixture.after(fixture.actions(MAIN, EVERYWHERE, ['source.fixAll'])[0])[MAIN];
};
const withLimit = (entry) => pod(`limits: { ${entry} }`);

test.each([
  ...['1GB', '1gb', '1Gb', '512MB', '512mb', '64KB', '1TB', '1g', '64K', '1 G', '512 m', '"1,5G"', '"1,000Mi"'].map(
    (text) => `memory: ${text}`,
  ),
  ...['memory: "1,5"', 'memory: 512B', 'ephemeral-storage: 10GB', 'ephemeral-storage: 10g'],
  ...['cpu: 500 cores', 'cpu: 50%', 'cpu: 500MB'],
])('%s has more than one reading, so only the lightbulb fixes it', (entry) => {
  expect(fixOnSave(withLimit(entry))).toBe(withLimit(entry));
  expect(new Fixture(withLimit(entry)).fixTitles().join()).toContain('Change to');
});

test.each([
  ['memory: 1GiB', 'memory: 1Gi'],
  ['memory: 128mi', 'memory: 128Mi'],
  ['memory: 1 Gi', 'memory: 1Gi'],
  ['cpu: 2 cores', 'cpu: 2'],
])('%s has one reading, and is fixed on save', (entry, fixed) => {
  expect(fixOnSave(withLimit(entry))).toBe(withLimit(fixed));
});

test('a size without a unit in a custom resource is not rewritten as thousandths of a byte', () => {
  const cluster = (requests) =>
    object(
      'postgresql.cnpg.io/v1',
      'Cluster',
      'db',
      `spec: { instances: 1, resources: { requests: { ${requests} } } }`,
    );
  expect(fixOnSave(cluster('cpu: 0.5, memory: 1.5'))).toBe(cluster('cpu: 500m, memory: 1.5'));
});

const ONE_CPU = 'requests: { cpu: 1, memory: 1Gi }';
const SURGING = { spec: 'updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }' };

test('the title of a fix names the downtime that it allows', () => {
  expect(new Fixture(documents(quota('requests.cpu: 1'), deployment(1, ONE_CPU))).fixTitles()).toContain(
    'Set maxUnavailable to 1 (downtime: the only pod stops during an update)',
  );
  const node = object('v1', 'Node', 'worker', 'status: { allocatable: { cpu: 8, memory: 8Gi, pods: 110 } }');
  const daemons = documents(node, quota('requests.cpu: 1'), workload('DaemonSet', ONE_CPU, SURGING));
  expect(new Fixture(daemons).fixTitles()).toContain(
    'Set maxUnavailable to 1 (downtime on each node during an update)',
  );
});

test.each([
  ['runs within the requests of the other containers', ONE_CPU, 'information'],
  ['has no CPU reserved by another container', 'requests: { memory: 1Gi }', 'warning'],
])('an init container without requests that %s', (_, resources, severity) => {
  const found = new Fixture(pod(resources, { spec: 'initContainers: [{ name: wait }]' })).diagnostics();
  const onInit = found.filter(({ rule, message }) => rule.id === 'missing-request' && message.includes('wait'));
  expect(onInit.map((one) => one.severity)).toEqual([severity]);
});

test('a sidecar without requests adds to the pod, and keeps its warning', () => {
  const text = pod(ONE_CPU, { spec: 'initContainers: [{ name: proxy, restartPolicy: Always }]' });
  expect(new Fixture(text).findings().join()).toContain('warning missing-request');
});
