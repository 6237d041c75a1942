import { expect, test } from 'vitest';
import { URI } from 'vscode-uri';
import {
  findAncestor,
  getFolder,
  resolveFrom,
  toEnginePath,
  toEnginePathsInText,
  toRelativePath,
  toSystemPath,
} from './paths';

test('a Windows file has one name, however it is spelt', () => {
  const fromUris = ['file:///C:/My%20Repo/web.yaml', 'file:///c%3A/My%20Repo/web.yaml'].map(
    (uri) => URI.parse(uri).fsPath,
  );
  const names = [...fromUris, 'C:\\My Repo\\web.yaml', 'c:/My Repo/web.yaml'].map((path) => toEnginePath(path));
  expect(new Set(names)).toEqual(new Set(['c:/My Repo/web.yaml']));
  expect(resolveFrom(getFolder(names[0]), '../base')).toBe('c:/base');
});

test('elsewhere a backslash is part of a name', () => {
  expect(toEnginePath('/repo/a\\b.yaml')).toBe('/repo/a\\b.yaml');
});

test.each([
  ['C:\\', 'c:'],
  ['\\\\?\\C:\\Repo\\', 'c:/Repo'],
  ['\\\\Server\\Share\\Repo', '//server/share/Repo'],
  ['\\\\?\\UNC\\Server\\Share\\Repo', '//server/share/Repo'],
])('the system path %s is %s', (systemPath, path) => {
  expect(toEnginePath(systemPath)).toBe(path);
});

test('only a root gets a slash for the system', () => {
  expect(['', 'c:', '//server/share', '/repo/a:'].map(toSystemPath)).toEqual([
    '/',
    'c:/',
    '//server/share/',
    '/repo/a:',
  ]);
});

test.each([
  ['c:/repo', 'D:/charts', 'd:/charts'],
  ['c:/repo', 'C:\\Charts\\..\\web', 'c:/web'],
  ['c:/repo/prod', '..\\base', 'c:/repo/base'],
  ['c:/repo', '/charts', 'c:/charts'],
  ['c:/repo', '../../../charts', 'c:/charts'],
  ['//server/share/repo', '../../charts', '//server/share/charts'],
  ['//server/share/repo', '\\\\Server\\Charts\\web', '//server/charts/web'],
  // A repository's text must not make Windows contact another server.
  ['c:/repo', '\\\\other\\share\\web', 'c:/other/share/web'],
  ['//server/share/repo', '//other/share/web', '//server/share/other/share/web'],
  ['/repo', 'D:/charts', '/repo/D:/charts'],
  ['/repo', 'a\\b', '/repo/a\\b'],
  ['/repo', '//charts/web', '/charts/web'],
])('from %s, %s is %s', (folder, written, path) => {
  expect(resolveFrom(folder, written)).toBe(path);
});

test.each([
  ['/repo/prod', '/repo/base/web.yaml', '../base/web.yaml'],
  ['/repo', '/repository', '../repository'],
  ['', '/repo', 'repo'],
  ['/repo', '/repo', ''],
  ['c:/repo/prod', 'c:/base', '../../base'],
  ['c:/repo', 'd:/repo', 'd:/repo'],
  ['//server/a/repo', '//server/b/repo', '//server/b/repo'],
])('seen from %s, %s is %s', (folder, path, relative) => {
  expect(toRelativePath(folder, path)).toBe(relative);
});

test('a search upwards stops at the drive or the share', () => {
  const findTop = (folder: string) => findAncestor(folder, (ancestor) => !/repo|share|c:/.test(ancestor));
  expect(['/repo', 'c:/repo', '//server/share/repo'].map(findTop)).toEqual(['', undefined, undefined]);
});

test("the paths in a program's message are converted, and its escapes are not", () => {
  expect(toEnginePathsInText(String.raw`'C:\My Repo\base' in '\\Server\Share\a': "x\ny"`)).toBe(
    String.raw`'c:/My Repo/base' in '//server/share/a': "x\ny"`,
  );
});
