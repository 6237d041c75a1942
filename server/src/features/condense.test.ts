import { expect, test } from 'vitest';
import { Fixture, MAIN } from '../../../test/support/fixture';
import { blockPod, deployment, documents, node, pod, quota, range } from '../../../test/support/manifests';
import { condenseForEditor, keepOnePerCause } from './condense';

const QUIET = { 'missing-request': 'off', 'missing-memory-limit': 'off' };
const shown = (fixture, name = MAIN) => condenseForEditor(fixture.analysis, fixture.diagnostics(name));

test.each([
  ['request-exceeds-limit', pod('requests: { memory: 256Mi }, limits: { memory: 512m }'), '512m', '512Mi'],
  ['request-exceeds-limit', pod('requests: { memory: 1Gi }, limits: { memory: 512m }'), '512m', '512Mi'],
  ['limit-range', documents(pod('limits: { cpu: 500 }'), range('max: { cpu: 2 }')), '500', '500m'],
  ['unschedulable', documents(pod('requests: { cpu: 500 }'), node('cpu: 4, memory: 8Gi')), '500', '500m'],
])('%s, if a typo causes it, is one finding on the typo with its fix', (rule, text, typo, meant) => {
  const fixture = new Fixture(text, QUIET);
  const [{ span, range: place, message, ...finding }, ...others] = shown(fixture);
  expect([finding.rule.id, text.slice(span.start, span.end), others]).toEqual([rule, typo, []]);
  expect(message).toMatch(new RegExp(`^\\w+: ${typo} is .*Did you mean ${meant}\\?$`));
  expect(fixture.actions(MAIN, place, ['quickfix']).map(({ title }) => title)).toEqual([
    `Change to ${meant}`,
    `Ignore ${rule} on this line`,
  ]);
});

test('a typo in a LimitRange is named in the finding of each pod that it rejects', () => {
  const files = { [MAIN]: pod('requests: { memory: 256Mi }'), 'range.yaml': range('default: { memory: 512m }') };
  expect(new Fixture(files, QUIET).message('limit-range')).toContain('Note that memory: 512m is 0.512 bytes');
});

test('a container without resources has one finding for a reader, and one with some values keeps each', () => {
  const listRules = (text) =>
    keepOnePerCause(new Fixture(text).diagnostics(), ['no-resources']).map(({ rule }) => rule.id);
  expect(listRules(pod(''))).toEqual(['missing-request']);
  expect(listRules(documents(pod(''), quota('requests.cpu: 1')))).toEqual(['quota-requires']);
  expect(listRules(pod('requests: { cpu: 1 }'))).toEqual(['missing-request', 'missing-memory-limit']);
});

test('the menu of a container has the likeliest fix first, and one Ignore row for each finding', () => {
  const titles = new Fixture(blockPod('image: nginx')).actions(MAIN, undefined, ['quickfix']).map(({ title }) => title);
  expect(titles.map((title) => title.split(' ', 2).join(' '))).toEqual([
    'Add missing',
    'Add a',
    'Ignore missing-request',
    'Ignore missing-memory-limit',
  ]);
});

test('an assumption is stated once for a file, and only for the findings that depend on it', () => {
  const large = (name) => deployment(1, 'limits: { cpu: 2, memory: 1.1Gi }', { name: `${name}@shop` });
  const fixture = new Fixture({
    'apps/all.yaml': documents(large('web'), large('api')),
    'policy/range.yaml': range('max: { cpu: 1 }', { name: 'bounds@shop' }),
  });
  const [note, ...findings] = shown(fixture, 'apps/all.yaml');
  expect(note).toMatchObject({
    severity: 'information',
    message: expect.stringMatching(/^Assumes that the LimitRange or quota in/),
  });
  expect(findings.map(({ message }) => message).join()).not.toContain('Assumes');
  expect(findings).toHaveLength(4);
  expect(note.related.map((information) => information.range)).toEqual(
    findings.filter(({ rule }) => rule.id === 'limit-range').map((finding) => finding.range),
  );
  expect(shown(new Fixture(fixture.files, { assumption: 'off' }), 'apps/all.yaml')).toHaveLength(4);
});
