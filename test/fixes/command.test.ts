import { spawnSync } from 'node:child_process';
import { chmodSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blockPod, documents, pod, quota } from '../support/manifests';
import { CLI, cli, folderWith } from '../support/on-disk';

const read = (root, name) => readFileSync(join(root, name), 'utf8');
const limited = (memory) => blockPod('resources:', '  limits:', '    cpu: 1', `    memory: ${memory}`);

const saved = (memory, request) =>
  `\uFEFF${blockPod('resources: # mine', `  requests: { cpu: ${request} }`, `  limits: { memory: ${memory} }`)}`.replaceAll(
    '\n',
    '\r\n',
  );

test('--fix is safe, keeps mode, mark and line ends, and is done after one run', () => {
  const root = folderWith({ 'real/web.yaml': saved('1GiB', '500') });
  const path = join(root, 'real/web.yaml');
  chmodSync(path, 0o640);
  symlinkSync(path, join(root, 'link.yaml'));
  expect(cli(root, ['check', 'link.yaml', '--fix']).status).toBe(0);
  expect(read(root, 'real/web.yaml')).toBe(saved('1Gi', '500'));
  expect([
    statSync(path).mode & 0o777,
    lstatSync(join(root, 'link.yaml')).isSymbolicLink(),
    readdirSync(join(root, 'real')),
  ]).toEqual([0o640, true, ['web.yaml']]);
  const { ino } = statSync(path);
  cli(root, ['check', '--fix']);
  expect(statSync(path).ino).toBe(ino);
});

test('--unsafe also changes accepted values', () => {
  const root = folderWith({ 'web.yaml': saved('512m', '500') });
  cli(root, ['check', '--fix', '--unsafe']);
  expect(read(root, 'web.yaml')).toBe(saved('512Mi', '500m'));
});

test('--diff writes nothing', () => {
  const root = folderWith({ 'web.yaml': limited('1GiB') });
  const { stdout, status } = cli(root, ['check', '--diff']);
  expect(stdout).toMatch(/^--- a\/web.yaml\n\+\+\+ b\/web.yaml\n[^]*\n- +memory: 1GiB\n\+ +memory: 1Gi\n$/);
  expect([read(root, 'web.yaml'), status]).toEqual([limited('1GiB'), 1]);
});

test('a file that is not UTF-8 is left as it is', () => {
  const bytes = Buffer.from(`# caf\u00e9\n${limited('1GiB')}`, 'latin1');
  const root = folderWith({ 'web.yaml': bytes });
  expect(cli(root, ['check', '--fix'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not valid UTF-8'),
  });
  expect(readFileSync(join(root, 'web.yaml'))).toEqual(bytes);
});

test('in bulk, a memory limit is guessed only where a quota requires it or its rule is asked for', () => {
  const files = {
    'db.yaml': pod(''),
    'empty.yaml': pod('requests: { cpu: 1, memory: 1Gi }, limits: { memory: null }', { name: 'empty' }),
    'shop/web.yaml': documents(quota('limits.memory: 8Gi'), pod('requests: { cpu: 1, memory: 1GiB }')),
  };
  const root = folderWith(files);
  expect(cli(root, ['check', '--fix', '--unsafe']).stderr).toBe(
    'kube-headroom: fixed 3 files. 3 of the 4 new values are guesses. Check them against actual usage.\n',
  );
  expect(Object.keys(files).map((name) => /limits: \{ ?memory/.test(read(root, name)))).toEqual([false, false, true]);
  cli(root, ['check', '--fix', '--unsafe', '--rule', 'missing-memory-limit']);
  expect(read(root, 'db.yaml')).toContain('limits: {memory: 256Mi}');
});

test('--rule picks the fixes, hints included', () => {
  const root = folderWith({ 'web.yaml': pod('requests: { cpu: 500 }, limits: { memory: 512M }') });
  cli(root, ['check', '--fix', '--unsafe', '--rule', 'decimal-memory-unit']);
  expect(read(root, 'web.yaml')).toBe(pod('requests: { cpu: 500 }, limits: { memory: 512Mi }'));
});

test('nothing outside the workspace is written, through a link to a file or to a folder', () => {
  const outside = folderWith({ 'web.yaml': limited('1GiB'), 'base/api.yaml': limited('1GiB') });
  const root = folderWith({ 'kustomization.yaml': 'resources: [base/api.yaml]' });
  for (const name of ['web.yaml', 'base']) symlinkSync(join(outside, name), join(root, name));
  const { status, stderr } = cli(root, ['check', '--fix', '--no-render']);
  expect([status, stderr.match(/was not fixed: .* outside the workspace/g)?.length]).toEqual([2, 2]);
  expect([read(outside, 'web.yaml'), read(outside, 'base/api.yaml')]).toEqual([limited('1GiB'), limited('1GiB')]);
});

test.each([
  ['1GiB', '1Gi'],
  ['1gi', '1Gi'],
])('hard links stay one file when %s becomes %s', (memory, fixed) => {
  const root = folderWith({ 'a.yaml': limited(memory) });
  linkSync(join(root, 'a.yaml'), join(root, 'b.yaml'));
  expect(cli(root, ['check', '--fix'])).toMatchObject({ status: 0, stderr: 'kube-headroom: fixed 1 file.\n' });
  expect([read(root, 'b.yaml'), statSync(join(root, 'a.yaml')).nlink]).toEqual([limited(fixed), 2]);
});

test("another user's file stays theirs", () => {
  const root = folderWith({ 'web.yaml': limited('1GiB'), 'cli.cjs': readFileSync(CLI) });
  const path = join(root, 'web.yaml');
  chmodSync(root, 0o777);
  chmodSync(path, 0o666);
  const { uid, ino } = statSync(path);
  // Only root can become another user. Anyone else has the command believe it.
  const asOther = `process.getuid() === 0 ? process.setuid(65534) : (process.getuid = () => 65534); process.argv.splice(1, 0, 'cli'); require('./cli.cjs');`;
  spawnSync(process.execPath, ['-e', asOther, 'check', '--fix'], { cwd: root });
  expect([read(root, 'web.yaml'), statSync(path)]).toMatchObject([limited('1Gi'), { uid, ino }]);
});
