import { expect, test } from 'vitest';
import { check, Fixture, MAIN } from '../../../test/support/fixture';
import { deployment, pod, quota } from '../../../test/support/manifests';

const CONFIG = '.kube-headroom.yaml';
const BAD = pod('limits: { cpu: 1x }');
const severitiesUnder = (config, names = ['vendor/a.yaml']) => {
  const fixture = new Fixture({ [CONFIG]: config, ...Object.fromEntries(names.map((name) => [name, BAD])) });
  expect(fixture.diagnostics(CONFIG)).toEqual([]);
  return names.map((name) =>
    fixture
      .diagnostics(name)
      .map(({ rule, severity }) => `${rule.id} ${severity}`)
      .sort(),
  );
};

test('a path has severities of its own, and other files keep theirs', () => {
  const config = `rules: { missing-memory-limit: off }
paths: [{ match: vendor, rules: { missing-request: off, invalid-quantity: warning } }]`;
  expect(severitiesUnder(config, ['vendor/a.yaml', MAIN])).toEqual([
    ['invalid-quantity warning'],
    ['invalid-quantity error', 'missing-request warning'],
  ]);
});

test('maxSeverity lowers what is above it, raises nothing, and turns on no rule', () => {
  expect(severitiesUnder('paths: [{ match: vendor, maxSeverity: warning }]')).toEqual([
    ['invalid-quantity warning', 'missing-memory-limit information', 'missing-request warning'],
  ]);
});

test('a rule that is named wins over maxSeverity, and the first entry that speaks of a rule decides', () => {
  const config = `paths:
  - { match: vendor/ours, rules: { missing-request: error } }
  - { match: vendor, maxSeverity: off, rules: { invalid-quantity: hint } }`;
  expect(severitiesUnder(config, ['vendor/a.yaml', 'vendor/ours/a.yaml'])).toEqual([
    ['invalid-quantity hint'],
    ['invalid-quantity hint', 'missing-request error'],
  ]);
});

test('a silenced folder is still counted', () => {
  check({
    [CONFIG]: 'paths: [{ match: vendor, maxSeverity: off }]',
    'vendor/db.yaml': deployment(3, 'requests: { cpu: 1 }', { name: 'db@shop' }),
    'quota.yaml': quota('requests.cpu: «error quota-exceeded|2»', { name: 'team@shop' }),
  });
});

test('an entry for all files hides no mistake in the config', () => {
  check({ [CONFIG]: 'paths: [{ match: ., maxSeverity: off, rules: { «error invalid-config|nope»: off } }]' });
});
