import { expect, test } from 'vitest';
import { check, MAIN } from '../../../../test/support/fixture';
import { autoscaler, deployment, documents, node, object, quota, range } from '../../../../test/support/manifests';

const WEB = deployment(2, 'requests: { cpu: 1, memory: 256Mi }, limits: { memory: 1Gi }', {
  spec: 'strategy: { type: Recreate }',
});
const bound = (text) => `«warning vpa-bounds|${text}»`;

function vertical(policy = '', { target = 'web', spec = '' } = {}) {
  const policies = `resourcePolicy: { containerPolicies: [{ containerName: "*", ${policy} }] }`;
  return object(
    'autoscaling.k8s.io/v1',
    'VerticalPodAutoscaler',
    'web',
    `spec: { targetRef: { kind: Deployment, name: ${target} }, ${policies}, ${spec} }`,
  );
}

test('a bound is held against a quota with its scaled limit, and lowered to what fits', () => {
  const fixture = check(
    documents(quota('limits.memory: 6Gi'), WEB, vertical(`minAllowed: { memory: ${bound('1Gi')} }`)),
  );
  expect(fixture.message('vpa-bounds')).toBe(
    'The VPA gives container app of Deployment web a memory request of 1Gi and a proportional limit of 4Gi. At that size, ResourceQuota team has room for 1 of 2 pods, because it allows limits.memory: 6Gi.',
  );
  expect(fixture.fixTitles()).toEqual(['Lower minAllowed to 768Mi', 'Raise ResourceQuota team to limits.memory: 8Gi']);
});

test.each([
  ['minAllowed: { memory: 1Gi }, controlledValues: RequestsOnly'],
  ['minAllowed: { memory: 1Gi }, controlledResources: [cpu]'],
  ['minAllowed: { memory: 1Gi }, mode: "Off"'],
  ['minAllowed: { memory: 1Gi }', { spec: 'updatePolicy: { updateMode: "Off" }' }],
  ['minAllowed: { memory: 1Gi }', { target: 'other' }],
  ['minAllowed: { memory: 64Mi }, maxAllowed: { memory: 768Mi }'],
])('%s %j fits', (policy, options = undefined) => {
  check(documents(quota('limits.memory: 6Gi'), WEB, vertical(policy, options)));
});

test('a LimitRange caps a recommendation, but loses to the bounds', () => {
  const within = (policy) => check(documents(range('max: { memory: 2Gi }, min: { cpu: 500m }'), WEB, vertical(policy)));
  within('maxAllowed: { memory: 8Gi }');
  within(`minAllowed: { memory: ${bound('1Gi')} }`);
  within(`maxAllowed: { cpu: ${bound('200m')} }`);
});

test('a maximum is held against the nodes', () => {
  const fixture = check(
    documents(node('cpu: 4, memory: 8Gi, pods: 9'), WEB, vertical(`maxAllowed: { cpu: ${bound(8)} }`)),
  );
  expect(fixture.fixTitles()).toEqual(['Lower maxAllowed to 2']);
});

test('bounds get unit checks', () => {
  check(vertical('minAllowed: { cpu: «warning unquoted-number|0.5», memory: «warning suspicious-unit|512m» }'));
  check(vertical(`minAllowed: { cpu: ${bound(2)} }, maxAllowed: { cpu: 1, memory: «error invalid-quantity|1GB» }`));
});

const metric = (name, target) =>
  `maxReplicas: 5, metrics: [{ type: Resource, resource: { name: ${name}, target: { ${target} } } }]`;

test('two autoscalers conflict only on one resource', () => {
  const conflicting = vertical('', { target: '«warning autoscaler-conflict|web»' });
  const fixture = check(documents(WEB, autoscaler('maxReplicas: 5'), conflicting));
  expect(fixture.apply('Set updateMode')[MAIN]).toContain('updateMode: "Off"');
  check(documents(WEB, autoscaler(metric('memory', 'averageValue: 200Mi')), conflicting));
  check(documents(WEB, autoscaler('maxReplicas: 5'), vertical('controlledResources: [memory]')));
  check(documents(WEB, autoscaler('maxReplicas: 5, metrics: [{ type: External }]'), vertical()));
  check(documents(WEB, autoscaler('minReplicas: 2, maxReplicas: 2'), vertical()));
});

test.each([
  ['memory', 'averageValue: «warning suspicious-unit|300»', 'Change to 300Mi'],
  ['cpu', 'averageValue: «warning suspicious-unit|"500"»', 'Change to 500m'],
  ['cpu', 'averageUtilization: «error invalid-count|0.8»', 'Change to 80'],
  ['cpu', 'averageUtilization: «error invalid-count|80%»', 'Change to 80'],
])("an HPA's %s target of %s is a typo", (name, target, title) => {
  expect(check(autoscaler(metric(name, target))).fixTitles()).toEqual([title]);
});

test('other metrics have units of their own', () => {
  check(autoscaler('maxReplicas: 5, metrics: [{ type: Pods, pods: { target: { averageValue: 500m } } }]'));
});

function cronJob(name, spec = '', job = '') {
  const template = 'template: { spec: { containers: [{ name: app }] } }';
  return object('batch/v1', 'CronJob', name, `spec: { jobTemplate: { spec: { ${template}, ${job} } }, ${spec} }`);
}
const stopped = (text) => `«warning quota-exceeded|${text}»`;

test("a CronJob's history counts towards Jobs and count/pods, and not towards running pods", () => {
  const fixture = check(documents(quota('count/jobs.batch: 3'), cronJob(stopped('report'))));
  expect(fixture.fixTitles()).toEqual([
    'Set successfulJobsHistoryLimit to 2',
    'Raise ResourceQuota team to count/jobs.batch: 4',
  ]);
  check(documents(quota('count/pods: 6'), cronJob(stopped('report'), '', 'completions: 2')));
  check(documents(quota('count/jobs.batch: 4, pods: 1'), cronJob('report')));
  check(documents(quota('count/jobs.batch: 3'), cronJob('report', '', 'ttlSecondsAfterFinished: 60')));
  check(documents(quota('count/jobs.batch: 3'), cronJob('report', 'suspend: true')));
});

test('the histories of several CronJobs add up', () => {
  const keeping = (name, limit) => cronJob(name, `successfulJobsHistoryLimit: ${limit}`);
  check(documents(quota('count/jobs.batch: 5'), keeping('a', stopped(2)), keeping('b', stopped(3))));
  check(documents(quota('count/jobs.batch: 6'), keeping('a', 2), keeping('b', 3)));
});
