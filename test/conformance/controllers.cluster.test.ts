// DaemonSets and autoscalers, against their real controllers and the scheduler.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { collectionPath, startApiServer } from '../support/api-server';
import { waitForClass, waitForNodes, waitForPolicy } from '../support/catch-up';
import { Fixture } from '../support/fixture';
import { documents } from '../support/manifests';
import { boundNodes } from './recorder/workloads';

const CONTROLLERS = ['daemonset', 'deployment', 'replicaset', 'horizontalpodautoscaling', 'resourcequota'];
const GPU = 'example.com/gpu';

const named = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
function node(name, taints = [], { labels, unschedulable } = {}) {
  const size = { cpu: 64, memory: '64Gi', pods: 110, [GPU]: 64 };
  const spec = { unschedulable, taints: taints.map(([key, effect]) => ({ key, effect })) };
  return {
    ...named('v1', 'Node', name, { spec, status: { allocatable: size, capacity: size } }),
    metadata: { name, labels },
  };
}
const condition = (name, ...effects) => effects.map((effect) => [`node.kubernetes.io/${name}`, effect]);
const runtimeClass = (name, scheduling) =>
  named('node.k8s.io/v1', 'RuntimeClass', name, { handler: 'runsc', scheduling });

const NODES = [
  node('plain'),
  node('sandboxed', [], { labels: { sandbox: 'gvisor' } }),
  node('down', condition('unreachable', 'NoSchedule', 'NoExecute')),
  node('starting', condition('not-ready', 'NoSchedule')),
  node('evicting', condition('not-ready', 'NoExecute')),
  node('full', condition('disk-pressure', 'NoSchedule')),
  node('unwired', condition('network-unavailable', 'NoSchedule')),
  node('cordoned', condition('unschedulable', 'NoSchedule'), { unschedulable: true }),
  node('gpu', [[GPU, 'NoSchedule']], { labels: { pool: 'gpu' } }),
];
const CLASSES = [
  runtimeClass('selecting', { nodeSelector: { sandbox: 'gvisor' } }),
  runtimeClass('tolerating', { tolerations: [{ operator: 'Exists' }] }),
];

function workload(kind, { replicas, limits, ...podSpec } = {}) {
  const labels = { app: 'web' };
  const containers = [{ name: 'app', image: 'app', resources: { requests: { cpu: 1 }, limits } }];
  const template = { metadata: { labels }, spec: { containers, ...podSpec } };
  return named('apps/v1', kind, 'web', { spec: { replicas, selector: { matchLabels: labels }, template } });
}
const quota = (cpu) => named('v1', 'ResourceQuota', 'team', { spec: { hard: { cpu } } });
const autoscaler = (minReplicas, maxReplicas) =>
  named('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, minReplicas, maxReplicas },
  });

let api;
let namespaces = 0;
beforeAll(async () => {
  api = await startApiServer({ controllers: CONTROLLERS, scheduler: true, plugins: ['ExtendedResourceToleration'] });
  for (const object of [...NODES, ...CLASSES]) await api.demand('POST', collectionPath(undefined, object), object);
  for (const object of CLASSES) await waitForClass(api, object);
  await waitForNodes(api);
});
afterAll(() => api?.stop());

/** Creates the objects in a namespace of their own, and gives our prediction beside the means to watch them. */
async function applied(cpu, ...objects) {
  const namespace = `case-${namespaces++}`;
  const put = (object) => api.demand('POST', collectionPath(namespace, object), object);
  await api.createNamespace(namespace);
  await put(quota(cpu));
  await waitForPolicy(api);
  for (const object of objects) await put(object);
  const fixture = new Fixture(
    documents(...[...NODES, ...CLASSES, quota(cpu), ...objects].map((one) => stringify(one))),
  );
  const [{ replicas, admitted, schedulable }] = fixture.report().workloads;
  const current = (object) => api.demand('GET', `${collectionPath(namespace, object)}/web`);
  return { namespace, current, predicted: { replicas, admitted, schedulable }, fixture };
}

const isRefusedIn = async (namespace, ignoredOwner?) =>
  (await api.list(namespace, 'Event')).some(
    ({ message, involvedObject }) => /exceeded quota/.test(message) && involvedObject.name !== ignoredOwner,
  );
const livePods = async (namespace) =>
  (await api.list(namespace, 'Pod')).filter(({ metadata }) => !metadata.deletionTimestamp);

/** Waits until there are as many pods as are wanted, or the quota is full and has refused one. */
async function outcomeIn(namespace, replicas, cpu) {
  await api.waitFor(`the pods of ${namespace}`, async () => {
    const { length } = await livePods(namespace);
    return length === replicas || (length === cpu && replicas > cpu && (await isRefusedIn(namespace)));
  });
  return { replicas, admitted: (await livePods(namespace)).length };
}

test.concurrent.for([
  ['nothing', {}, 99],
  ['the host network', { hostNetwork: true }, 99],
  ['a toleration of all taints', { tolerations: [{ operator: 'Exists' }] }, 99],
  ['a GPU', { limits: { [GPU]: 1 } }, 99],
  ['a RuntimeClass that selects nodes', { runtimeClassName: 'selecting' }, 99],
  ['a RuntimeClass that tolerates all taints', { runtimeClassName: 'tolerating' }, 99],
  ['more than its quota allows', { runtimeClassName: 'selecting' }, 2],
])('a DaemonSet that asks for %s', async ([, podSpec, cpu]) => {
  const daemonSet = workload('DaemonSet', podSpec);
  const { namespace, current, predicted } = await applied(cpu, daemonSet);
  const wanted = await api.waitFor('a count', async () => (await current(daemonSet)).status.desiredNumberScheduled);
  expect(predicted).toMatchObject(await outcomeIn(namespace, wanted, cpu));
  // Which nodes get the few pods that a quota admits is chance.
  if (wanted <= cpu) expect(predicted.schedulable).toBe((await boundNodes(api, namespace)).length);
});

test.concurrent.for([
  [undefined, 3, 5, 99],
  [1, 3, 5, 99],
  [4, 3, 5, 99],
  [8, 3, 5, 99],
  [0, 3, 5, 99],
  [1, 5, 5, 3],
])('replicas: %s under an autoscaler from %i to %i, with room for %i', async ([replicas, least, most, cpu]) => {
  const [deployment, scaler] = [workload('Deployment', { replicas }), autoscaler(least, most)];
  const { namespace, current, predicted } = await applied(cpu, deployment, scaler);
  await api.waitFor('the autoscaler to act', async () => (await current(scaler)).status.conditions);
  expect(predicted).toMatchObject(await outcomeIn(namespace, (await current(deployment)).spec.replicas, cpu));
});

test.concurrent('an update hangs where the minimum of the autoscaler fills the quota', async () => {
  const deployment = workload('Deployment', { replicas: 1 });
  const { namespace, current, fixture } = await applied(3, deployment, autoscaler(3, 3));
  await outcomeIn(namespace, 3, 3);
  const [{ metadata: old }] = await api.list(namespace, 'ReplicaSet', 'apps/v1');
  await api.waitFor('the update to be stored', async () => {
    const stored = await current(deployment);
    stored.spec.template.spec.containers[0].image = 'next';
    return (await api.send('PUT', `${collectionPath(namespace, stored)}/web`, stored)).ok;
  });
  await api.waitFor('the surge pod to be refused', () => isRefusedIn(namespace, old.name));
  expect((await livePods(namespace)).map(({ spec }) => spec.containers[0].image)).toEqual(['app', 'app', 'app']);
  expect(fixture.message('rollout-blocked')).toContain('will hang');
});

test.concurrent.for([
  [{ [GPU]: 1 }, 1],
  [undefined, 0],
])('of a pod with the limits %j, %i get onto a tainted GPU node', async ([limits, scheduled]) => {
  const { namespace, predicted } = await applied(99, workload('Deployment', { limits, nodeSelector: { pool: 'gpu' } }));
  await outcomeIn(namespace, 1, 99);
  expect([predicted.schedulable, (await boundNodes(api, namespace)).length]).toEqual([scheduled, scheduled]);
});
