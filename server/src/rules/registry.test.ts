import { expect, test } from 'vitest';
import { expectSoundFixes, Fixture, MAIN } from '../../../test/support/fixture';
import { RULES } from './registry';

test.each(RULES.filter(({ example }) => example).map((rule) => [rule.id, rule]))(
  'the example of %s',
  (id, { example, severity }) => {
    const [bad, good] = [example.bad, example.good].map(
      (text) => new Fixture({ ...example.beside, [MAIN]: text }, severity === 'off' ? { [id]: 'hint' } : {}),
    );
    expect(bad.diagnostics().find(({ rule }) => rule.id === id)?.severity).toBe(severity === 'off' ? 'hint' : severity);
    expect(good.diagnostics().filter((one) => one.rule.id === id || one.severity === 'error')).toEqual([]);
    expectSoundFixes(bad);
  },
);

test('ids are unique and kebab-case', () => {
  expect(new Set(RULES.map(({ id }) => id).filter((id) => /^[a-z]+(-[a-z]+)*$/.test(id))).size).toBe(RULES.length);
});
