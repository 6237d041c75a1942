// A suggested quota, against the real controllers: it admits every pod at the worst moment, and not one more.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { collectionPath, startApiServer } from '../support/api-server';
import { waitForPolicy } from '../support/catch-up';
import { documents } from '../support/manifests';
import { cli, folderWith } from '../support/on-disk';

const CONTROLLERS = ['deployment', 'replicaset', 'statefulset', 'job', 'resourcequota'];

const named = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const container = (name, resources) => ({ name, image: 'app:1', resources });
const sized = (cpu, memory) => ({ requests: { cpu, memory }, limits: { memory } });
function workload(kind, name, spec, podSpec) {
  const labels = { app: name };
  const selector = kind === 'Job' ? undefined : { matchLabels: labels };
  return named(kind === 'Job' ? 'batch/v1' : 'apps/v1', kind, name, {
    selector,
    template: { metadata: { labels }, spec: podSpec },
    ...spec,
  });
}
// No kubelet makes a pod ready, so with this every rollout stays at its peak.
const surging = (maxSurge) => ({ rollingUpdate: { maxSurge, maxUnavailable: 0 } });

const MOST = 7;
const SCALED = [
  workload(
    'Deployment',
    'web',
    { replicas: 2, strategy: surging('25%') },
    {
      initContainers: [container('setup', sized('2', '64Mi'))],
      containers: [container('app', sized('300m', '500M')), container('proxy', sized('33m', '65Mi'))],
    },
  ),
  named('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    minReplicas: 2,
    maxReplicas: MOST,
  }),
];
const service = (resources) =>
  workload('Deployment', 'api', { replicas: 3, strategy: surging(2) }, { containers: [container('app', resources)] });
const DATABASE = workload(
  'StatefulSet',
  'db',
  {
    replicas: 2,
    podManagementPolicy: 'Parallel',
    volumeClaimTemplates: [
      {
        metadata: { name: 'data' },
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '3Gi' } } },
      },
    ],
  },
  { containers: [container('app', sized('1', '2Gi'))] },
);
const MIGRATION = workload(
  'Job',
  'migrate',
  { parallelism: 2 },
  { restartPolicy: 'Never', containers: [container('app', sized('250m', '1Gi'))] },
);
const DEFAULTS = named('v1', 'LimitRange', 'defaults', {
  limits: [{ type: 'Container', default: { cpu: 3, memory: '3Gi' } }],
});

let api;
beforeAll(async () => {
  api = await startApiServer({ controllers: CONTROLLERS });
});
afterAll(() => api?.stop());

test.each([
  ['every container is sized', 'sized', [...SCALED, service(sized('100m', '128Mi')), DATABASE, MIGRATION], 18, 6],
  ['a container has no values', 'bare', [...SCALED, service({})], 14, 1],
  ['a LimitRange fills them in', 'defaulted', [DEFAULTS, ...SCALED, service({})], 14, 5],
])('admits every pod where %s', async (_, namespace, objects, peak, keys) => {
  const root = folderWith({ 'all.yaml': documents(...objects.map((object) => stringify(object))) });
  const text = cli(root, ['report', '--suggest-quota']).stdout;
  expect(Object.keys(parse(text).spec.hard)).toHaveLength(keys);
  await api.createNamespace(namespace);
  const put = (object, body = object) => api.demand('POST', collectionPath(namespace, object), body);
  const untilThereAre = (count) =>
    api.waitFor(`${count} pods in ${namespace}`, async () => (await api.list(namespace, 'Pod')).length === count);
  if (objects.includes(DEFAULTS)) await put(DEFAULTS);
  await put(parse(text), text);
  await waitForPolicy(api);

  // As the autoscaler would leave it under load.
  const atMaximum = objects
    .filter((object) => object !== DEFAULTS)
    .map((object) => (object === SCALED[0] ? { ...object, spec: { ...object.spec, replicas: MOST } } : object));
  for (const object of atMaximum) await put(object);
  await untilThereAre(peak - 4);
  for (const object of atMaximum.filter(({ kind }) => kind === 'Deployment')) {
    const path = `${collectionPath(namespace, object)}/${object.metadata.name}`;
    await api.demand('PUT', path, stringify(object).replaceAll('app:1', 'app:2'));
  }
  await untilThereAre(peak);

  const extra = named('v1', 'Pod', 'extra', { containers: [container('app', sized('1m', '1Mi'))] });
  expect((await api.create(namespace, extra)).body.message).toContain('exceeded quota: workloads');
});
