import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { Fixture } from '../../../test/support/fixture';
import { deployment } from '../../../test/support/manifests';
import { measuredWorkspace, USAGE, usageFile } from '../../../test/support/usage';
import { finish } from '../base/task';
import { toQuantityText } from '../kubernetes/formatting';
import { MEBI, MILLI, tryParseQuantity } from '../kubernetes/quantity';
import { mergeMeasurements } from './merge';
import { roundUp } from '../kubernetes/round-values';
import { formatUsageFile, readUsageFile } from './usage-file';

const VERSION_1 = readFileSync('test/support/usage-version-1.txt', 'utf8');
const read = (text) => finish(readUsageFile(text));
const WASTEFUL = deployment(1, 'requests: { cpu: 2, memory: 1Gi }, limits: { memory: 2Gi }');

test('a file of version 1 opens whole, and is written again as it was', () => {
  const file = read(VERSION_1);
  const { measurements } = file;
  expect(measurements[1]).toMatchObject({ name: 'web', cpu: { p95: 200n * MILLI }, memory: { limit: 512n * MEBI } });
  expect(formatUsageFile({ ...file, measurements: measurements.toReversed() })).toBe(VERSION_1);
});

test.each([
  ['CRLF and a BOM', `\uFEFF${VERSION_1.replaceAll('\n', '\r\n')}`],
  ['comments and a leading ---', `# Größe\n---\n${VERSION_1.replace('pods: 4', 'pods: 4 # four')}`],
  [
    'JSON',
    parseAllDocuments(VERSION_1)
      .map((one) => JSON.stringify(one.toJS(), undefined, 2))
      .join('\n---\n'),
  ],
])('with %s it says the same', (_, text) => {
  expect(read(text).measurements).toEqual(read(VERSION_1).measurements);
});

test.each([
  ['usage: 1', 'usage: 2', 'is in format 2, which needs a newer Kube Headroom'],
  ['kube-headroom-usage: 1\n', '', 'does not have the header of a usage file'],
  ['    pods: 4\n', '<<<<<<< HEAD\n', 'is damaged: it is not valid YAML'],
  ['p95: 200m', 'p95: lots', 'is damaged: Deployment/web/app cpu p95 has no valid value'],
  ['hours: 168', 'hours: -1', 'is damaged: Deployment/web/app hours has no valid value'],
  ['Deployment/web/app', 'web', 'is damaged: web is not KIND/NAME/CONTAINER'],
  ['containers:', 'container:', 'is damaged: namespace shop has no map of containers'],
  ['  Deployment/web/app:', '  Job/a/b: 3\n  Deployment/web/app:', 'is damaged: Job/a/b has no valid value'],
  ['source: vpa', 'source: guess', 'is damaged: a document has no namespace, no known source or no date'],
])('with %j as %j, it is named as unreadable and none of it is used', (from, to, obstacle) => {
  const fixture = new Fixture({ ...measuredWorkspace(WASTEFUL, ''), [USAGE]: VERSION_1.replace(from, to) });
  expect(fixture.message('unreadable-measurement', USAGE)).toBe(`This file ${obstacle}. The whole file is ignored.`);
  expect(fixture.findings()).toEqual([expect.stringContaining('unreadable-measurement')]);
});

test('it applies only to its own context and project, and says when that is no file', () => {
  const files = measuredWorkspace(WASTEFUL, 'cpu: { p95: 200m }');
  expect(new Fixture(files).findings()).toEqual(['app.yaml:4 information request-above-use 2']);
  expect(new Fixture({ ...files, '.kube-headroom.yaml': '' }).findings()).toEqual([
    `${USAGE}:2 warning unused-measurement context: prod`,
  ]);
  const nested = new Fixture({
    ...files,
    'team/app.yaml': WASTEFUL,
    'team/.kube-headroom.yaml': files['.kube-headroom.yaml'],
  });
  expect(nested.diagnostics('team/app.yaml')).toEqual([]);
});

test('a workload is found by namespace, kind and name, or without a namespace where only one has it', () => {
  const rulesFor = (name, text) =>
    new Fixture({ ...measuredWorkspace(WASTEFUL.replace('name: web', name), ''), [USAGE]: text }).diagnostics().length;
  const inShop = usageFile({ 'Deployment/web/app': 'cpu: { p95: 200m }' });
  const inBoth = `${inShop}---${inShop.split('---')[1].replace('shop', 'other')}`;
  expect(rulesFor('name: web', inShop)).toBe(1);
  expect(rulesFor('name: web', inBoth)).toBe(0);
  expect(rulesFor('name: web, namespace: shop', inBoth)).toBe(1);
  expect(rulesFor('name: web, namespace: other', inShop)).toBe(0);
  expect(rulesFor('name: web-admin', inShop)).toBe(0);
  expect(rulesFor('name: web', inShop.replace('Deployment', 'StatefulSet'))).toBe(0);
});

const ANNOTATED = VERSION_1.replace('context: prod', 'context: prod # the shop\nowner: { team: platform }')
  .replace('kube-headroom-usage', '# Measured each Monday.\nkube-headroom-usage')
  .replace('source: prometheus', 'source: prometheus\nticket: [7]')
  .replace('  CronJob/', '  # Runs at night.\n  CronJob/')
  .replace('  Deployment/', '  # Leaks memory.\n  # Restart it weekly.\n  Deployment/')
  .replace('pods: 4', 'pods: 4 # one in each zone\n    gpu: { peak: 1 }')
  .replace('kills: 1', 'kills: 1, rss: 250Mi')
  .replace('210Mi 210Mi }', '210Mi 210Mi } # from the sale')
  .replace('namespace: tools', '# Shared tools.\nnamespace: tools')
  .concat('# The end.\n');

test.each([
  ['LF', ANNOTATED],
  ['CRLF and a BOM', `\uFEFF${ANNOTATED.replaceAll('\n', '\r\n')}`],
])('comments and unknown keys survive a new reading, with %s', (_, text) => {
  const saved = read(text);
  const fresh = read(usageFile({ 'Deployment/web/app': 'hours: 30, cpu: { p95: 1 }' }).replace('12-28', '12-29'));
  const after = formatUsageFile(
    { ...saved, measurements: mergeMeasurements(saved.measurements, fresh.measurements).all },
    text,
  );
  const listComments = (all) => all.match(/# .*/g).sort();
  expect(listComments(after)).toEqual(listComments(ANNOTATED));
  expect(after).toContain('  # Leaks memory.\n  # Restart it weekly.\n  Deployment/web/app:');
  expect(after).toContain('pods: 4 # one in each zone');
  const [header, , web] = parseAllDocuments(after).map((one) => one.toJS());
  expect(header.owner).toEqual({ team: 'platform' });
  expect(web).toMatchObject({
    ticket: [7],
    containers: { 'Deployment/web/app': { gpu: { peak: 1 }, cpu: { p95: '1' }, memory: { rss: '250Mi' } } },
  });
  expect(formatUsageFile(read(after), after)).toBe(after);
});

test('a comment survives at the end of any line and between any two lines', () => {
  const lines = VERSION_1.split('\n');
  for (const [index, line] of lines.entries())
    for (const commented of [`${line} # note`, `# note\n${line}`, `    # note\n${line}`]) {
      const text = lines.with(index, commented).join('\n');
      const after = formatUsageFile(read(text), text);
      expect(after.match(/# note/g), text).toHaveLength(1);
      expect(read(after), text).toEqual(read(VERSION_1));
    }
});

test('a target with only a context says when it names no environment', () => {
  const withTargets = (targets) =>
    new Fixture({ ...measuredWorkspace(WASTEFUL, ''), '.kube-headroom.yaml': `targets: [${targets}]\n` });
  expect(
    withTargets('{ name: prod, context: prod }, { name: dev, paths: [app.yaml] }').message(
      'unmatched-path',
      '.kube-headroom.yaml',
    ),
  ).toBe(
    'No environment is named prod, so the context of this target has no effect. Use one of dev, or add paths to this target.',
  );
  expect(
    withTargets('{ name: prod, context: prod }, { name: web, environment: prod, paths: [app.yaml] }').findings(),
  ).toEqual([]);
});

test.each([
  ['cpu', '0 1m 20m 21m 110m 200m 260m 1010m 2100m 9100m', '10m 10m 20m 30m 125m 200m 300m 1100m 2250m 10'],
  ['memory', '1 46Mi 115Mi 345Mi 640Mi 805Mi 1100Mi 2300Mi', '16Mi 48Mi 128Mi 352Mi 640Mi 832Mi 1152Mi 2304Mi'],
])('%s is rounded up to what people write', (resource, amounts, rounded) => {
  const spelt = amounts
    .split(' ')
    .map((text) => toQuantityText(resource, roundUp(resource, tryParseQuantity(text).nanos)));
  expect(spelt.join(' ')).toBe(rounded);
  const isTight = (millis) => {
    const nanos = millis * (resource === 'cpu' ? MILLI : MEBI);
    const round = roundUp(resource, nanos);
    return nanos <= round && round <= (nanos * 5n) / 4n && roundUp(resource, round) === round;
  };
  fc.assert(fc.property(fc.bigInt(100n, 10_000_000n), isTight), { seed: 1 });
});
