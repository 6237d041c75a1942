import fs, { mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readFolder } from '../../../../test/support/contents';
import { folderWith } from '../../../../test/support/on-disk';
import { replaceFolder, rewriteFile, updateFile } from './write-files';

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

const FILES = { 'chart/old.yaml': 'old', 'new/new.yaml': 'new' };

test('replaces the folder whole', () => {
  const root = folderWith(FILES);
  replaceFolder(`${root}/chart`, `${root}/new`, `${root}/backup`);
  expect(readFolder(join(root, 'chart'))).toEqual({ 'new.yaml': 'new' });
});

test('puts the old contents back when the new ones cannot be moved', () => {
  const root = folderWith(FILES);
  expect(() => replaceFolder(`${root}/chart`, `${root}/gone`, `${root}/backup`)).toThrow('rename');
  expect(readFolder(root)).toEqual(FILES);
});

/** Makes renames fail as they do on Windows while a virus scanner has a file open. */
function failRenames(isBusy: (attempt: number, from: string) => boolean) {
  const { renameSync } = fs;
  let attempt = 0;
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (isBusy(attempt++, String(from))) throw Object.assign(new Error('busy'), { code: 'EPERM', syscall: 'rename' });
    renameSync(from, to);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

test('every kind of write outlasts a file that is busy for a moment', async () => {
  const root = folderWith({ ...FILES, fixed: 'before', updated: 'before' });
  failRenames((attempt) => attempt % 3 < 2);
  replaceFolder(`${root}/chart`, `${root}/new`, `${root}/backup`);
  expect(rewriteFile({ path: `${root}/fixed`, before: 'before', after: 'after' }, [root])).toBeUndefined();
  await updateFile(`${root}/updated`, () => ({ text: 'after' }));
  expect(readFolder(root)).toEqual({
    'backup/old.yaml': 'old',
    'chart/new.yaml': 'new',
    fixed: 'after',
    updated: 'after',
  });
});

test('puts the old contents back when the new ones stay busy', () => {
  const root = folderWith(FILES);
  failRenames((_, from) => from.endsWith('/new'));
  expect(() => replaceFolder(`${root}/chart`, `${root}/new`, `${root}/backup`)).toThrow('busy');
  expect(readFolder(root)).toEqual(FILES);
});
