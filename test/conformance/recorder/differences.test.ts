import { expect, test } from 'vitest';
import { differences } from './differences';

const overQuota = (name, used) => `pods "web" is forbidden: exceeded quota: ${name}, used: pods=${used}`;

test.each([
  ['a value', { admitted: 2 }, { admitted: 3 }],
  ['a field that is gone', { admitted: 0 }, {}],
  ['a field that is new', {}, { warning: 'Warning: fractional' }],
  [
    'the spelling of a quantity',
    { quotaUsed: { team: { memory: '1Gi' } } },
    { quotaUsed: { team: { memory: '1024Mi' } } },
  ],
  ['a complaint', { refusal: 'invalid: [one, two]' }, { refusal: 'invalid: [one, three]' }],
  ['what one quota says', { refusal: overQuota('team', 1) }, { refusal: overQuota('team', 2) }],
  ['whether a quota refuses', { refusal: overQuota('team', 1) }, { refusal: 'invalid: one' }],
])('answers differ in %s', (_, stored, recorded) => {
  expect(differences(stored, recorded)).toHaveLength(1);
});

test.each([
  ["the order of the server's complaints", 'invalid: [one, two]', 'invalid: [two, one]'],
  ["the order of kubectl's complaints", 'invalid: \n* one\n* two', 'invalid: \n* two\n* one'],
  ['which quota refuses first', overQuota('team', 1), overQuota('project', 2)],
])('%s is no difference', (_, stored, recorded) => {
  expect(differences({ refusal: stored }, { refusal: recorded })).toEqual([]);
});
