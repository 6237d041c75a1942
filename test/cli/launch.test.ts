import { spawnSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pod } from '../support/manifests';
import { CLI, folderWith, serverIn } from '../support/on-disk';

test('only the server writes a code cache, and a damaged one is passed over and replaced', async () => {
  const [installed, root] = [folderWith(), folderWith({ 'web.yaml': pod('limits: { cpu: 1x }') })];
  const command = join(installed, 'cli.js');
  copyFileSync(CLI, command);
  const check = () => spawnSync(process.execPath, [command, 'check'], { cwd: root }).status;
  const serve = async () => (await serverIn(root, { command: [command, 'lsp', '--stdio'] })).stop();
  const caches = () => readdirSync(installed).filter((name) => name !== 'cli.js');
  expect([check(), caches()]).toEqual([1, []]);

  await serve();
  const cache = join(installed, caches()[0]);
  const whole = readFileSync(cache);
  await serve();
  expect(readFileSync(cache).equals(whole)).toBe(true);

  const damaged = Buffer.from(whole).fill(0, 4096, 65_536);
  writeFileSync(cache, damaged);
  expect(check()).toBe(1);
  await serve();
  expect(readFileSync(cache).equals(damaged)).toBe(false);
});
