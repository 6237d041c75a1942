import { expect, test } from 'vitest';
import { URI } from 'vscode-uri';
import { folderOf, resolveFrom, toEnginePath } from './paths';

test('a Windows file has one name, however it is spelt', () => {
  const fromUris = ['file:///C:/My%20Repo/web.yaml', 'file:///c%3A/My%20Repo/web.yaml'].map(
    (uri) => URI.parse(uri).fsPath,
  );
  const names = [...fromUris, 'C:\\My Repo\\web.yaml', 'c:/My Repo/web.yaml'].map((path) => toEnginePath(path));
  expect(new Set(names)).toEqual(new Set(['c:/My Repo/web.yaml']));
  expect(resolveFrom(folderOf(names[0]), '../base')).toBe('c:/base');
});

test('elsewhere a backslash is part of a name', () => {
  expect(toEnginePath('/repo/a\\b.yaml')).toBe('/repo/a\\b.yaml');
});
