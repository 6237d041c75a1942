import { expect, test } from 'vitest';
import { check, MAIN } from '../../../../test/support/fixture';
import {
  autoscaler,
  claim,
  deployment,
  documents,
  job,
  object,
  pod,
  quota,
  range,
  RECREATE,
  workload,
} from '../../../../test/support/manifests';

const ONE_CPU = 'requests: { cpu: 1 }';

test('says how many replicas start, on the workload and on the line', () => {
  const fixture = check({
    [MAIN]: deployment('«error quota-exceeded|8»', ONE_CPU),
    'quota.yaml': quota('requests.cpu: «error quota-exceeded|2», pods: 10'),
  });
  expect(fixture.message('quota-exceeded')).toBe(
    'Only 2 of 8 replicas can be created: each requests 1 CPU, and ResourceQuota team allows requests.cpu: 2.',
  );
  expect(fixture.message('quota-exceeded', 'quota.yaml')).toContain('2 of 8 replicas of Deployment web');
  expect(fixture.fixTitles()).toEqual([
    'Set replicas to 1',
    "Lower app's CPU request to 250m",
    'Raise ResourceQuota team to requests.cpu: 8 in quota.yaml',
  ]);
  expect(fixture.apply('Raise')['quota.yaml']).toBe(quota('requests.cpu: 8, pods: 10'));
});

test('a quota of hundreds of cores may be written in millicores, and is raised to a round value', () => {
  const fixture = check({
    'quota.yaml': quota('cpu: «error quota-exceeded|200000m»'),
    [MAIN]: deployment('«error quota-exceeded|1001»', 'requests: { cpu: 250m, memory: 1Gi }, limits: { memory: 1Gi }'),
  });
  expect(fixture.apply('Raise')['quota.yaml']).toBe(quota('cpu: 256'));
});

test('a sum is an error within a file, and a warning across files or with a Job', () => {
  const [web, api] = ['web', 'api'].map(
    (name) => (severity) => deployment(`«${severity} quota-exceeded|2»`, ONE_CPU, { name, ...RECREATE }),
  );
  check(documents(quota('cpu: «error quota-exceeded|3»'), web('error'), api('error')));
  check({ 'a.yaml': web('warning'), 'b.yaml': api('warning'), 'quota.yaml': quota('cpu: «warning quota-exceeded|3»') });
  check(
    documents(
      quota('cpu: «warning quota-exceeded|3»'),
      web('warning'),
      job('requests: { cpu: «warning quota-exceeded|2» }'),
    ),
  );
});

test('a total with unknown parts can prove too much, but not a fit', () => {
  const unknown = 'initContainers: [{ name: mesh, restartPolicy: Always, resources: { requests: { cpu: "${CPU}" } } }]';
  check(
    documents(
      quota('cpu: «error quota-exceeded|1»'),
      pod('requests: { cpu: «error quota-exceeded|2» }', { spec: unknown }),
    ),
  );
  expect(check(documents(quota('cpu: 9'), pod(ONE_CPU, { spec: unknown }))).report()).toMatchObject({
    workloads: [{ admitted: null }],
    quotas: [{ used: { cpu: null } }],
  });
});

test('counts objects and node ports', () => {
  const service = object(
    'v1',
    'Service',
    '«error quota-exceeded|web»',
    'spec: { type: LoadBalancer, ports: [{ port: 80 }, { port: 443 }] }',
  );
  check(documents(quota('services.nodeports: «error quota-exceeded|1»'), service));
});

test('a mandatory value is supplied by a default, and unsure while the range is half-typed', () => {
  const required = quota('limits.memory: 8Gi');
  check(documents(required, pod(ONE_CPU, { app: '«error quota-requires|app»' })));
  check(documents(required, range('default: { memory: 1Gi }'), pod(ONE_CPU)));
  check(
    documents(
      required,
      range('default: { memory: «error invalid-quantity|1Gib» }'),
      pod(ONE_CPU, { app: '«warning quota-requires|app»' }),
    ),
  );
});

test('warns of keys that are never charged', () => {
  const fixture = check(
    quota(
      '«warning uncharged-quota-key|limits.nvidia.com/gpu»: 1, «warning uncharged-quota-key|count/deployments»: 1, count/secrets: 1',
    ),
  );
  expect(fixture.fixTitles()).toEqual(['Rename to requests.nvidia.com/gpu', 'Rename to count/deployments.apps']);
});

test('a rollout with no room to surge hangs, unless it may take a pod down', () => {
  const fixture = check(documents(quota('requests.cpu: 2'), deployment('«warning rollout-blocked|2»', ONE_CPU)));
  expect(fixture.fixTitles()).toEqual([
    'Set maxUnavailable to 1 (1 of 2 pods is down during an update)',
    "Lower app's CPU request to 650m",
    'Raise ResourceQuota team to requests.cpu: 3 (with room for a rolling update)',
  ]);
  check(documents(quota('requests.cpu: 2'), deployment(2, ONE_CPU, RECREATE)));
  check(documents(quota('requests.cpu: 4'), deployment(4, ONE_CPU)));
});

test("an autoscaler's maximum must fit", () => {
  const fixture = check(
    documents(quota('cpu: 4'), deployment(2, ONE_CPU), autoscaler('maxReplicas: «warning hpa-exceeds-quota|10»')),
  );
  expect(fixture.fixTitles()).toContain('Set maxReplicas to 4');
});

test('a utilization target needs a request, and an absolute one does not', () => {
  const metric = (name, target) =>
    autoscaler(`maxReplicas: 3, metrics: [{ type: Resource, resource: { name: ${name}, target: { ${target} } } }]`);
  const fixture = check({
    [MAIN]: metric('«warning hpa-missing-request|memory»', 'averageUtilization: 70'),
    'web.yaml': deployment(1, ONE_CPU),
  });
  expect(fixture.fixTitles()).toEqual(['Add a memory request to app in web.yaml']);
  check(documents(metric('memory', 'averageValue: 1Gi'), deployment(1, ONE_CPU)));
});

test('a paused Deployment makes no pods yet, so its overrun is a warning', () => {
  const paused = deployment('«warning quota-exceeded|3»', ONE_CPU, { spec: 'paused: true' });
  expect(check(documents(paused, quota('cpu: «warning quota-exceeded|1»'))).assumptions('quota-exceeded')).toContain(
    'Assumes that Deployment web is resumed.',
  );
});

test('a claim that a StatefulSet adopts is charged once', () => {
  const templates =
    'volumeClaimTemplates: [{ metadata: { name: data }, spec: { resources: { requests: { storage: 10Gi } } } }]';
  const set = (replicas) =>
    workload('StatefulSet', '', { name: 'main-db', spec: `replicas: ${replicas}, ${templates}` });
  const claims = ['data-main-db-0', 'data-main-db-1', 'logs-main-db-0'].map((name) => claim('10Gi', name));
  const fixture = check({ [MAIN]: documents(quota('requests.storage: 30Gi'), ...claims), 'set.yaml': set(2) });
  const used = () => fixture.report().quotas[0].used['requests.storage'];
  expect(used()).toBe('30Gi');
  for (const text of [set(1), undefined]) {
    fixture.save('set.yaml', text);
    expect(used()).toBe('30Gi');
  }
});
