import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf } from '../../../../test/support/contents';
import { folderWith } from '../../../../test/support/on-disk';
import { replaceFolder } from './write-files';

const FILES = { 'chart/old.yaml': 'old', 'new/new.yaml': 'new' };

test('replaces the folder whole', () => {
  const root = folderWith(FILES);
  replaceFolder(`${root}/chart`, `${root}/new`, `${root}/backup`);
  expect(contentsOf(join(root, 'chart'))).toEqual({ 'new.yaml': 'new' });
});

test('puts the old contents back when the new ones cannot be moved', () => {
  const root = folderWith(FILES);
  expect(() => replaceFolder(`${root}/chart`, `${root}/gone`, `${root}/backup`)).toThrow('rename');
  expect(contentsOf(root)).toEqual(FILES);
});
