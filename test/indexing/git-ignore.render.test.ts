import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { GitIgnore } from '../../server/src/host/indexing/git-ignore';
import { folderWith, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => requireProgram('git', "your system's git package"));

const FOLDERS = ['', 'a/', 'a/b/', 'a/b/a/', 'b/', '[a]/', '[a]/b/'];
const FILES = FOLDERS.flatMap((folder) => [`${folder}x.yaml`, `${folder}y.json`]);
const PATTERNS = [
  'a',
  'a/',
  '/a',
  'b/',
  '/b/',
  'b/a',
  'b/*',
  'b/**',
  '**/b',
  '*',
  '*/',
  '*.yaml',
  '/x.yaml',
  'y.json ',
];
const anyLine = fc.tuple(fc.constantFrom('', '', '!', '!', '#'), fc.constantFrom(...PATTERNS));
const anyText = fc
  .tuple(fc.array(anyLine, { maxLength: 3 }), fc.constantFrom('\n', '\r\n'))
  .map(([lines, lineBreak]) => lines.map((line) => line.join('') + lineBreak).join(''));

test('nested .gitignore files leave the files that git leaves', () => {
  const root = folderWith(Object.fromEntries(FILES.map((name) => [name, ''])));
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe' });
  git('init');
  fc.assert(
    fc.property(fc.record(Object.fromEntries(FOLDERS.map((folder) => [`${folder}.gitignore`, anyText]))), (texts) => {
      writeFiles(root, texts);
      const listed = git('ls-files', '--others', '--exclude-per-directory=.gitignore').split('\n');
      const rules = new GitIgnore(root);
      expect(FILES.filter((name) => !rules.ignores(`${root}/${name}`))).toEqual(
        FILES.filter((name) => listed.includes(name)),
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});
