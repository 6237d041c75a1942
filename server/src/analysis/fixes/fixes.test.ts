import { expect, test } from 'vitest';
import { check, Fixture, MAIN, ROOT } from '../../../../test/support/fixture';
import {
  autoscaler,
  blockPod,
  deployment,
  documents,
  pod,
  quota,
  range,
  RECREATE,
} from '../../../../test/support/manifests';
import { finish } from '../../base/task';

const web = (replicas, cpu, name = 'web') =>
  deployment(replicas, `limits: { cpu: ${cpu}, memory: 1Gi }`, { name, ...RECREATE });

function fixed(files) {
  const fixture = new Fixture(files);
  const paths = Object.keys(fixture.files).map((name) => `${ROOT}/${name}`);
  return Object.values(fixture.after({ splices: finish(fixture.analysis.fixAll(paths, () => true)).splices }));
}

test('one remedy settles an overrun, whichever file comes first', () => {
  expect(fixed({ 'a.yaml': quota('cpu: 4'), 'b.yaml': web(5, 1) })).toEqual([quota('cpu: 4'), web(4, 1)]);
  expect(fixed(documents(quota('cpu: 4'), web(3, 1), web(3, 1, 'api')))).toEqual([
    documents(quota('cpu: 4'), web(1, 1), web(3, 1, 'api')),
  ]);
});

test('replicas are not set below the minimum of their autoscaler', () => {
  const scaler = autoscaler('minReplicas: 6, maxReplicas: 6');
  expect(fixed(documents(quota('cpu: 4'), web(6, 1), scaler))).toEqual([documents(quota('cpu: 6'), web(6, 1), scaler)]);
});

test('a unit is corrected before its consequences are', () => {
  expect(fixed({ 'a.yaml': quota('cpu: 4'), 'b.yaml': web(2, 500) })).toEqual([quota('cpu: 4'), web(2, '500m')]);
  const limitedTo = (limit) => pod(`requests: { cpu: 1, memory: 256Mi }, limits: { memory: ${limit} }`);
  expect(fixed(limitedTo('512m'))).toEqual([limitedTo('512Mi')]);
});

test('a block at the wrong depth is moved, and nothing is called missing meanwhile', () => {
  const withBlockAt = (indent) =>
    blockPod('ports:', '  - containerPort: 80', `${indent}resources:`, `${indent}  limits: { cpu: 2, memory: 4Gi }`);
  expect(new Fixture(withBlockAt('    ')).findings()).toEqual(['app.yaml:10 error misplaced-key resources']);
  expect(fixed(withBlockAt('    '))).toEqual([withBlockAt('')]);
});

test.each(['5GiB', '"${MEMORY}"'])('no number is guessed beside or in place of %s', (memory) => {
  const titles = new Fixture(pod(`requests: { cpu: 1, memory: ${memory} }`)).actions().map(({ title }) => title);
  expect(titles.filter((title) => !/^(Ignore|Change to 5Gi)/.test(title))).toEqual([]);
});

test.each([
  ['a limit', pod('requests: { cpu: 1, memory: 256Mi }, limits: { memory: 512m }'), ['Change to 512Mi']],
  ['a request', pod('requests: { cpu: 500 }, limits: { cpu: 1, memory: 1Gi }'), ['Change to 500m']],
  ['a bound', documents(pod('limits: { cpu: 1, memory: 1Gi }'), range('max: { memory: 512m }')), ['Change to 512Mi']],
  ['a lone request', pod('requests: { cpu: 1, memory: 2048 }'), ['Change to 2048Mi']],
  ['a total', documents(web(2, 500), quota('cpu: 4')), ['Change to 500m']],
])('no fix spreads %s that has the wrong unit', (_, text, titles) => {
  expect(new Fixture(text).fixTitles().sort()).toEqual(titles);
});

test.each([
  ['cpu: 1, memory: 256Mi', 'cpu: 1, memory: 512m', 'cpu: 1, memory: 512Mi'],
  ['cpu: 1, memory: 1Gi', 'cpu: 1, memory: 512m', 'cpu: 1, memory: 1Gi'],
  ['cpu: 1, memory: 1Gi', 'cpu: 010, memory: 1Gi', 'cpu: 10, memory: 1Gi'],
])('requests { %s } and limits { %s } are made Guaranteed as they were meant', (requests, limits, both) => {
  const fixture = new Fixture(pod(`requests: { ${requests} }, limits: { ${limits} }`));
  expect(fixture.apply('Make this pod Guaranteed')[MAIN]).toBe(pod(`requests: { ${both} }, limits: { ${both} }`));
});

test('nothing is called missing beside a misspelt name', () => {
  expect(new Fixture(pod('limits: { cpu: 1, memroy: 2Gi }')).fixTitles()).toEqual(['Rename to memory']);
});

test('the correction that a message suggests comes first, though it reveals an error', () => {
  const fixture = new Fixture(pod('requests: { cpu: 0.5m }, limits: { cpu: 250m, memory: 1Gi }'));
  expect([fixture.fixTitles()[0], fixture.fixedAll(({ rule }) => rule.id === 'cpu-precision')]).toEqual([
    'Change to 0.5',
    pod('requests: { cpu: 0.5 }, limits: { cpu: 250m, memory: 1Gi }'),
  ]);
});

test.each([
  ['every line', (text) => text.replaceAll('\n', '\r')],
  ['one line', (text) => text.replace('name: app\n', 'name: app\r')],
  ['the line that is added to', (text) => text.replace(/ +(?:cpu|memory): \w+\n/g, (line) => line.replace('\n', '\r'))],
])('a lone CR at the end of %s stays', (_, saved) => {
  const text = (...lines) =>
    saved(blockPod('resources:', '  requests:', '    cpu: 1', ...lines).replace('web', 'web # 1GiB'));
  const fixture = new Fixture(text(), { 'missing-memory-limit': 'off' });
  expect([fixture.fixedAll(() => true), fixture.apply('Add')[MAIN]]).toEqual(Array(2).fill(text('    memory: 128Mi')));
  const twice = (memory) =>
    saved(
      documents(
        blockPod('resources:', `  limits: { cpu: 1, memory: ${memory} }`).replace('spec', `x: { memory: 1 }\nspec`),
        '',
      ),
    );
  expect(new Fixture(twice('1GiB')).fixedAll(() => true)).toBe(twice('1Gi'));
});

test.each([
  [
    ['resources:', '  limits: { memory: 4Gi } # measured', 'resources:', '  requests: { cpu: 1 }'],
    ['resources:', '  requests: { cpu: 1 }', '  limits: { memory: 4Gi } # measured'],
  ],
  [
    ['resources: { limits: { cpu: 2, memory: 4Gi } }', 'resources:', '  limits:', '    cpu: 1'],
    ['resources:', '  limits:', '    cpu: 1', '    memory: 4Gi'],
  ],
  [
    ['resources:', '  limit: { memory: 4Gi }', '  limits: { cpu: 1 }'],
    ['resources:', '  limits: { cpu: 1, memory: 4Gi }'],
  ],
  [
    ['resources:', '  limits:', '    memory: 4Gi', '    <<: { cpu: 1, memory: 1Gi }'],
    ['resources:', '  limits:', '    <<: { cpu: 1, memory: 1Gi }', '    memory: 4Gi'],
  ],
  [
    ['resources:', '  # Sized by a load test', '  limits: { memory: 4Gi }', 'resources:', '  requests: { cpu: 1 }'],
    ['# Sized by a load test', 'resources:', '  requests: { cpu: 1 }', '  limits: { memory: 4Gi }'],
  ],
  [
    ['resources:', '  requests: { cpu: 1 }', '  limits:', '    cpu: -1 # no throttling', '    memory: 4Gi'],
    ['resources:', '  requests: { cpu: 1 }', '  limits:', '    # no throttling', '    memory: 4Gi'],
  ],
  Array(2).fill(['resources:', '  limits: { cpu: 1, memroy: 4Gi, memory: 1Gi }']),
])('what the user wrote in %j is kept', (lines, merged) => {
  expect(fixed(blockPod(...lines))).toEqual([blockPod(...merged)]);
});

test('a value that an anchor takes from elsewhere is marked and corrected where it is used', () => {
  const using = (memory) =>
    blockPod('env: [{ name: CACHE, value: &size 1GB }]', `resources: { limits: { cpu: 1, memory: ${memory} } }`);
  expect(check(using('«error invalid-quantity|*size»')).apply('Change to 1Gi')[MAIN]).toBe(using('1Gi'));
});

test('a typo that containers share is corrected once, at its anchor', () => {
  const sharing = (memory) =>
    `${blockPod(`resources: &small { limits: { cpu: 1, memory: ${memory} } }`)}    - { name: log, resources: *small }\n`;
  expect(check(sharing('«error invalid-quantity|1GiB»')).apply('Change')[MAIN]).toBe(sharing('1Gi'));
  const values = (memory) =>
    `small: &small\n  limits: { memory: ${memory} }\nweb: &web\n  resources: *small\napi: *web\njob:\n  resources: { <<: *small }\n`;
  expect(fixed({ 'values.yaml': values('1GiB') })).toEqual([values('1Gi')]);
});

test('a file that two targets share is not scaled down for one of them', () => {
  const titles = (devQuota) =>
    new Fixture({
      '.kube-headroom.yaml':
        'targets: [{ name: dev, paths: [app.yaml, dev] }, { name: prod, paths: [app.yaml, prod] }]',
      [MAIN]: web(8, 1),
      'dev/quota.yaml': quota(`cpu: ${devQuota}`),
      'prod/quota.yaml': quota('cpu: 4'),
    }).fixTitles();
  expect(titles(8)).toEqual(['Raise ResourceQuota team to cpu: 8 in prod/quota.yaml']);
  expect(titles(6).filter((title) => title.startsWith('Set'))).toEqual([]);
  expect(titles(4)).toContain('Set replicas to 4');
});
