import { expect, test } from 'vitest';
import { Fixture, MAIN } from '../../../../test/support/fixture';
import {
  autoscaler,
  blockPod,
  container,
  deployment,
  documents,
  object,
  quota,
  range,
} from '../../../../test/support/manifests';

const QUIET = { 'missing-request': 'off', 'missing-memory-limit': 'off' };

const withPod = (replicas, spec) =>
  object('apps/v1', 'Deployment', 'web', `spec: { replicas: ${replicas}, template: { spec: { ${spec} } } }`);

test.each([
  [3, 'cpu: 1', 'requests.cpu: 2', ''],
  [8, 'cpu: 1', 'requests.cpu: 3', ''],
  [3, 'cpu: 1, memory: 912Mi', 'requests.cpu: 2, requests.memory: 2736Mi', ''],
  [8, 'cpu: 500m', 'requests.cpu: 5', deployment(1, 'requests: { cpu: 1500m }', { name: 'api' })],
])('with %i replicas of %s under %s, every fix leaves no finding', (replicas, requests, hard, other) => {
  const files = { [MAIN]: documents(deployment(replicas, `requests: { ${requests} }`), quota(hard), other) };
  const fixture = new Fixture(files, QUIET);
  const [overrun] = fixture.diagnostics();
  const fixes = fixture.actions(MAIN, overrun.range, ['quickfix']).filter(({ isSuppression }) => !isSuppression);
  expect(fixes.map(({ title }) => title.split(' ')[0])).toEqual(expect.arrayContaining(['Set', 'Lower', 'Raise']));
  for (const fix of fixes) expect(new Fixture(fixture.after(fix), QUIET).findings(), fix.title).toEqual([]);
});

test.each([
  ['a second quota', quota('limits.memory: 3Gi', { name: 'caps' })],
  ['an autoscaler', autoscaler('minReplicas: 3, maxReplicas: 6')],
])('raising a quota also makes room under %s', (_, other) => {
  const fixture = new Fixture(
    documents(deployment(3, 'limits: { cpu: 1, memory: 1Gi }'), quota('requests.memory: 2Gi'), other),
    QUIET,
  );
  expect(new Fixture(fixture.apply('Raise'), QUIET).findings()).toEqual([]);
});

test.each([
  [
    `initContainers: [${container('requests: { memory: 2Gi }', 'migrate')}], containers: [${container('requests: { memory: 1.5Gi }')}]`,
    '4Gi',
    ["Lower migrate's memory request to 1Gi and app's memory request to 1Gi"],
  ],
  [
    `containers: [${container('limits: { cpu: 1, memory: 2Gi }')}]`,
    '4Gi',
    ["Lower app's memory request and limit to 1Gi"],
  ],
  [`containers: [${container('requests: { memory: 2Gi }')}]`, '44Mi', []],
])('lowering fits every stage of a pod, keeps it Guaranteed, and stays plausible: %#', (spec, hard, titles) => {
  const fixture = new Fixture({ [MAIN]: withPod(3, spec), 'quota.yaml': quota(`requests.memory: ${hard}`) }, QUIET);
  expect(fixture.fixTitles().filter((title) => title.startsWith('Lower'))).toEqual(titles);
});

test("another workload's typo is named as the cause of an exceeded quota", () => {
  const files = {
    [MAIN]: deployment(1, 'requests: { cpu: 100m }'),
    'api.yaml': documents(deployment(1, 'requests: { cpu: 500 }', { name: 'api' }), quota('cpu: 4')),
  };
  expect(new Fixture(files).message('quota-exceeded')).toContain(
    'a typo in Deployment api, where cpu: 500 is 500 cores',
  );
});

test('a raised quota is a round value', () => {
  const fixture = new Fixture(documents(deployment(2, 'requests: { memory: 912Mi }'), quota('requests.memory: 1Gi')));
  expect(fixture.apply('Raise')[MAIN]).toContain('requests.memory: 2.75Gi');
});

test('the line of a request offers to lower it, although the finding is on the replicas', () => {
  const text = deployment(4, 'requests: {\n      cpu: 900m\n      }');
  const fixture = new Fixture({ [MAIN]: text, 'quota.yaml': quota('requests.cpu: 2') }, QUIET);
  const position = fixture.positionOf('900m');
  expect(fixture.actions(MAIN, { start: position, end: position }, ['quickfix']).map(({ title }) => title)).toEqual([
    "Lower app's CPU request to 500m",
  ]);
});

test('a bulk run never lowers a request to fit a quota', () => {
  const text = documents(blockPod('resources: { requests: { cpu: 3 } }'), quota('requests.cpu: 2'));
  expect(new Fixture(text, QUIET).fixedAll(() => true)).toBe(text.replace('requests.cpu: 2', 'requests.cpu: 3'));
});

test.each([
  [`containers: [${container('requests: { memory: 2Gi }')}]`, 'requests 2Gi of memory, and'],
  [`containers: [${container('limits: { memory: 2Gi }')}]`, '2Gi of memory (copied from its limit)'],
  [
    `containers: [${container('requests: { memory: 1Gi }')}, ${container('', 'proxy')}]`,
    '(1Gi plus the LimitRange default of 64Mi for proxy)',
  ],
  [
    `containers: [${container('requests: { memory: 1Gi }')}, ${container('requests: { memory: 1Gi }', 'log')}]`,
    '(1Gi for app plus 1Gi for log)',
  ],
  [
    `initContainers: [${container('requests: { memory: 2Gi }', 'migrate')}], containers: [${container('')}]`,
    '2Gi of memory (determined by init container migrate)',
  ],
])('a total says where it comes from: %s', (spec, phrase) => {
  const policy = [quota('requests.memory: 3Gi'), range('defaultRequest: { memory: 64Mi }')];
  expect(new Fixture(documents(withPod(4, spec), ...policy)).message('quota-exceeded')).toContain(phrase);
});
