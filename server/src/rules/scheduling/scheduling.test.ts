import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import { deployment, documents, node, object, pod, quota, workload } from '../../../../test/support/manifests';

const POOL = {
  '.kube-headroom.yaml': 'nodePools: [{ name: general, count: 3, allocatable: { cpu: 4, memory: 8Gi } }]',
};

test("uses the scheduler's words and names the largest request that fits", () => {
  const fixture = check({ ...POOL, [MAIN]: pod('requests: { memory: «warning unschedulable|16Gi» }') });
  expect(fixture.message('unschedulable')).toBe(
    'The pod stays Pending. 0/3 nodes are available: 3 Insufficient memory. The largest memory request that fits is 8Gi.',
  );
  expect(fixture.fixTitles()).toEqual(['Lower the memory request to 8Gi']);
});

test('counts requests, never limits, and is silent without nodes', () => {
  check({ ...POOL, [MAIN]: pod('requests: { memory: 1Gi }, limits: { memory: 64Gi }') });
  check(pod('requests: { memory: 999Gi }'));
});

test('places DaemonSet pods first', () => {
  const agent = workload('DaemonSet', 'requests: { cpu: 1 }', { name: 'agent' });
  check({ ...POOL, [MAIN]: deployment(3, 'requests: { cpu: 3 }'), 'agent.yaml': agent });
  const fixture = check({
    ...POOL,
    [MAIN]: deployment('«warning unschedulable|4»', 'requests: { cpu: 2 }'),
    'agent.yaml': agent,
  });
  expect(fixture.message('unschedulable')).toContain('Only 3 of 4 pods fit');
});

test('heeds taints, cordons and selectors', () => {
  const nodes = [
    node('cpu: 4', { name: 'a', spec: 'unschedulable: true' }),
    node('cpu: 4', { name: 'b', spec: 'taints: [{ key: gpu, effect: NoSchedule }]' }),
  ];
  const fixture = check(documents(...nodes, pod('', { name: '«warning unschedulable|web»' })));
  expect(fixture.message('unschedulable')).toContain(
    '1 node(s) had untolerated taint(s), 1 node(s) were unschedulable',
  );
  check(documents(...nodes, pod('', { spec: 'tolerations: [{ key: gpu, operator: Exists }]' })));
  check({ ...POOL, [MAIN]: pod('', { spec: '«warning unschedulable|nodeSelector»: { disk: ssd }' }) });
  check({ ...POOL, [MAIN]: pod('', { spec: 'nodeSelector: { kubernetes.io/os: linux }' }) });
});

test('a pod that names its node fails instead of waiting', () => {
  const fixture = check(
    documents(node('cpu: 1'), pod('requests: { cpu: «warning unschedulable|2» }', { spec: 'nodeName: worker' })),
  );
  expect(fixture.message('unschedulable')).toContain('fails with OutOfcpu');
});

test('sums across namespaces, and names the largest', () => {
  const [web, api] = [
    ['web@a', 4],
    ['api@b', 3],
  ].map(([name, replicas]) => deployment(replicas, 'requests: { cpu: «warning cluster-capacity|2» }', { name }));
  expect(check({ ...POOL, [MAIN]: web, 'api.yaml': api }).message('cluster-capacity')).toBe(
    'Workloads request 14 CPU in total, but the nodes have only 12 allocatable. The largest workloads are Deployment web in a (8 CPU) and Deployment api in b (6 CPU).',
  );
});

test('nodes give a DaemonSet its count for quotas', () => {
  const agent = workload('DaemonSet', 'requests: { cpu: «error quota-exceeded|1» }');
  expect(
    check({ ...POOL, [MAIN]: documents(agent, quota('cpu: «error quota-exceeded|2»')) }).message('quota-exceeded'),
  ).toContain('2 of 3');
});

test("a DaemonSet's count is unknown when it rests on a label that the pool does not list", () => {
  const wanted = (selector) =>
    new Fixture({ ...POOL, [MAIN]: workload('DaemonSet', '', { podSpec: `nodeSelector: { ${selector} }` }) }).report()
      .workloads[0].replicas;
  const selectors = ['kubernetes.io/os: linux', 'kubernetes.io/os: windows', 'kubernetes.io/hostname: a', 'disk: ssd'];
  expect(selectors.map(wanted)).toEqual([3, null, null, 0]);
});

test('without nodes, a DaemonSet is sure to want a pod only if it selects none', () => {
  const agent = (severity, podSpec) =>
    workload('DaemonSet', `requests: { cpu: «${severity} quota-exceeded|2» }`, { podSpec });
  check(documents(quota('cpu: «error quota-exceeded|1»'), agent('error', 'nodeSelector: { kubernetes.io/os: linux }')));
  check(documents(quota('cpu: 1'), agent('warning', 'nodeSelector: { parked: "true" }')));
});

test('the nearest definition of a DaemonSet takes room from a workload', () => {
  const agent = (cpu) => workload('DaemonSet', `requests: { cpu: ${cpu} }`, { name: 'agent@system' });
  check({
    ...POOL,
    'dev/a.yaml': documents(agent('100m'), pod('requests: { cpu: 3500m }')),
    'prod/a.yaml': documents(agent(1), pod('requests: { cpu: «warning unschedulable|3500m» }')),
  });
});

test('room on nodes that the workloads may not use does not count', () => {
  const nodes = [node('cpu: 4'), node('cpu: 64', { name: 'gpu', spec: 'taints: [{ key: gpu, effect: NoSchedule }]' })];
  const asking = (name) => pod('requests: { cpu: «warning cluster-capacity|3» }', { name });
  const tolerant = pod('requests: { cpu: 3 }', { name: 'train', spec: 'tolerations: [{ operator: Exists }]' });
  expect(check(documents(...nodes, asking('web'), asking('api'), tolerant)).message('cluster-capacity')).toContain(
    '6 CPU in total, but the nodes that they can run on have only 4 allocatable.',
  );
  check(documents(...nodes, pod('requests: { cpu: 3 }'), tolerant));
});

test('a pod that is short of two resources is told both', () => {
  const fixture = check({ ...POOL, [MAIN]: pod('requests: { cpu: «warning unschedulable|8», memory: 16Gi }') });
  expect(fixture.message('unschedulable')).toContain('The largest requests that fit are 4 CPU and 8Gi of memory.');
  expect(fixture.fixTitles()).toEqual(['Lower the CPU request to 4 and the memory request to 8Gi']);
});

const tainted = (name, key, ...effects) =>
  node('cpu: 4, nvidia.com/gpu: 1', {
    name,
    spec: `taints: [${effects.map((effect) => `{ key: ${key}, effect: ${effect} }`).join(', ')}]`,
  });
const podsOf = (...texts) => {
  const [{ replicas, schedulable }] = new Fixture(documents(...texts)).report().workloads;
  return { replicas, schedulable };
};

test.each([
  ['node.kubernetes.io/unreachable', ['NoSchedule', 'NoExecute'], 1],
  ['node.kubernetes.io/not-ready', ['NoSchedule'], 1],
  ['node.kubernetes.io/not-ready', ['NoExecute'], 2],
  ['node.kubernetes.io/disk-pressure', ['NoSchedule'], 2],
  ['node.kubernetes.io/disk-pressure', ['NoExecute'], 1],
  ['nvidia.com/gpu', ['NoSchedule'], 1],
])('beside a node with %s for %s, a DaemonSet wants %i pods', (key, effects, replicas) => {
  const agent = workload('DaemonSet', 'limits: { nvidia.com/gpu: 1 }');
  expect(podsOf(node('cpu: 4, nvidia.com/gpu: 1'), tainted('other', key, ...effects), agent)).toEqual({
    replicas,
    schedulable: replicas,
  });
});

test("a DaemonSet's controller does not see its RuntimeClass, though the scheduler does", () => {
  const agent = workload('DaemonSet', '', { podSpec: 'runtimeClassName: sandbox' });
  const sandbox = (scheduling) => object('node.k8s.io/v1', 'RuntimeClass', 'sandbox', `scheduling: { ${scheduling} }`);
  const nodes = [node('cpu: 4'), tainted('kept', 'sandbox', 'NoSchedule')];
  expect(podsOf(...nodes, agent, sandbox('nodeSelector: { sandbox: gvisor }'))).toEqual({
    replicas: 1,
    schedulable: 0,
  });
  expect(podsOf(...nodes, agent, sandbox('tolerations: [{ operator: Exists }]')).replicas).toBe(1);
  expect(podsOf(...nodes, agent).replicas).toBe(1);
});

test('a pod tolerates the taint of a device that it requests, and any other is told the taint', () => {
  const gpuNode = tainted('gpu', 'nvidia.com/gpu', 'NoSchedule');
  check(documents(gpuNode, pod('limits: { nvidia.com/gpu: 1 }')));
  expect(check(documents(gpuNode, pod('', { name: '«warning unschedulable|web»' }))).message('unschedulable')).toBe(
    'The pod stays Pending. 0/1 nodes are available: 1 node(s) had untolerated taint(s). The pod does not tolerate nvidia.com/gpu.',
  );
});
