import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { pod } from '../support/manifests';
import { CLI, cli, folderWith, pathWith } from '../support/on-disk';
import { withClockStep } from '../support/preload';
import { requireProgram } from '../support/programs.mjs';

// `script` gives the command a terminal. Its arguments differ between util-linux and BSD.
function throughScript(words, nodeFlags = []) {
  const command = `'${[process.execPath, ...nodeFlags, CLI].join("' '")}' ${words}`;
  const args = process.platform === 'linux' ? ['-qc', command, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', command];
  return [requireProgram('script', 'util-linux'), args];
}

function inTerminal(root, env, nodeFlags?) {
  return spawnSync(...throughScript('check', nodeFlags), {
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
  const shown = inTerminal(folderWith({ 'Chart.yaml': 'name: slow' }), pathWith({ helm: '' }), withClockStep(1000));
  expect(shown).toMatch(/\r(Reading|Rendering|Checking) 1 of 1/);
});

test.each([
  ['y', ['Bearer open-sesame']],
  ['', []],
  ['\u0003', []],
  ['\u0004', []],
])("the config's Prometheus is asked about first, and the answer %j decides", async (answer, expected) => {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(401).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const child = spawn(...throughScript('measure --context prod'), {
    cwd: folderWith({ '.kube-headroom.yaml': `prometheus: [{ url: "${url}" }]` }),
    env: { PATH: folderWith(), KUBE_HEADROOM_PROMETHEUS_TOKEN: 'open-sesame' },
  });
  let shown = '';
  child.stdout.on('data', (chunk) => (shown += chunk));
  await expect
    .poll(() => shown)
    .toContain(`specifies the Prometheus server ${url}. Connect to it and send it your token? [y/N]`);
  child.stdin.write(`${answer}\n`);
  await once(child, 'close');
  expect(seen).toEqual(expected);
  expect(shown).not.toContain('internal error');
});

test.each([
  ['writes what the user chose', ['web.yaml', 'apps', '2', 'prod', ''], 'environment: prod'],
  ['writes nothing after Ctrl+D', ['2', '2', '\u0004'], undefined],
])('init %s', async (_, answers, expected) => {
  const root = folderWith({ 'apps/web.yaml': pod('limits: { memory: 1Gi }') });
  const child = spawn(...throughScript('init'), { cwd: root });
  const closed = once(child, 'close');
  let shown = '';
  child.stdout.on('data', (chunk) => (shown += chunk));
  for (const answer of answers) {
    await expect.poll(() => shown).toMatch(/(?:\[1\]|deployed to): /);
    shown = '';
    child.stdin.write(`${answer}\n`);
  }
  expect((await closed)[0]).toBe(0);
  const config = `${root}/.kube-headroom.yaml`;
  expect(existsSync(config) ? /environment: \w+/.exec(readFileSync(config, 'utf8'))[0] : undefined).toBe(expected);
});
