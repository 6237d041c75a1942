import { mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith } from '../../../../test/support/on-disk';
import { updateFile } from './write-files';

test('updates side by side all reach the file', async () => {
  const file = `${folderWith()}/new/list`;
  const letters = ['a', 'b', 'c', 'd', 'e'];
  await Promise.all(letters.map((letter) => updateFile(file, (text) => ({ text: text + letter }))));
  expect(readFileSync(file, 'utf8').split('').sort()).toEqual(letters);
});

test('an update that throws leaves the file and no lock', async () => {
  const root = folderWith({ list: 'saved' });
  await expect(updateFile(`${root}/list`, () => Promise.reject(new Error('damaged')))).rejects.toThrow('damaged');
  expect([readdirSync(root), readFileSync(`${root}/list`, 'utf8')]).toEqual([['list'], 'saved']);
});

test('the lock of a process that was killed is taken over', async () => {
  const file = `${folderWith()}/list`;
  mkdirSync(`${file}.lock`);
  utimesSync(`${file}.lock`, 0, 0);
  await updateFile(file, () => ({ text: 'new' }));
  expect(readFileSync(file, 'utf8')).toBe('new');
});
