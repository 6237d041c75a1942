import { expect, test, vi } from 'vitest';
import { Memo } from './memo';
import { finish } from './task';

const slot = {};

test('a result is reused while its inputs are the same values, or arrays of the same values', () => {
  const memo = new Memo();
  const [first, second] = [{}, {}];
  const derive = () => ({});
  const result = memo.get(slot, derive, { list: [first], name: 'a' });
  expect(memo.get(slot, derive, { list: [first], name: 'a' })).toBe(result);
  expect(memo.get(slot, derive, { list: [second], name: 'a' })).not.toBe(result);
  expect(memo.get(memo.slot(slot, 'other'), derive, { list: [first], name: 'a' })).not.toBe(result);
});

test("a fork reads its parent's results, and never replaces them", () => {
  const memo = new Memo();
  const derive = vi.fn(({ number }) => number * 2);
  memo.get(slot, derive, { number: 1 });
  const fork = memo.fork();
  expect([1, 2].map((number) => fork.get(slot, derive, { number }))).toEqual([2, 4]);
  expect(memo.get(slot, derive, { number: 1 })).toBe(2);
  expect(derive).toHaveBeenCalledTimes(2);
});

test("an update starts from the last result that was finished, and a fork's stay with the fork", () => {
  const memo = new Memo();
  function* append({ item }, { previous = [] }) {
    yield;
    return [...previous, item];
  }
  const [slow, alsoSlow] = [memo.update(slot, append, { item: 1 }), memo.update(slot, append, { item: 1 })];
  memo.update(slot, append, { item: 'abandoned' }).next();
  expect(finish(slow)).toBe(finish(alsoSlow));
  expect(finish(memo.fork().update(slot, append, { item: 'tried' }))).toEqual([1, 'tried']);
  expect(finish(memo.update(slot, append, { item: 2 }))).toEqual([1, 2]);
});
