// Which commit is compared with, and that the repository is left as it was.
import { chmodSync, existsSync, readdirSync, symlinkSync, unlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFolder } from '../support/contents';
import { cloneRepository, commit, edit, git, NO_CHANGE, repositoryWith, runDiff } from '../support/git';
import { deployment, quota } from '../support/manifests';
import { cli, folderWith, pathWith } from '../support/on-disk';

const web = (replicas, name = 'web') =>
  deployment(replicas, 'limits: { cpu: 1, memory: 1Gi }', { name, spec: 'strategy: { type: Recreate }' });
const podsIn = (root, args = [], options = {}) =>
  runDiff(root, args, options).changes.map((one) => one.replace(/^\S+ /, ''));

/** Both branches have moved on since they parted. */
function originWithFeature() {
  const origin = repositoryWith({ 'web.yaml': web(1), 'api.yaml': web(1, 'api') });
  git(origin, 'switch', '--quiet', '--create', 'feature');
  commit(origin, { 'web.yaml': web(2) });
  git(origin, 'switch', '--quiet', 'main');
  commit(origin, { 'api.yaml': web(7, 'api') });
  return origin;
}

test("by default it compares with the merge base of the remote's default branch, and counts what is not committed", () => {
  const root = cloneRepository(originWithFeature(), '--branch=feature');
  expect(runDiff(root).base).toEqual({ revision: 'origin/main', commit: git(root, 'rev-parse', 'HEAD~1') });
  expect(podsIn(root)).toEqual(['web 1>2']);
  git(edit(root, { 'web.yaml': web(3) }), 'add', '.');
  edit(root, { 'web.yaml': web(4), 'new.yaml': web(1, 'new') });
  expect(podsIn(root)).toEqual(['new ->1', 'web 1>4']);
  expect(podsIn(root, ['HEAD'])).toEqual(['new ->1', 'web 2>4']);
});

test('the default branch may have any name, and main stands in where git has not noted it', () => {
  const origin = originWithFeature();
  const unnoted = cloneRepository(origin, '--branch=feature', '--origin=upstream');
  git(unnoted, 'remote', 'set-head', 'upstream', '--delete');
  expect(runDiff(unnoted).base.revision).toBe('upstream/main');
  git(origin, 'branch', '--move', 'main', 'trunk');
  expect(runDiff(cloneRepository(origin, '--branch=feature')).base.revision).toBe('origin/trunk');
});

test('with no remote it compares with the local default branch, or with HEAD on that branch', () => {
  const root = originWithFeature();
  expect(runDiff(root)).toMatchObject({ ...NO_CHANGE, base: { revision: 'HEAD' } });
  git(root, 'switch', '--quiet', 'feature');
  expect([runDiff(root).base.revision, podsIn(root)]).toEqual(['main', ['web 1>2']]);
  git(root, 'branch', '--move', 'main', 'master');
  expect(runDiff(root).base.revision).toBe('master');
});

test('a local default branch of another name is the one that the current branch has grown from', () => {
  const root = repositoryWith({ 'web.yaml': web(1) });
  git(root, 'branch', '--move', 'live');
  git(root, 'switch', '--quiet', '--create', 'feature');
  commit(root, { 'web.yaml': web(2) });
  expect(podsIn(root)).toEqual(['web 1>2']);
  git(root, 'switch', '--quiet', 'live');
  expect(runDiff(root).base.revision).toBe('HEAD');
});

test('it leaves the checkout, the index and the worktrees as they were, and runs no hook', () => {
  const root = cloneRepository(originWithFeature(), '--branch=feature');
  git(root, 'config', 'core.splitIndex', 'true');
  edit(root, { 'web.yaml': web(5), '.git/hooks/post-index-change': '#!/bin/sh\ntouch hooked\n' });
  chmodSync(join(root, '.git/hooks/post-index-change'), 0o755);
  // Git would refresh the index for this.
  utimesSync(join(root, 'api.yaml'), 1, 1);
  const [before, TMPDIR] = [readFolder(root), folderWith()];
  expect(podsIn(root, [], { env: { TMPDIR } })).toEqual(['web 1>5']);
  expect(cli(root, ['check', '--since', 'origin/main'], { env: { TMPDIR } }).status).toBe(0);
  expect(readFolder(root)).toEqual(before);
  expect([existsSync(join(root, 'hooked')), readdirSync(TMPDIR)]).toEqual([false, []]);
});

test.each([
  ['no repository', () => folderWith({ 'web.yaml': web(1) }), 'HEAD', /is not in a Git repository/],
  ['an unknown revision', () => repositoryWith({}), 'nope', /Unknown git revision nope/],
  ['a range', () => originWithFeature(), 'main..feature', /Unknown git revision main..feature/],
  [
    'no commit',
    () => {
      const root = folderWith();
      git(root, 'init');
      return root;
    },
    'HEAD',
    /no commits to compare with yet/,
  ],
  [
    'no common commit',
    () => {
      const root = repositoryWith({});
      git(root, 'switch', '--orphan', 'other');
      commit(root, { a: '' });
      return root;
    },
    'main',
    /no commit in common/,
  ],
  [
    'a shallow clone without the revision',
    () => cloneRepository(originWithFeature(), '--depth=1', '--branch=feature'),
    'origin/main',
    /shallow clone does not contain origin\/main.*fetch-depth: 0/,
  ],
  [
    'a shallow clone without the merge base',
    () => cloneRepository(originWithFeature(), '--depth=1', '--no-single-branch', '--branch=feature'),
    'origin/main',
    /shallow clone does not contain the merge base/,
  ],
])('%s gives one line', (_, make, revision, words) => {
  const root = make();
  for (const args of [
    ['diff', revision],
    ['check', '--since', revision],
  ]) {
    const { status, stdout, stderr } = cli(root, args);
    expect([status, stdout, stderr.split('\n').length]).toEqual([2, '', 2]);
    expect(stderr).toMatch(words);
  }
});

test('a shallow clone of one branch does not pass as unchanged', () => {
  expect(cli(cloneRepository(originWithFeature(), '--depth=1', '--branch=feature'), ['diff'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('shallow clone'),
  });
});

test('a revision is never taken for an option, and a missing git is named', () => {
  const root = repositoryWith({});
  expect(cli(root, ['diff', '--', '--octopus']).stderr).toBe('kube-headroom: Unknown git revision --octopus.\n');
  expect(cli(root, ['diff'], { env: pathWith() }).stderr).toBe('kube-headroom: git was not found on PATH.\n');
});

test('a partial clone fetches nothing, and says what it lacks', () => {
  const origin = originWithFeature();
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const { status, stderr } = cli(cloneRepository(origin, '--filter=blob:none', '--branch=feature'), ['diff']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^kube-headroom: .*partial clone.*\n$/)]);
});

test('it works in a linked worktree, behind a link, and with the variables of a hook', () => {
  const origin = originWithFeature();
  const [tree, link] = [join(folderWith(), 'tree'), join(folderWith(), 'link')];
  git(origin, 'worktree', 'add', '--quiet', tree, 'feature');
  symlinkSync(tree, link);
  const env = { GIT_DIR: '/nowhere', GIT_INDEX_FILE: '/nowhere/index' };
  expect(podsIn(tree, ['main'], { env })).toEqual(['web 1>2']);
  edit(tree, { 'web.yaml': web(3).replace('cpu: 1', 'cpu: 1x') });
  expect(cli(folderWith(), ['check', link, '--since', 'main']).stdout).toMatch(/^[^]*1 error in/);
  commit(tree);
  expect(cli(folderWith(), ['check', link, '--since', 'feature']).status).toBe(0);
});

test('what git ignores is on both sides', () => {
  const root = repositoryWith({ '.gitignore': '.kube-headroom.yaml\nlocal\n', 'k8s/web.yaml': web(1) });
  edit(root, {
    '.kube-headroom.yaml': 'targets: [{ name: prod, paths: [k8s] }]',
    'local/a.yaml': web(9, 'local'),
    'k8s/web.yaml': web(2),
  });
  expect(runDiff(root).changes).toEqual(['prod web 1>2']);
});

test('names with spaces, quotes and other scripts, and a file that becomes a folder', () => {
  const name = 'a b/"ü"\n團.yaml';
  const root = edit(repositoryWith({ [name]: web(1), 'x.yaml': web(1, 'api') }), {
    'x.yaml': undefined,
    [name]: web(2),
    'x.yaml/a.yaml': web(3, 'api'),
  });
  expect(runDiff(root).workloads.map(({ file, before, after }) => [file, before.replicas, after.replicas])).toEqual([
    [name, 1, 2],
    ['x.yaml/a.yaml', 1, 3],
  ]);
});

test('links are followed as they were', () => {
  const root = repositoryWith({
    'sizes/small.txt': web(1),
    'sizes/large.txt': web(9),
    'prod/quota.yaml': quota('pods: 99'),
  });
  symlinkSync('../sizes/small.txt', join(root, 'prod/web.yaml'));
  commit(root);
  expect(podsIn(edit(root, { 'sizes/small.txt': web(2) }))).toEqual(['web 1>2']);
  unlinkSync(join(root, 'prod/web.yaml'));
  symlinkSync('../sizes/large.txt', join(root, 'prod/web.yaml'));
  expect(podsIn(edit(root, { 'sizes/small.txt': undefined }))).toEqual(['web 1>9']);
});

test('a file is restored through its filter', () => {
  const root = repositoryWith({ '.gitattributes': '*.yaml filter=coded\n' });
  for (const step of ['clean', 'smudge']) git(root, 'config', `filter.coded.${step}`, 'tr a-zA-Z n-za-mN-ZA-M');
  commit(root, { 'web.yaml': web(1) });
  expect(podsIn(edit(root, { 'web.yaml': web(2) }))).toEqual(['web 1>2']);
});

test('what a sparse checkout leaves out is not gone', () => {
  const root = repositoryWith({ 'a/web.yaml': web(1), 'b/api.yaml': web(1, 'api') });
  commit(root, { 'a/web.yaml': web(2), 'b/api.yaml': web(2, 'api') });
  git(root, 'sparse-checkout', 'set', 'a');
  expect(podsIn(root, ['HEAD~1'])).toEqual(['web 1>2']);
});

/** The last commit moves the submodule, and the one before it adds the submodule. */
function repositoryWithMovedSubmodule() {
  const vendor = repositoryWith({ 'web.yaml': web(1) });
  const root = repositoryWith({});
  git(root, 'submodule', 'add', '--quiet', vendor, 'vendor');
  commit(root);
  commit(join(root, 'vendor'), { 'web.yaml': web(4) });
  commit(root);
  return root;
}

test('a submodule is compared at its earlier commit', () => {
  const root = repositoryWithMovedSubmodule();
  expect(runDiff(root, ['HEAD~1'])).toMatchObject({ status: 0, changes: ['vendor web 1>4'] });
  expect(podsIn(root, ['HEAD~2'])).toEqual(['web ->4']);
});

test.each([
  ['is not checked out', 'HEAD~1', ['submodule', 'deinit', '--force', 'vendor']],
  ['is new and not checked out', 'HEAD~2', ['submodule', 'deinit', '--force', 'vendor']],
  ['still has its earlier commit checked out', 'HEAD~1', ['-C', 'vendor', 'checkout', '--quiet', 'HEAD~1']],
])('a moved submodule that %s fails the gate', (_, base, args) => {
  const root = repositoryWithMovedSubmodule();
  git(root, ...args);
  expect(runDiff(root, [base]).summary).toContain('Submodule vendor could not be compared');
  for (const command of [
    ['diff', base],
    ['check', '--since', base],
  ]) {
    const { status, stdout, stderr } = cli(root, command);
    expect([status, stdout + stderr]).toEqual([2, expect.stringContaining('git submodule update')]);
    expect(cli(root, [...command, '--require-complete']).status).toBe(2);
    expect(cli(root, [...command, '--allow-incomplete']).status).toBe(0);
  }
  expect(runDiff(edit(root, { '.kube-headroom.yaml': 'ignore: [vendor]' }), [base]).status).toBe(0);
});

test('a submodule that has not moved need not be checked out', () => {
  const root = repositoryWithMovedSubmodule();
  git(root, 'submodule', 'deinit', '--force', 'vendor');
  expect(runDiff(root, ['HEAD', '--require-complete'])).toMatchObject(NO_CHANGE);
});
