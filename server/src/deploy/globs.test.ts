import fc from 'fast-check';
import { expect, test } from 'vitest';
import { git } from '../../../test/support/git';
import { folderWith } from '../../../test/support/on-disk';
import { compileDirectoryPattern, compileGoPathPattern, compilePathspec } from './globs';

function expectMatches(matches, matching, others) {
  expect([...matching, ...others].filter(matches)).toEqual(matching);
}

test.each([
  ['apps/**', ['apps/a'], ['apps/a/b', 'apps']],
  ['apps/*/?', ['apps/a/b'], ['apps/a/bc', 'apps/a//']],
  ['{a,b}', ['{a,b}'], ['a']],
  ['+(a)', ['+(a)'], ['a']],
  ['!a', ['!a'], ['b']],
  ['[^a-c]', ['d'], ['b']],
  ['[!a]', ['!', 'a'], ['b']],
  ['[a-cx\\]]', ['b', 'x', ']'], ['d']],
  ['a\\*', ['a*'], ['ab']],
  ['./apps/*', [], ['apps/a']],
  ['[a', [], ['[a', 'a']],
  ['[a-]', [], ['a', '-']],
  ['a\\', [], ['a', 'a\\']],
])("Go's path.Match: %s", (pattern, matching, others) => {
  expectMatches(compileGoPathPattern(pattern), matching, others);
});

test.each([
  ['**/*.yaml', ['a/b.yaml', 'a/b/c.yaml'], ['a.yaml']],
  ['*.yaml', ['a.yaml', '.a/b.yaml'], ['a.yml']],
  ['a/**/b', ['a/x/b', 'a/x/y/b'], ['a/b']],
  ['{one.yaml}', ['one.yaml'], ['{one.yaml}']],
  ['{a,b{c,d*},}.yaml', ['a.yaml', 'bc.yaml', 'bd/e.yaml', '.yaml'], ['b.yaml']],
  ['{a, b}', ['a', ' b'], ['b']],
  ['{1..3}', ['1..3'], ['2']],
  ['a,b}', ['a,b}'], ['a']],
  ['a?b', ['a/b'], ['ab']],
  ['[!a-c]', ['d'], ['b']],
  ['[^a]', ['^', 'a'], ['b']],
  ['[xa-c]', ['x', '-', 'c'], ['b']],
  ['[a-cx]', [], ['a', 'x']],
  ['!a', ['!a'], ['b']],
])("a directory source's pattern: %s", (pattern, matching, others) => {
  expectMatches(compileDirectoryPattern(pattern), matching, others);
});

test('many wildcards do not cause exponential backtracking', () => {
  expect(compileDirectoryPattern(`${'*a'.repeat(40)}b`)('a'.repeat(200))).toBe(false);
});

test('a pathspec selects the same files as git ls-files', () => {
  const files = ['.b/a', 'a/a/a', 'a/a/b/f', 'a/b/f', 'a/f', 'ab/1', 'b', 'f', '{a,b}', '[a]/f', ']'].sort();
  const root = folderWith(Object.fromEntries(files.map((file) => [file, ''])));
  git(root, 'init', '--quiet');
  git(root, 'add', '.');
  const parts = [
    'a',
    'b',
    'f',
    '*',
    '*',
    '**',
    '?',
    '[a]',
    '[!a]',
    '[^b-f]',
    '[]a]',
    '[[:digit:]]',
    '{a,b}',
    '\\a',
    '[',
  ];
  const segment = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 2 }).map((list) => list.join(''));
  const pathspecs = fc.array(segment, { minLength: 1, maxLength: 3 }).map((list) => list.join('/'));
  fc.assert(
    fc.property(pathspecs, (pathspec) => {
      const listed = git(root, 'ls-files', '--', pathspec).split('\n').filter(Boolean);
      expect(files.filter(compilePathspec(pathspec))).toEqual(listed);
    }),
    { seed: 1, numRuns: 250, examples: [['a/**/f'], ['a/'], ['a/a'], ['*/f']] },
  );
});
