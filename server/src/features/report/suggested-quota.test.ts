import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { Fixture, MAIN, ROOT } from '../../../../test/support/fixture';
import {
  autoscaler,
  claim,
  deployment,
  documents,
  job,
  object,
  quota,
  range,
  RECREATE,
  workload,
} from '../../../../test/support/manifests';
import { finish } from '../../base/task';
import { printSuggestedQuotas } from './suggested-quota';

const SIZE = 'requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 256Mi }';

function suggested(files, choice = {}, names?) {
  const { analysis } = new Fixture(files);
  const paths = names?.map((name) => `${ROOT}/${name}`) ?? analysis.paths();
  const text = printSuggestedQuotas(finish(analysis.computeQuotaNeeds(paths, { base: ROOT, ...choice })));
  const quotas = parseAllDocuments(text).map((document) => document.toJS());
  return { text, words: text.replaceAll('\n# ', ' '), quotas, hard: quotas[0]?.spec.hard };
}
const verticalAutoscaler = (policy) =>
  object(
    'autoscaling.k8s.io/v1',
    'VerticalPodAutoscaler',
    'web',
    `spec: { targetRef: { kind: Deployment, name: web }, resourcePolicy: { containerPolicies: [{ containerName: app, ${policy} }] } }`,
  );

test("covers a rollout at the autoscaler's maximum, and says how", () => {
  const files = { [MAIN]: documents(deployment(2, SIZE), autoscaler('minReplicas: 2, maxReplicas: 10')) };
  const { text, hard } = suggested(files);
  expect(hard).toEqual({ pods: '13', 'requests.cpu': '1300m', 'requests.memory': '1664Mi', 'limits.memory': '3328Mi' });
  expect(text).toMatch(/Steady +Autoscaled +With a rollout\n# pods +2 +10 +13\n/);
  expect(text).not.toMatch(/.{81}/);
  expect(new Fixture({ ...files, 'quota.yaml': text }).findings()).toEqual([]);
});

test('counts Jobs, claims and devices', () => {
  const files = documents(
    job(SIZE),
    claim('5Gi'),
    deployment(2, 'limits: { cpu: 1, memory: 1Gi, nvidia.com/gpu: 1 }', RECREATE),
  );
  expect(suggested(files).hard).toEqual({
    pods: '3',
    'requests.cpu': '2100m',
    'requests.memory': '2176Mi',
    'requests.nvidia.com/gpu': '2',
    'limits.memory': '2304Mi',
    persistentvolumeclaims: '1',
    'requests.storage': '5Gi',
  });
});

test.each([
  [
    'an init container',
    deployment(1, SIZE, { podSpec: 'initContainers: [{ name: setup }]' }),
    'setup of Deployment web',
  ],
  [
    'a workload with no replicas',
    documents(deployment(1, SIZE), deployment(0, '', { name: 'off' })),
    'app of Deployment off',
  ],
  ['a second definition', documents(deployment(1, SIZE), deployment(1, '')), 'app of Deployment web'],
])('makes no value mandatory that %s lacks', (_, files, container) => {
  const { words, hard } = suggested(files);
  expect(Object.keys(hard)).toEqual(['pods']);
  expect(words).toContain(
    `requests.cpu is omitted, because the quota would reject pods whose containers do not set it: ${container}`,
  );
});

test("counts a LimitRange's defaults, and says that it needs them", () => {
  const { text, hard } = suggested(documents(range('default: { cpu: 1, memory: 1Gi }'), deployment(2, '', RECREATE)));
  expect(hard).toMatchObject({ 'requests.cpu': '2', 'limits.cpu': '2', 'limits.memory': '2Gi' });
  expect(text).toContain('The defaults of LimitRange bounds are counted.');
});

test('takes the larger of two definitions', () => {
  expect(suggested(documents(deployment(1, SIZE, RECREATE), deployment(5, SIZE, RECREATE))).hard.pods).toBe('5');
});

test("covers a vertical autoscaler's maximum, and names one that has none", () => {
  const web = deployment(2, SIZE, RECREATE);
  const bounded = suggested(documents(web, verticalAutoscaler('maxAllowed: { cpu: 1, memory: 1Gi }')));
  expect(bounded.hard).toMatchObject({ 'requests.cpu': '2', 'requests.memory': '2Gi', 'limits.memory': '4Gi' });
  expect(bounded.text).not.toContain('maxAllowed');
  expect(suggested(documents(web, verticalAutoscaler('maxAllowed: { cpu: 1 }'))).words).toContain('has no maxAllowed');
});

test('names what it could not count, and the quota that is there', () => {
  const unknown = object('example.com/v1', 'Broker', 'queue', `spec: { resources: { ${SIZE} } }`);
  const { words } = suggested(documents(workload('DaemonSet', SIZE), unknown, quota('pods: 9')));
  expect(words).toMatch(/Not counted, or uncertain: - Broker queue: .* - DaemonSet web: it is counted as one pod/);
  expect(words).toContain('must also fit ResourceQuota team');
});

test('names a workload that is switched off, and suggests nothing for that alone', () => {
  const off = deployment(0, SIZE, { name: 'off' });
  expect(suggested(documents(deployment(1, SIZE), off)).words).toContain(
    'Deployment off: it currently runs no pods, so',
  );
  expect(suggested(off).text).toBe('');
});

test('two kustomizations for one namespace share one quota', () => {
  const folder = (name) => ({
    [`${name}/kustomization.yaml`]: 'resources: [web.yaml]\n',
    [`${name}/web.yaml`]: deployment(2, SIZE, { ...RECREATE, name: `${name}@shop` }),
  });
  const { analysis } = new Fixture({ ...folder('a'), ...folder('b') }).render();
  expect(finish(analysis.computeQuotaNeeds(analysis.paths(), {}))).toMatchObject([
    { namespace: 'shop', workloadCount: 2 },
  ]);
});

test('a namespace is covered whole, whichever of its files is named', () => {
  const files = {
    'a/web.yaml': deployment(1, SIZE, { ...RECREATE, name: 'web@shop' }),
    'b/api.yaml': deployment(2, SIZE, { ...RECREATE, name: 'api@shop' }),
    'c/pay.yaml': deployment(7, SIZE, { ...RECREATE, name: 'pay@pay' }),
  };
  const podsOf = ({ quotas }) => quotas.map(({ metadata, spec }) => `${metadata.namespace} ${spec.hard.pods}`);
  expect(podsOf(suggested(files))).toEqual(['shop 3', 'pay 7']);
  expect(podsOf(suggested(files, {}, ['a/web.yaml']))).toEqual(['shop 3']);
  expect(podsOf(suggested(files, { namespace: 'pay' }))).toEqual(['pay 7']);
});

test('folders that define the same workload each get their own', () => {
  const web = (replicas) => deployment(replicas, SIZE, { ...RECREATE, name: 'web@shop' });
  const files = { 'dev/web.yaml': web(1), 'prod/web.yaml': web(6) };
  expect(suggested(files).quotas.map(({ spec }) => spec.hard.pods)).toEqual(['1', '6']);
  expect(suggested(files, { environment: 'dev' }).quotas.map(({ spec }) => spec.hard.pods)).toEqual(['1']);
});

test('a name cannot break out of the comment', () => {
  const { quotas } = suggested(deployment(1, '', { name: '"a\\nkind: Secret\\u2028b: c\\u0085d: e"' }));
  expect(quotas).toEqual([
    { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'workloads' }, spec: { hard: { pods: '2' } } },
  ]);
});
