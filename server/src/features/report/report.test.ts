import { expect, test } from 'vitest';
import { Fixture, ROOT } from '../../../../test/support/fixture';
import { autoscaler, deployment, documents, node, object, pod, quota } from '../../../../test/support/manifests';
import { finish } from '../../base/task';
import { reportOn } from './report';

const reportOf = ({ analysis }, chosen?, file?) => finish(reportOn(analysis, chosen, file));

const fixture = new Fixture({
  'a/other.yaml': pod('', { name: 'other' }),
  'shop/apps.yaml': documents(
    deployment(4, 'requests: { cpu: 1, memory: 1Gi }, limits: { memory: 3Gi }'),
    autoscaler('maxReplicas: 10'),
    pod('limits: { cpu: 500m, memory: 1Gi }', { name: 'db' }),
    pod('requests: { cpu: 100m }', { name: 'vip', spec: 'priorityClassName: high' }),
    object('scheduling.k8s.io/v1', 'PriorityClass', 'high', 'value: 100'),
  ),
  'shop/policy.yaml': documents(quota('requests.cpu: 6'), node('cpu: 8, memory: 8Gi')),
});
const { view, targets } = reportOf(fixture, undefined, `${ROOT}/shop/apps.yaml`);

test('opens on the target of the current file, or on the chosen one', () => {
  expect(targets.map(({ label }) => label)).toEqual(['a', 'shop']);
  expect(view.workloads.map(({ name }) => name)).toEqual(['web', 'db', 'vip']);
  expect(reportOf(fixture, targets[0].id).view.workloads).toHaveLength(1);
});

test('splits each quota key by workload, in three phases', () => {
  expect(view.quotas[0].lines[0]).toMatchObject({
    steady: {
      figure: '4.6 (77%)',
      over: false,
      segments: [{ name: 'Deployment web', amount: '4' }, { name: 'Pod db' }, { name: 'Pod vip' }],
    },
    rollout: { figure: '5.6 (93%)', over: false },
    autoscaled: { figure: '10.6 (177%, over)', over: true },
  });
  expect(fixture.report().quotas[0]).toMatchObject({
    usedInRollout: { 'requests.cpu': '5600m' },
    usedAtAutoscalerMax: { 'requests.cpu': '10600m' },
  });
});

test('marks overcommitted nodes', () => {
  expect(view.nodes[0].lines[1]).toMatchObject({
    resource: 'memory',
    requests: { figure: '5Gi (63%)', over: false },
    limits: { figure: '13Gi (163%, overcommitted)', over: true },
  });
});

test('ranks evictions by use above the request and by priority, not by class', () => {
  expect(view.nodes[0].evictionOrder.map(({ name }) => name)).toEqual([
    'Pod other',
    'Deployment web',
    'Pod vip',
    'Pod db',
  ]);
});

test('gives no percentage of nothing, and no priority for a class that is not in view', () => {
  const bare = new Fixture(
    documents(node('cpu: 8'), pod('limits: { nvidia.com/gpu: 1 }', { spec: 'priorityClassName: high' })),
  );
  const [{ lines, evictionOrder }] = reportOf(bare).view.nodes;
  expect(lines.find(({ resource }) => resource === 'nvidia.com/gpu').requests.figure).toBe('1 (over)');
  expect(evictionOrder[0].reason).toContain('priority unknown');
});
