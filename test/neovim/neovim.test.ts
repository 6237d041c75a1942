import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { EXAMPLES } from '../support/docs';
import { pod } from '../support/manifests';
import { CLI, folderWith, pathWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

test('Neovim, set up as the manual says, shows a diagnostic and a hover and applies a fix', () => {
  const text = pod('limits: { cpu: 1, memory: 512m }', { app: '🚀' });
  const cwd = folderWith({
    '.git/HEAD': '',
    'web.yaml': text,
    'setup.lua': EXAMPLES.find(({ language }) => language === 'lua').code,
  });
  const env = { ...pathWith({ 'kube-headroom': `exec node '${CLI}' "$@"` }), HOME: folderWith() };
  const output = execFileSync(
    requireProgram('nvim', 'Neovim 0.11 or later'),
    ['--clean', '-n', '--headless', '-l', resolve('test/neovim/drive.lua')],
    { cwd, env },
  );
  expect(JSON.parse(output)).toEqual({
    rule: 'suspicious-unit',
    hover: expect.stringContaining('0.512 bytes'),
    text: text.replace('512m', '512Mi'),
  });
});
