import { expect, test } from 'vitest';
import { Fixture, MAIN } from '../../../../test/support/fixture';
import { deployment, documents, node, pod, quota, range } from '../../../../test/support/manifests';

const on = (resources, needle) => new Fixture(pod(resources)).hover(needle);

test.each([
  [
    'requests: { memory: 128Mi }',
    '128Mi',
    ['134,217,728 bytes, 134.2 MB', 'reserves', 'memory.min stays 0 unless MemoryQoS is on'],
  ],
  ['requests: { memory: 128M }', '128M', ['128,000,000 bytes, 122.1 MiB']],
  ['limits: { memory: 1000Mi }', 'memory', ['1.049 GB', 'OOMKilled, exit code 137', 'memory.max 1048576000']],
  ['requests: { cpu: 100m }', '100m', ['0.1 cores, 100 millicores', 'cpu.shares 102', 'cpu.weight 17, or 4 before']],
  ['limits: { cpu: 200m }', '200m', ['throttled', 'cpu.max 20000 100000, so 20 ms in every 100 ms']],
  ['limits: { memory: 0 }', 'memory', ['no limit', 'memory.max max']],
  [
    'limits: { cpu: 2, memory: 1Gi }',
    'Pod',
    ['Guaranteed', '2 cpu (from the limit)', 'oom_score_adj -997', 'app can get exclusive cores'],
  ],
  ['', 'app', ['BestEffort', 'oom_score_adj 1000', 'memory.max max', 'among the first evicted']],
  [
    'requests: { cpu: 1, memory: 1Gi }, limits: { cpu: 2 }',
    'resources',
    ['Burstable', 'app requests 1 cpu, not its limit of 2; app has no memory limit'],
  ],
  ['limits: { cpu: "${CPU}", memory: 1Gi }', 'Pod', ['QoS class unknown']],
])('%s, on %s', (resources, needle, phrases) => {
  for (const phrase of phrases) expect(on(resources, needle)).toContain(phrase);
});

test('other fields get no hover', () => {
  expect([on('', 'apiVersion'), on('', 'web')]).toEqual([undefined, undefined]);
});

test("gives the pod's total, that times its replicas, and the score on a known node", () => {
  const text = new Fixture(
    documents(deployment(3, 'requests: { cpu: 250m, memory: 1Gi }'), node('cpu: 4, memory: 4Gi')),
  ).hover('Deployment');
  expect(text).toContain(
    'Pod total: requests 250m cpu, 1Gi memory; no limits.\n- 3 replicas: requests 750m cpu, 3Gi memory',
  );
  expect(text).toContain('oom_score_adj 750');
  expect(text).toContain('Pod affinity, topology spread, host ports and volumes are not modelled');
});

test('a quota line lists its consumers, largest first, as links', () => {
  const fixture = new Fixture({
    [MAIN]: quota('requests.cpu: 4'),
    'apps.yaml': documents(pod('requests: { cpu: 500m }'), deployment(2, 'requests: { cpu: 1 }', { name: 'api' })),
  });
  expect(fixture.hover('requests.cpu', MAIN, 'markdown')).toContain(
    '**2.5 of 4 used, 1.5 left**\n\n- [Deployment api](/repo/apps.yaml#8): 2\n- [Pod web](/repo/apps.yaml#3): 500m',
  );
  expect(fixture.hints()).toEqual(['4: 2.5 of 4 used, 1.5 left']);
});

test('policy hovers say when it is enforced', () => {
  const fixture = new Fixture(documents(range('max: { cpu: 2 }'), quota('pods: 3')));
  for (const needle of ['LimitRange', 'cpu', 'ResourceQuota', 'pods'])
    expect(fixture.hover(needle)).toContain('running pods are unaffected until they are recreated');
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
        .replace(/\]\(\/repo\/app\.yaml#\d+\)/g, '');
      expect(markup).not.toMatch(/\]\(|<|:\/\/|\*\*b|\nb/);
    }
  },
);
