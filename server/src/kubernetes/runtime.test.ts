import { expect, test } from 'vitest';
import { tryParseQuantity } from './quantity';
import { cpuQuotaMicros, cpuShares, linearCpuWeight, quadraticCpuWeight } from './runtime';

test.each([
  ['0', 2, 1, 1],
  ['10m', 10, 1, 4],
  ['100m', 102, 4, 17],
  ['500m', 512, 20, 59],
  ['1', 1024, 39, 100],
  ['4', 4096, 157, 303],
  ['300', 262144, 10000, 10000],
])('a request of %s gives %i shares, and weights of %i and %i', (request, shares, linear, quadratic) => {
  expect(cpuShares(tryParseQuantity(request))).toBe(shares);
  expect([linearCpuWeight(shares), quadraticCpuWeight(shares)]).toEqual([linear, quadratic]);
});

test('a limit under 10m acts as 10m', () => {
  expect(cpuQuotaMicros(tryParseQuantity('5m'))).toBe(1000n);
});
