import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatQuantity, parseQuantity, tryParseQuantity, UNIT } from './quantity';

test.each([
  ['1.5Gi', '1536Mi'],
  ['1024Mi', '1Gi'],
  ['1000M', '1G'],
  ['0.5Ki', '512'],
  ['1.1Gi', '1181116006400m'],
  ['12e2', '1200'],
  ['1E3', '1k'],
  ['Mi', '0'],
  ['8Ei', '9223372036854775807'],
  ['0.0000000001', '1n'],
])('%s is stored as %s', (text, stored) => {
  expect(formatQuantity(tryParseQuantity(text))).toBe(stored);
});

test.each(['', '1K', '1gi', '1GB', '1 Gi', '1e3Mi', '1,5', 'Ei', '1\n'])('%j is invalid', (text) => {
  expect(parseQuantity(text)).toBe('invalid');
});

test('is exact beyond what a float holds', () => {
  expect(tryParseQuantity('9007199254740993').nanos).toBe(9007199254740993n * UNIT);
});

test('printing keeps the value', () => {
  const quantities = fc.record({ nanos: fc.bigInt(-(10n ** 26n), 10n ** 26n), binary: fc.boolean() });
  fc.assert(
    fc.property(quantities, (quantity) => tryParseQuantity(formatQuantity(quantity)).nanos === quantity.nanos),
    { seed: 1 },
  );
});
