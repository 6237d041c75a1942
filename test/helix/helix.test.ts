import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { EXAMPLES } from '../support/docs';
import { blockPod } from '../support/manifests';
import { CLI, folderWith, pathWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

const [ROWS, COLUMNS] = [40, 160];
const ESCAPE = '\u001b';
// eslint-disable-next-line no-control-regex
const TOKEN = /\u001b\[([\d;]*)H|\u001b\[[^@-~]*(?:[@-~]|$)|\u001b\][^\u0007\u001b]*|\u001b.?|([^\p{Cc}])/gu;

/** Returns the text on a terminal after this output. Helix redraws only the cells that change, by moving the cursor to them. */
function drawScreen(output) {
  const cells = Array.from({ length: ROWS }, () => Array(COLUMNS).fill(' '));
  let [row, column] = [1, 1];
  for (const [, position, character] of output.matchAll(TOKEN)) {
    if (position !== undefined) [row, column] = (position || '1;1').split(';').map(Number);
    else if (character !== undefined) cells[row - 1][column++ - 1] = character;
  }
  return cells.map((line) => line.join('').trimEnd()).join('\n');
}

/** Starts Helix in a pseudo-terminal. Closing that terminal ends it. */
function startHelix(cwd, file, env) {
  const command = `stty rows ${ROWS} cols ${COLUMNS}; PATH='${env.PATH}' exec '${requireProgram('hx', 'Helix')}' ${file}`;
  const terminal = spawn(requireProgram('script', 'util-linux'), ['-qefc', command, '/dev/null'], {
    cwd,
    env: { ...env, PATH: process.env.PATH, SHELL: '/bin/sh', TERM: 'xterm-256color' },
  });
  const exited = once(terminal, 'exit');
  onTestFinished(async () => {
    terminal.kill();
    await exited;
  });
  let output = '';
  terminal.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
    // At its start Helix asks what kind of terminal this is, and waits for the answer.
    if (text.includes(`${ESCAPE}[c`)) terminal.stdin.write(`${ESCAPE}[?6c`);
  });
  return { exited, press: (keys) => terminal.stdin.write(keys), screen: () => drawScreen(output) };
}

test('Helix, set up as the manual says, shows a diagnostic and a hover and applies a fix', async () => {
  const text = blockPod('resources:', '  limits:', '    cpu: 1', '    memory: 512m');
  const cwd = folderWith({ '.git/HEAD': '', 'web.yaml': text });
  const { code } = EXAMPLES.find(({ page, heading }) => page === 'docs/reference/editors.md' && heading === 'Helix');
  const { exited, press, screen } = startHelix(cwd, 'web.yaml', {
    ...pathWith({ 'kube-headroom': `exec node '${CLI}' "$@"` }),
    HOME: folderWith({ '.config/helix/languages.toml': code }),
  });

  await expect.poll(screen).toMatch(/● +11 +memory: 512m/);
  press(']d');
  await expect.poll(screen).toContain('Did you mean 512Mi?');

  press(' k');
  await expect.poll(screen).toContain('OOMKilled');
  press(ESCAPE);
  await expect.poll(screen).not.toContain('OOMKilled');

  press(' a');
  await expect.poll(screen).toContain('Change to 512Mi');
  press('\r');
  await expect.poll(screen).toMatch(/^ +11 +memory: 512Mi/m);
  press(':wq\r');
  await exited;
  expect(readFileSync(`${cwd}/web.yaml`, 'utf8')).toBe(text.replace('512m', '512Mi'));
});
