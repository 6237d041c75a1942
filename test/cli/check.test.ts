import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { blockPod, deployment, documents, pod, quota, range } from '../support/manifests';
import { CLI, cli, folderWith, runCheck, useRealProcesses } from '../support/on-disk';

const limited = (memory) => blockPod('resources:', '  limits:', '    cpu: 1', `    memory: ${memory}`);

describe('exit codes', () => {
  beforeEach(useRealProcesses);

  test.each([
    ['1Gi', [], 0],
    ['512m', [], 0],
    ['512m', ['--fail-on', 'warning'], 1],
    ['1GB', [], 1],
  ])('memory: %s with %j gives %i', (memory, flags, status) => {
    expect(cli(folderWith({ 'web.yaml': limited(memory) }), ['check', ...flags]).status).toBe(status);
  });

  test.each([
    [['check', 'absent.yaml'], 'absent.yaml: no such file or folder.'],
    [['check', '--colour'], "Unknown option '--colour'"],
    [['check', '--format', 'xml'], 'must be text, json, sarif or github'],
    [['check', '--unsafe'], '--unsafe needs --fix or --diff.'],
    [['check', '-', '--fix'], '--fix cannot change standard input'],
    [['explain', 'missing-requests'], 'Did you mean missing-request?'],
    [['lint'], 'lint is not a command'],
    [[], 'A command is required'],
  ])('%j gives one line and 2', (args, words) => {
    const { status, stdout, stderr } = cli(folderWith(), args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(words)]);
  });

  test('a mistake in the config gives its line and 2', () => {
    const { status, stderr } = cli(folderWith({ '.kube-headroom.yaml': '\nignores: []\n' }), ['check']);
    expect([status, stderr]).toEqual([
      2,
      'kube-headroom: .kube-headroom.yaml:2:1: ignores is not a valid key here. Did you mean ignore?\n',
    ]);
  });

  test('an unreadable file gives one line and 2, and the others are still checked', () => {
    const root = folderWith({
      'secret.yaml': limited('1Gi'),
      'web.yaml': limited('1GB'),
      'cli.cjs': readFileSync(CLI),
    });
    chmodSync(root, 0o755);
    chmodSync(join(root, 'secret.yaml'), 0);
    // Permissions do not bind root.
    const asNobody = `if (process.getuid() === 0) process.setuid(65534); process.argv.splice(1, 0, 'cli'); require('./cli.cjs');`;
    const { status, stdout, stderr } = spawnSync(process.execPath, ['-e', asNobody, 'check'], {
      cwd: root,
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([
      2,
      'kube-headroom: secret.yaml: This file was not checked: it could not be read (permission denied).\n',
    ]);
    expect(stdout).toContain('invalid-quantity');
  });

  test('output that cannot be written gives one line', () => {
    const root = folderWith({ 'web.yaml': limited('1Gi') });
    const { status, stderr } = spawnSync('sh', ['-c', '"$0" "$1" check 1<web.yaml', process.execPath, CLI], {
      cwd: root,
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([2, 'kube-headroom: the output could not be written (EBADF).\n']);
  });

  test('a closed pipe gives no stack trace', () => {
    const root = folderWith({ 'many.yaml': documents(...Array(800).fill(limited('1GB'))) });
    const { stdout, stderr } = spawnSync('sh', ['-c', '"$0" "$1" check | head -1', process.execPath, CLI], {
      cwd: root,
      encoding: 'utf8',
    });
    expect([stdout.split('\n').length, stderr]).toEqual([2, '']);
  });
});

test('--help, --version and explain', () => {
  const root = folderWith();
  expect(cli(root, ['check', '--help']).stdout).toContain('kube-headroom check');
  expect(cli(root, ['--version']).stdout).toBe(`${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`);
  expect(cli(root, ['explain', 'suspicious-unit']).stdout).toMatch(
    /^suspicious-unit \(warning\)[^]*memory: 512m[^]*memory: 512Mi/,
  );
  expect(cli(root, ['explain']).stdout).toMatch(/^missing-cpu-limit +off/m);
});

describe('what is checked', () => {
  const files = {
    '.git/HEAD': '',
    'policy.yaml': range('max: { cpu: 500m }', { name: 'r@shop' }),
    'apps/web.yaml': pod('limits: { cpu: 1 }', { name: 'web@shop' }),
    'bad.yaml': limited('1GB'),
  };

  test('one file sees the policy around it, and is reported alone', () => {
    expect(runCheck(join(folderWith(files), 'apps'), ['web.yaml']).findings).toEqual(['web.yaml:4 error limit-range']);
  });

  test('standard input is one target', () => {
    const input = documents(quota('cpu: 1'), deployment(2, 'limits: { cpu: 1 }'));
    expect(runCheck(folderWith(files), ['-'], { input }).findings).toEqual([
      '<stdin>:4 error quota-exceeded',
      '<stdin>:9 error quota-exceeded',
    ]);
  });

  test('what git ignores is left out, unless it is named', () => {
    const root = folderWith({
      '.gitignore': 'out/\n',
      'out/bad.yaml': limited('1GB'),
      'node_modules/a/bad.yaml': limited('1GB'),
    });
    expect(runCheck(root).findings).toEqual([]);
    for (const path of ['out', 'out/bad.yaml'])
      expect(runCheck(root, [path]).findings).toEqual(['out/bad.yaml:11 error invalid-quantity']);
  });

  test('a file with several paths is reported once, and a link again only for what its own folder adds', () => {
    const root = folderWith({ 'shared/web.yaml': limited('1GB'), 'prod/range.yaml': range('max: { cpu: 500m }') });
    for (const link of ['a.yaml', 'prod/web.yaml']) symlinkSync(join(root, 'shared/web.yaml'), join(root, link));
    // The workspace itself may be behind a link.
    const entrance = join(folderWith(), 'entrance');
    symlinkSync(root, entrance);
    expect(runCheck(root, [entrance]).findings.map((line) => line.replace(/.*entrance./, ''))).toEqual([
      'prod/web.yaml:10 error limit-range',
      'shared/web.yaml:11 error invalid-quantity',
    ]);
    expect(runCheck(root, ['a.yaml']).findings).toEqual(['a.yaml:11 error invalid-quantity']);
    const { workloads } = JSON.parse(cli(root, ['report', '--format', 'json']).stdout);
    expect(workloads.map(({ file }) => file).sort()).toEqual(['prod/web.yaml', 'shared/web.yaml']);
  });

  test('--rule picks the findings, and turns on a rule that is off by default', () => {
    const root = folderWith({ 'web.yaml': pod('limits: { memory: 512m, nvidia.com/gpu: 0.5 }') });
    const { diagnostics, status } = runCheck(root, ['--rule', 'suspicious-unit', '--rule=missing-cpu-limit']);
    expect([diagnostics.map(({ rule }) => rule), status]).toEqual([['missing-cpu-limit', 'suspicious-unit'], 0]);
    expect(cli(root, ['check', '--rule', 'suspicous-unit'])).toMatchObject({
      status: 2,
      stderr: 'kube-headroom: suspicous-unit is not a rule. Did you mean suspicious-unit?\n',
    });
  });

  test('folders may have any name', () => {
    expect(
      runCheck(folderWith({ 'a #1 100% (é) [x]/wéb.yaml': limited('1GB') }), ['a #1 100% (é) [x]']).diagnostics[0].file,
    ).toBe('a #1 100% (é) [x]/wéb.yaml');
  });
});
