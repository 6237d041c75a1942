import { expect, test } from 'vitest';
import { findNewestTag } from './tag-ranges';

const TAGS = ['v1.0.0', 'v1.2.0', '1.9.1', 'v1.10.0', 'v1.11.0-rc.1', 'v2.0.0', 'v2.1', 'stable', 'web-3.0.0'];

test.each([
  ['1.*', 'v1.10.0'],
  ['v1.x', 'v1.10.0'],
  ['~1.9', '1.9.1'],
  ['^1.0.0', 'v1.10.0'],
  ['>=1.0.0, <1.9.0', 'v1.2.0'],
  ['>= 1.0.0 < 1.9.0', 'v1.2.0'],
  ['=>1.0.0, =<1.2.0', 'v1.2.0'],
  ['1.0 - 1.9', '1.9.1'],
  ['1.x, != 1.10.0', '1.9.1'],
  ['1.0.x || 2.0.x', 'v2.0.0'],
  ['>=1.0.0-0 <2.0.0-0', 'v1.11.0-rc.1'],
  ['*', 'v2.1'],
  ['3.x', undefined],
  ['not a range', undefined],
])('the newest tag in %s is %s', (range, tag) => {
  expect(findNewestTag(TAGS, range, true)).toBe(tag);
});

test('Flux skips a tag with fewer than three numbers', () => {
  expect(findNewestTag(TAGS, '*', false)).toBe('v2.0.0');
});
