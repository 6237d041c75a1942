import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pod } from '../support/manifests';
import { CLI, cli, folderWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

// `script` gives the command a terminal. Its arguments differ between util-linux and BSD.
function inTerminal(root, env) {
  const command = `'${process.execPath}' '${CLI}' check`;
  const args = process.platform === 'linux' ? ['-qc', command, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', command];
  return spawnSync(requireProgram('script', 'util-linux'), args, {
    cwd: root,
    env: { TERM: 'xterm-256color', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
  }).stdout;
}

test('there is colour, but not with NO_COLOR or in a pipe', () => {
  const root = folderWith({ 'web.yaml': pod('limits: { memory: 1GB }') });
  expect(inTerminal(root, {})).toContain('\u001b[31merror');
  expect(inTerminal(root, { NO_COLOR: '1' })).toContain(': error: ');
  expect(cli(root, ['check'], { env: { CI: 'true' } }).stdout).not.toContain('\u001b');
});

test('a long run shows progress', () => {
  const root = folderWith({ 'Chart.yaml': 'name: slow', 'bin/helm': '#!/bin/sh\n/bin/sleep 1\n' });
  chmodSync(join(root, 'bin/helm'), 0o755);
  expect(inTerminal(root, { PATH: join(root, 'bin') })).toMatch(/\r(Reading|Rendering|Checking) 1 of 1/);
});
