import { expect, test } from 'vitest';
import { Fixture, ROOT } from '../../../../test/support/fixture';
import { autoscaler, blockPod, deployment, documents, pod, quota } from '../../../../test/support/manifests';
import { finish } from '../../base/task';

const RECREATE = { spec: 'strategy: { type: Recreate }' };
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
