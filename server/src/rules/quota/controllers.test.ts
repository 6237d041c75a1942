import { expect, test } from 'vitest';
import { check, Fixture } from '../../../../test/support/fixture';
import { autoscaler, deployment, documents, object, quota, workload } from '../../../../test/support/manifests';

const ONE_CPU = 'requests: { cpu: 1 }';
const scaledObject = (spec, annotations = '') =>
  object(
    'keda.sh/v1alpha1',
    'ScaledObject',
    `web, annotations: { ${annotations} }`,
    `spec: { scaleTargetRef: { name: web }, ${spec} }`,
  );
const rollout = (replicas, strategy) =>
  workload('Rollout', ONE_CPU, {
    apiVersion: 'argoproj.io/v1alpha1',
    spec: `replicas: ${replicas}, strategy: { ${strategy} }`,
  });
const deploymentConfig = (spec) => workload('DeploymentConfig', ONE_CPU, { apiVersion: 'apps.openshift.io/v1', spec });
const replicasIn = (...texts) => new Fixture(documents(...texts)).report().workloads.map(({ replicas }) => replicas);
const rulesIn = (...texts) =>
  new Fixture(documents(...texts), { 'missing-request': 'off', 'missing-memory-limit': 'off' })
    .diagnostics()
    .map(({ rule }) => rule.id);

test.each([
  [null, 'minReplicas: 3, maxReplicas: 9', 3],
  [1, 'minReplicas: 3, maxReplicas: 9', 3],
  [5, 'minReplicas: 3, maxReplicas: 9', 5],
  [12, 'minReplicas: 3, maxReplicas: 9', 9],
  [0, 'minReplicas: 3, maxReplicas: 9', 0],
  [null, 'minReplicas: "${LEAST}", maxReplicas: 9', null],
  [2, 'minReplicas: "${LEAST}", maxReplicas: 9', 2],
  [1, 'minReplicas: 3, maxReplicas: "${MOST}"', 3],
  [5, 'minReplicas: 3, maxReplicas: "${MOST}"', null],
])('replicas: %s under an HPA with %s comes to %s', (replicas, bounds, expected) => {
  expect(replicasIn(deployment(replicas, ONE_CPU), autoscaler(bounds))).toEqual([expected]);
});

test.each([
  [null, '', '', 1],
  [null, 'minReplicaCount: 5', '', 5],
  [0, '', '', 0],
  [0, 'minReplicaCount: 2', '', 2],
  [1, 'minReplicaCount: 5, idleReplicaCount: 0', '', 1],
  [1, 'minReplicaCount: 5', 'autoscaling.keda.sh/paused: "True"', 1],
  [4, 'minReplicaCount: 5', 'autoscaling.keda.sh/paused-replicas: "0"', 0],
])('replicas: %s under KEDA with %s %s comes to %s', (replicas, spec, annotations, expected) => {
  expect(replicasIn(deployment(replicas, ONE_CPU), scaledObject(spec, annotations))).toEqual([expected]);
});

test("an overrun that an autoscaler's minimum causes says so, and its fix lowers that minimum", () => {
  const fixture = check(
    documents(
      deployment(1, 'requests: { cpu: «error quota-exceeded|1» }', { spec: 'strategy: { type: Recreate }' }),
      autoscaler('minReplicas: 5, maxReplicas: «warning hpa-exceeds-quota|5»'),
      quota('cpu: «error quota-exceeded|3»'),
    ),
  );
  expect(fixture.message('quota-exceeded')).toMatch(
    /^Only 3 of 5 .* HorizontalPodAutoscaler web scales the workload to 5 replicas\.$/,
  );
  expect(fixture.fixTitles()).toEqual([
    'Set minReplicas to 3',
    "Lower app's CPU request to 600m",
    'Raise ResourceQuota team to cpu: 5',
  ]);
});

test('with a pod-level request, an autoscaler needs only a total', () => {
  const web = (resources) => deployment(1, resources, { podSpec: 'resources: { requests: { memory: 1Gi } }' });
  const withLog = (text) => text.replace('containers: [', 'containers: [{ name: log }, ');
  expect(rulesIn(withLog(web(ONE_CPU)), autoscaler('maxReplicas: 3'))).toEqual([]);
  expect(rulesIn(withLog(web('')), autoscaler('maxReplicas: 3'))).toEqual(['hpa-missing-request']);
});

test.each([
  ['blueGreen: { activeService: web }', 7, true],
  ['blueGreen: { activeService: web, previewReplicaCount: 1 }', 7, true],
  ['blueGreen: { activeService: web }', 8, false],
  ['canary: { trafficRouting: { nginx: {} }, maxUnavailable: 1 }', 7, true],
  ['canary: { trafficRouting: { nginx: {} }, dynamicStableScale: true }', 7, false],
  ['canary: {}', 4, false],
])('a Rollout of 4 with %s and room for %i hangs: %s', (strategy, room, hangs) => {
  expect(rulesIn(quota(`cpu: ${room}`), rollout(4, strategy))).toEqual(hangs ? ['rollout-blocked'] : []);
});

test('a blue-green Rollout is told what its second set needs', () => {
  const fixture = check(documents(quota('cpu: 6'), rollout('«warning rollout-blocked|4»', 'blueGreen: {}')));
  expect(fixture.message('rollout-blocked')).toBe(
    'The next update will hang. It must start 4 new pods while the old pods still run, and each pod requests 1 CPU. ResourceQuota team has 2 CPU left in cpu.',
  );
  expect(fixture.fixTitles()).toEqual([
    "Lower app's CPU request to 750m",
    'Raise ResourceQuota team to cpu: 8 (with room for a rolling update)',
  ]);
});

test.each([
  ['progressively', [0, 4], []],
  ['onsuccess', [0, 4], []],
  ['never', [4, 4], ['quota-exceeded', 'quota-exceeded', 'quota-exceeded']],
  [null, [4, 4], ['quota-exceeded', 'quota-exceeded', 'quota-exceeded']],
])('with scaleDown: %s, a Deployment and the Rollout that refers to it want %j pods', (scaleDown, replicas, rules) => {
  const reference = `workloadRef: { apiVersion: apps/v1, kind: Deployment, name: web, scaleDown: ${scaleDown} }`;
  const texts = [
    quota('cpu: 6'),
    deployment(4, ONE_CPU),
    object('argoproj.io/v1alpha1', 'Rollout', 'web', `spec: { replicas: 4, ${reference} }`),
  ];
  expect([replicasIn(...texts), rulesIn(...texts)]).toEqual([replicas, rules]);
});

test.each([
  ['', false],
  ['maxSurge: 1', true],
  ['maxSurge: 0', false],
  ['maxUnavailable: 0%', true],
  ['maxUnavailable: 10%', false],
])('a DeploymentConfig of 4 that fills its quota, with rollingParams { %s }, hangs: %s', (params, hangs) => {
  const web = deploymentConfig(`replicas: 4, strategy: { rollingParams: { ${params} } }`);
  expect(rulesIn(quota('cpu: 4'), web)).toEqual(hangs ? ['rollout-blocked'] : []);
});

test('a DeploymentConfig with no replicas has none', () => {
  expect(replicasIn(deploymentConfig(''))).toEqual([0]);
});
