import { expect, onTestFinished, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../test/support/fixture';
import {
  autoscaler,
  container,
  deployment,
  documents,
  node,
  object,
  quota,
  workload,
} from '../../../test/support/manifests';
import { WORKLOAD_KINDS } from '../manifest/kinds';

test('a kind with two pod sets needs only its row, and each set is judged, counted and fixed by itself', () => {
  const paths = (name) => ({ name, template: ['spec', name], replicas: ['spec', name, 'size'] });
  WORKLOAD_KINDS.push({
    kind: 'Grid',
    groups: ['example.test'],
    shape: 'replicated',
    podSets: [paths('head'), paths('workers')],
  });
  onTestFinished(() => WORKLOAD_KINDS.pop());
  const set = (size, resources) => `{ size: ${size}, spec: { containers: [${container(resources)}] } }`;
  const fixture = check(
    documents(
      quota('cpu: «error quota-exceeded|5», count/grids.example.test: 1'),
      object(
        'example.test/v1',
        'Grid',
        'main',
        `spec:\n  head: ${set(1, 'limits: { cpu: «error quota-exceeded|2», memory: 1Gi }')}\n  workers: ${set('«error quota-exceeded|4»', 'requests: { cpu: 1 }')}`,
      ),
    ),
  );
  expect(fixture.report()).toMatchObject({
    workloads: [
      { name: 'main', podSet: 'head', replicas: 1, qosClass: 'Guaranteed' },
      { name: 'main', podSet: 'workers', replicas: 4, qosClass: 'Burstable' },
    ],
    quotas: [{ used: { cpu: '6', 'count/grids.example.test': '1' } }],
  });
  expect(fixture.hints().slice(2)).toEqual(['10: Guaranteed · 2 CPU, 1Gi', '11: Burstable · 4 pods: 4 CPU']);
  expect(fixture.hover('app, resources: { requests')).toMatch(/Requested by 4 pods\nCPU +1 +none +4\n/);
  expect(fixture.fixTitles()).toContain('Set size to 3');
});

test('objects of one kind and name in two API groups are two objects', () => {
  const fleet = (group) => workload('Fleet', 'requests: { cpu: 1 }', { apiVersion: `${group}/v1` });
  const fixture = new Fixture({
    '.kube-headroom.yaml': 'kinds: [{ kind: Fleet, template: spec.template }]',
    [MAIN]: documents(quota('cpu: 9'), fleet('one.test'), fleet('two.test'), fleet('two.test')),
  });
  expect(fixture.report().quotas[0].used).toEqual({ cpu: '2' });
});

test.each([
  ['', '3'],
  ['apiVersion: apps/v1, ', '3'],
  ['apiVersion: extensions/v1beta1, ', '3'],
  ['apiVersion: other.test/v1, ', '1'],
])("an autoscaler's reference with %j counts %s pods", (version, cpu) => {
  const scaler = autoscaler('minReplicas: 3, maxReplicas: 3').replace('{ kind', `{ ${version}kind`);
  const fixture = new Fixture(documents(quota('cpu: 9'), workload('Deployment', 'requests: { cpu: 1 }'), scaler));
  expect(fixture.report().quotas[0].used).toEqual({ cpu });
});

test('a kind is cluster-wide because Kubernetes says so, not because of its name', () => {
  const database = object('postgresql.cnpg.io/v1', 'Cluster', '«error quota-exceeded|db»', '');
  check(documents(quota('count/clusters.postgresql.cnpg.io: «error quota-exceeded|0»'), database));
});

test('equal nodes are told apart by whatever a pod selects', () => {
  const nodes = ['a', 'b', 'c'].map((name) => node('cpu: 4', { name }).replace(' }', `, labels: { host: ${name} } }`));
  const agent = workload('DaemonSet', 'requests: { cpu: 3 }', { name: 'agent', podSpec: 'nodeSelector: { host: b }' });
  const on = (podSpec, name) => deployment(9, 'requests: { cpu: 1 }', { name, podSpec });
  const pods = [
    on('nodeSelector: { host: a }', 'a'),
    on('nodeSelector: { host: b }', 'b'),
    on('nodeName: c', 'c'),
    on('', 'any'),
  ];
  const { workloads } = new Fixture(documents(...nodes, agent, ...pods)).report();
  expect(workloads.map(({ replicas, schedulable }) => `${schedulable} of ${replicas}`)).toEqual([
    '1 of 1',
    '4 of 9',
    '1 of 9',
    '4 of 9',
    '9 of 9',
  ]);
});

test('of more rival quotas than are tried, the roomiest still decides', () => {
  const rivals = Array.from({ length: 100 }, (_, index) => [
    `clusters/c${100 + index}/quota.yaml`,
    quota(`cpu: ${index + 1}`, { name: 'team@shop' }),
  ]);
  const findOverrun = (replicas) =>
    new Fixture({
      ...Object.fromEntries(rivals),
      'apps/web.yaml': deployment(replicas, 'requests: { cpu: 1 }', { name: 'web@shop' }),
    })
      .diagnostics('apps/web.yaml')
      .find(({ rule }) => rule.id === 'quota-exceeded');
  expect(findOverrun(100)).toBeUndefined();
  expect(findOverrun(101)).toMatchObject({
    message: expect.stringMatching(/^Only 100 of 101 replicas/),
    assumptions: [expect.stringContaining('too many alternative definitions')],
  });
});
