import { expect, test } from 'vitest';
import { Fixture, MAIN, ROOT } from '../../../../test/support/fixture';
import { container, deployment, documents, node, object, pod, quota, range } from '../../../../test/support/manifests';

const on = (resources, needle, format?) => new Fixture(pod(resources)).hover(needle, MAIN, format);

const withContainers = (replicas, containers, more = '') =>
  object(
    'apps/v1',
    'Deployment',
    'web',
    `spec: { replicas: ${replicas}, template: { spec: { containers: [${containers.join(', ')}]${more} } } }`,
  );

const SHOP = documents(
  withContainers(8, [
    container('requests: { cpu: 900m, memory: 512Mi }, limits: { memory: 1Gi }', 'web'),
    container('', 'proxy'),
  ]),
  range('default: { memory: 256Mi }, defaultRequest: { cpu: 100m, memory: 64Mi }'),
  quota('requests.cpu: 4'),
);

test('a workload has its class with a reason, a table, and a line of consequence', () => {
  expect(new Fixture(SHOP).hover('Deployment'))
    .toBe(`Burstable: web and proxy have no CPU limit. The pod can use more than it requests, but then risks eviction.

        CPU request  CPU limit  Memory request  Memory limit
web            900m       none           512Mi           1Gi
proxy          100m       none            64Mi         256Mi
8 pods            8       none           4.5Gi          10Gi

Values in italics are defaults from LimitRange bounds. ResourceQuota team admits 4 of 8 pods.`);
});

test("a container's hover is about that container", () => {
  const text = new Fixture(SHOP).hover('proxy');
  expect(text).toMatch(/^proxy has no CPU limit, so its pod is Burstable/);
  expect(text).toMatch(/Memory +64Mi +256Mi +512Mi\n/);
  expect(text).not.toMatch(/web|900m/);
});

test.each([1, 3, 5, 12])('with %i containers, a hover has 70 words and six rows at most', (count) => {
  const containers = Array.from({ length: count }, (_, index) => container('requests: { cpu: 900m }', `app-${index}`));
  const fixture = new Fixture(
    documents(withContainers(8, containers), range('default: { memory: 256Mi }'), quota('requests.cpu: 5')),
  );
  for (const needle of ['Deployment', 'replicas', 'app-0'])
    expect(`${fixture.hover(needle)} Details`.split(/\s+/).length).toBeLessThanOrEqual(70);
  expect(fixture.hover('Deployment').match(/^app-/gm)).toHaveLength(count > 5 ? 4 : count);
});

test.each([
  ['requests: { memory: 128Mi }', '128Mi', '128Mi is 134,217,728 bytes.', 'memory.min stays 0'],
  ['requests: { memory: 128M }', '128M', '128M is 128,000,000 bytes.', 'among the first to be evicted'],
  ['limits: { memory: 1024Mi }', 'memory', '1,073,741,824 bytes (1Gi).', 'memory.max is 1073741824'],
  ['requests: { cpu: 100m }', '100m', '100m is 0.1 cores.', 'cpu.shares is 102. cpu.weight is 17, or 4 before'],
  ['limits: { cpu: 200m }', '200m', 'throttled', 'cpu.max is 20000 100000, so 20 ms in every 100 ms'],
  ['limits: { memory: 0 }', 'memory', 'no limit', 'memory.max is unlimited'],
  ['limits: { cpu: 2, memory: 1Gi }', 'Pod', 'Guaranteed: requests equal limits.', 'app can get exclusive cores'],
  ['', 'app', 'BestEffort', 'among the first to be evicted'],
  ['limits: { cpu: "${CPU}", memory: 1Gi }', 'Pod', 'QoS unknown', 'unknown'],
])('%s, on %s', (resources, needle, phrase, detail) => {
  expect(on(resources, needle)).toContain(phrase);
  expect(on(resources, needle)).not.toMatch(/cpu\.(?:max|weight)|memory\.m|oom_score/);
  expect(on(resources, needle, 'details')).toContain(detail);
});

test("a container's own values are never rounded", () => {
  expect(on('requests: { memory: 1025Mi }, limits: { memory: 1536Mi }', 'Pod')).toMatch(/1025Mi +1\.5Gi/);
});

test('other fields get no hover', () => {
  expect([on('', 'apiVersion'), on('', 'web')]).toEqual([undefined, undefined]);
});

test('the details have the score on a known node, and what scheduling leaves out', () => {
  const text = new Fixture(
    documents(deployment(3, 'requests: { cpu: 250m, memory: 1Gi }'), node('cpu: 4, memory: 4Gi')),
  ).hover('Deployment', MAIN, 'details');
  expect(text).toMatch(/oom_score_adj\napp +35 +unlimited +unlimited +750\n/);
  expect(text).toContain('Pod affinity, topology spread, host ports and volumes are not checked');
});

test("a base has a row for each environment that differs, with prod's quota", () => {
  const fixture = new Fixture({
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': deployment(3, 'requests: { cpu: 1 }'),
    'dev/kustomization.yaml': 'resources: [../base]',
    'prod/kustomization.yaml': 'resources: [../base, quota.yaml]',
    'prod/quota.yaml': quota('requests.cpu: 2'),
  }).render();
  const text = fixture.hover('Deployment', 'base/web.yaml');
  expect(text).toMatch(/^prod +3 +3 +none +none +none +150%\ndev +3 +3 +none +none +none$/m);
  expect(text).toContain('prod: ResourceQuota team admits 2 of 3 pods.');
  const details = fixture.hover('Deployment', 'base/web.yaml', 'details');
  expect(details).toContain('dev: No LimitRange or quota was found for this workload.');
  expect(details).toContain('prod: Checked against ResourceQuota team');
  // The container is alike in both, and its policy is not.
  const ofContainer = fixture.hover('app,', 'base/web.yaml', 'details');
  expect(ofContainer).toContain('dev: No LimitRange or quota was found for this workload.');
  expect(ofContainer).toContain('prod: Checked against ResourceQuota team');
  expect(ofContainer.match(/unlimited +unlimited/g)).toHaveLength(1);
});

test('a quota line lists its consumers, largest first, as links', () => {
  const fixture = new Fixture({
    [MAIN]: quota('requests.cpu: 4'),
    'apps.yaml': documents(pod('requests: { cpu: 500m }'), deployment(2, 'requests: { cpu: 1 }', { name: 'api' })),
  });
  expect(fixture.hover('requests.cpu', MAIN, 'markdown')).toContain(
    `| [Deployment api](${ROOT}/apps.yaml#8) | 2 |\n| [Pod web](${ROOT}/apps.yaml#3) | 500m |`,
  );
  expect(fixture.hints()).toEqual(['4: · 2.5 of 4 used, 1.5 left']);
});

test('policy hovers say when it is enforced', () => {
  const fixture = new Fixture(documents(range('max: { cpu: 2 }'), quota('pods: 3')));
  const phrase = 'running pods are not affected until they are recreated';
  for (const needle of ['LimitRange', 'ResourceQuota']) expect(fixture.hover(needle)).toContain(phrase);
  for (const needle of ['cpu', 'pods']) expect(fixture.hover(needle, MAIN, 'details')).toContain(phrase);
});

test.each(['[x](command:evil)', '<img src=x>', '`a` **b** ![c](d)', 'https://evil.example', 'a\\nb # c'])(
  'the name %s stays text',
  (name) => {
    const fixture = new Fixture(
      documents(
        pod('requests: { cpu: 1 }', { name: `"${name}"`, app: `"${name}"` }),
        quota('cpu: 4', { name: `"${name}"` }),
      ),
    );
    for (const needle of ['Pod', 'cpu: 4', 'ResourceQuota']) {
      const markup = fixture
        .hover(needle, MAIN, 'markdown')
        .replace(/\\./g, '')
        .replace(/`[^`]*`/g, '')
        .replace(/\]\((?:c:)?\/repo\/app\.yaml#\d+\)/g, '');
      expect(markup).not.toMatch(/\]\(|<|:\/\/|\*\*b|\nb/);
    }
  },
);
