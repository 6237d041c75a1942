import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../../test/support/fixture';
import {
  autoscaler,
  deployment,
  documents,
  job,
  object,
  pod,
  quota,
  workload,
} from '../../../../test/support/manifests';

const ONE_CPU = 'requests: { cpu: 1 }';
const refused = (text) => `«error invalid-count|${text}»`;
const usedIn = (fixture) => fixture.report().quotas[0].used.cpu;

test('a count in quotes is rejected, counted as it was meant, and safely fixed', () => {
  const fixture = check(documents(deployment(refused('"8"'), ONE_CPU), quota('cpu: 20')));
  expect(fixture.message('invalid-count')).toBe(
    'replicas: 8 is a quoted string instead of a number, so Kubernetes rejects the object. Write 8.',
  );
  expect([usedIn(fixture), fixture.report().workloads[0].admitted]).toEqual(['8', 0]);
  expect(fixture.fixedAll((_, { safe }) => safe)).toBe(documents(deployment(8, ONE_CPU), quota('cpu: 20')));
});

test.each(['2.5', '-1', 'true', 'three', '3000000000', '""'])(
  'replicas: %s is refused, and the total is unknown',
  (text) => {
    expect(usedIn(check(documents(deployment(refused(text), ONE_CPU), quota('cpu: 20'))))).toBe(null);
  },
);

test.each(['2.0', '1e1', '0x2', 'null', '"${COUNT}"'])('replicas: %s is no fault', (text) => {
  check(deployment(text, ONE_CPU));
});

test('a count that something may yet replace is no error', () => {
  for (const token of [
    '__replicas__',
    '"#{Replicas}"',
    '<+pipeline.replicas>',
    '((replicas))',
    '[[ .replicas ]]',
    'COUNT',
  ])
    check(deployment(token, ONE_CPU));
  check(
    workload('Rollout', ONE_CPU, {
      apiVersion: 'argoproj.io/v1alpha1',
      spec: 'strategy: { canary: { maxSurge: "1" } }',
    }),
  );
  check({
    'kustomization.yaml': 'resources: [app.yaml]\nreplicas: [{ name: web, count: 2 }]',
    [MAIN]: deployment('SET_BY_OVERLAY', ONE_CPU),
  });
  check({
    '.kube-headroom.yaml': 'kinds: [{ kind: Broker, template: spec.template, replicas: spec.replicas }]',
    [MAIN]: workload('Broker', ONE_CPU, { apiVersion: 'example.com/v1', spec: 'replicas: auto' }),
  });
});

test('every other count is held to the same', () => {
  const updating = (settings) => deployment(2, ONE_CPU, { spec: `strategy: { rollingUpdate: { ${settings} } }` });
  check(job(ONE_CPU, { spec: `parallelism: ${refused('"2"')}, completions: ${refused('-1')}` }));
  check(autoscaler(`minReplicas: ${refused('0')}, maxReplicas: ${refused('"3"')}`));
  check(autoscaler('minReplicas: 0, maxReplicas: 3, metrics: [{ type: External }]'));
  check(autoscaler(`minReplicas: ${refused('4')}, maxReplicas: 3`));
  check(autoscaler('minReplicas: 2').replace('spec', refused('spec')));
  check(updating(`maxSurge: ${refused('"1"')}, maxUnavailable: ${refused('101%')}`));
  check(updating(`maxSurge: 0%, maxUnavailable: ${refused('0')}`));
  check(updating('maxSurge: 200%, maxUnavailable: 0'));
  check(workload('DaemonSet', ONE_CPU, { spec: `updateStrategy: { rollingUpdate: { maxSurge: ${refused('1')} } }` }));
});

test('a misspelt replicas is counted as it was meant', () => {
  const web = workload('Deployment', ONE_CPU, { spec: '«error misspelt-key|replica»: 8' });
  expect(usedIn(check(documents(web, quota('cpu: 20'))))).toBe('8');
});

test.each([
  ['apps/v1', '«error misspelt-kind|deployment»', 'Change to Deployment'],
  ['apps/v1', '«error misspelt-kind|Deploymnet»', 'Change to Deployment'],
  ['apps/v1', '«error misspelt-kind|Statefulset»', 'Change to StatefulSet'],
  ['argoproj.io/v1alpha1', '«error misspelt-kind|Rollouts»', 'Change to Rollout'],
  ['argoproj.io/v1alpha1', '«error misspelt-kind|Rolout»', 'Change to Rollout'],
  ['«error misspelt-kind|apps/v1»', 'Rollout', 'Change to argoproj.io/v1alpha1'],
  ['«error misspelt-kind|v1»', 'Deployment', 'Change to apps/v1'],
  ['«error misspelt-kind|app/v1»', 'Deployment', 'Change to apps/v1'],
  ['«error misspelt-kind|apps/v1»', 'Job', 'Change to batch/v1'],
])('%s %s is rejected, and counted as it was meant', (apiVersion, kind, title) => {
  const fixture = check(documents(workload(kind, ONE_CPU, { apiVersion }), quota('cpu: 20')));
  expect([usedIn(fixture), fixture.fixTitles()]).toEqual(['1', [title]]);
});

test('under a misspelt quota, what is admitted is unknown', () => {
  const team = quota('cpu: 0').replace('ResourceQuota', '«error misspelt-kind|resourcequota»');
  expect(check(documents(team, pod(ONE_CPU))).report().workloads[0].admitted).toBe(null);
});

test.each([
  ['serving.knative.dev/v1', 'Service', 'template'],
  ['example.com/v1', 'deployment', 'template'],
  ['resource.k8s.io/v1alpha2', 'ResourceClass', 'driver'],
  ['skaffold/v4', 'Job', 'template'],
  ['__APPS_API__', 'Deployment', 'template'],
  ['v1', 'Route', 'ports'],
  ['v1', 'Device', 'serial'],
])('%s %s is not taken for a typo', (apiVersion, kind, key) => {
  expect(new Fixture(object(apiVersion, kind, 'web', `spec: { ${key}: {} }`)).findings()).toEqual([]);
});
