import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { measuredOverlay, measuredValues, usageOf } from '../benchmark/inputs/measured.mjs';
import { quota } from '../support/manifests';
import { cli, folderWith, runCheck } from '../support/on-disk';

/** Fixes a workspace, and counts the function calls that V8 reports for the run. */
function fixAndCountCalls(files) {
  const [root, coverage] = [folderWith(files), folderWith()];
  const env = { NODE_V8_COVERAGE: coverage };
  const { diagnostics, stderr } = runCheck(root, ['--fix', '--unsafe'], { env });
  expect(stderr).toContain('on measured usage');
  const calls = readdirSync(coverage)
    .flatMap((name) => JSON.parse(readFileSync(join(coverage, name), 'utf8')).result)
    .filter(({ url }) => url.endsWith('cli.js'))
    .flatMap(({ functions }) => functions)
    .reduce((sum, { ranges: [whole] }) => sum + whole.count, 0);
  return { calls, left: diagnostics.filter(({ severity }) => severity !== 'hint').map(({ rule }) => rule) };
}

/** Each workload needs twice its CPU request, and the quota has room for that in about half of them. */
const underQuota = (workloads) => ({
  ...measuredValues(workloads),
  ...usageOf(workloads, () => 1000),
  'chart/templates/quota.yaml': quota(`requests.cpu: ${workloads * 1.5}`),
});

/** Each workload needs a little more CPU than the one before. */
function sharingValues(workloads) {
  const files = { ...measuredValues(workloads), ...usageOf(workloads, (index) => 20 + index) };
  files['chart/templates/all.yaml'] = files['chart/templates/all.yaml'].replace(
    '$service.resources',
    '$$.Values.resources',
  );
  const services = Array.from({ length: workloads }, (_, index) => `  service-${index}: {}\n`).join('');
  files['chart/values-prod.yaml'] =
    `resources: { requests: { cpu: 1, memory: 1Gi }, limits: { memory: 2Gi } }\nservices:\n${services}`;
  return files;
}

test.each([
  ['in an overlay', measuredOverlay, []],
  [
    'without requests in an overlay',
    (workloads) => measuredOverlay(workloads, '{ limits: {} }'),
    ['missing-memory-limit'],
  ],
  ['in one values file', measuredValues, []],
  ['that share one block of values', sharingValues, ['request-above-use']],
  ['under a quota with room for half', underQuota, ['request-below-use']],
])('right-sizing ten times the workloads %s takes at most twelve times the work', (_, filesOf, mayBeLeft) => {
  const [small, large] = [15, 150].map((workloads) => fixAndCountCalls(filesOf(workloads)));
  expect(large.left.filter((rule) => !mayBeLeft.includes(rule))).toEqual([]);
  expect(large.calls).toBeGreaterThan(small.calls * 5);
  expect(large.calls).toBeLessThan(small.calls * 12);
});

test.each([
  ['has a namespace of its own', 'metadata: { namespace: old, ', ''],
  ['gets a namespace from its base', 'metadata: { ', 'namespace: old\n'],
  ['has a namespace that its base replaces', 'metadata: { namespace: older, ', 'namespace: old\n'],
])('a new patch finds a workload that %s', (_, metadata, ofBase) => {
  const files = measuredOverlay(1);
  files['base/service-0.yaml'] = files['base/service-0.yaml'].replace('metadata: { ', metadata);
  files['base/kustomization.yaml'] += ofBase;
  const root = folderWith(files);
  expect(runCheck(root, ['--fix', '--unsafe']).findings).toEqual([]);
  const { workloads } = JSON.parse(cli(root, ['report', '--format', 'json']).stdout);
  expect(workloads.map(({ pod }) => pod.requests.cpu).sort()).toEqual(['100m', '500m']);
});

test('requests that are raised together stay within their quota, and use its room', () => {
  const root = folderWith(underQuota(20));
  const { findings } = runCheck(root, ['--fix', '--unsafe']);
  expect(findings.filter((one) => !one.endsWith('request-below-use'))).toEqual([]);
  const { workloads } = JSON.parse(cli(root, ['report', '--format', 'json']).stdout);
  expect(workloads.filter(({ pod }) => pod.requests.cpu === '1').length).toBeGreaterThanOrEqual(8);
});
