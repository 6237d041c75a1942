import { expect, test } from 'vitest';
import { display } from './formatting';
import { tryParseQuantity } from './quantity';

const nanosOf = (text) => text && tryParseQuantity(text).nanos;

test.each([
  ['cpu', ['0.25', '250m'], '250m'],
  ['cpu', ['256100m', '256.1'], '256.1'],
  ['cpu', ['1k', '1000'], '1000'],
  ['cpu', ['1001m'], '1.001'],
  ['pods', ['2k'], '2000'],
  ['memory', ['9728Mi', '9.5Gi', '10200547328'], '9.5Gi'],
  ['memory', ['1024Mi'], '1Gi'],
  ['memory', ['1000Mi'], '1000Mi'],
  ['memory', ['1822Mi', '1910505473'], '1.78Gi'],
  ['memory', ['102656Mi'], '100.25Gi'],
  ['memory', ['1500M', '1.5e9'], '1.5G'],
  ['memory', ['512000001'], '488Mi'],
  ['memory', ['512m'], '512m'],
  ['storage', ['2048Gi'], '2Ti'],
  ['memory', ['0', '0Gi'], '0'],
])('%s: %s reads %s', (resource, spellings, shown) => {
  for (const text of spellings) expect(display(resource, nanosOf(text))).toBe(shown);
});

test.each([
  ['8193Mi', undefined, '8Gi'],
  ['8193Mi', '8Gi', '8.001Gi'],
  ['8191Mi', '8Gi', '7.999Gi'],
  ['8589934593', '8Gi', '8.000000001Gi'],
  ['1500Mi', '1500Mi', '1.46Gi'],
])('%s beside %s reads %s', (text, bound, shown) => {
  expect(display('memory', nanosOf(text), nanosOf(bound))).toBe(shown);
});
