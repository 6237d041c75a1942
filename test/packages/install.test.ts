import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { pod } from '../support/manifests';
import { folderWith, serverIn } from '../support/on-disk';

const BAD = pod('limits: { cpu: 1, memory: 1GB }');
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

async function expectInstalls(source) {
  const root = folderWith({ 'package.json': '{}', 'web.yaml': BAD });
  run(root, 'npm', 'install', '--no-audit', '--no-fund', source);
  const command = join(root, 'node_modules/.bin/kube-headroom');
  expect(spawnSync(command, ['check'], { cwd: root, encoding: 'utf8' })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('invalid-quantity'),
  });
  const server = await serverIn(root, { command: [command, 'lsp', '--stdio'] });
  await server.open(server.uri('web.yaml'), BAD);
  await expect.poll(() => server.rules('web.yaml')).toEqual(['invalid-quantity']);
}

test('the .vsix holds only what runs, and is under 1 MB', () => {
  expect(statSync('kube-headroom.vsix').size).toBeLessThan(1_000_000);
  const files = run('.', 'npx', 'vsce', 'ls', '--no-dependencies').trim().split('\n');
  const { main, icon, contributes } = JSON.parse(readFileSync('package.json', 'utf8'));
  const declared = [main, icon, contributes.grammars[0].path, contributes.yamlValidation[0].url.slice(2)];
  const bundled = ['cli.js', 'report.js', 'report.css', 'third-party-notices.txt'].map((name) => `dist/${name}`);
  expect(files.sort()).toEqual(['package.json', 'README.md', 'LICENSE', ...declared, ...bundled].sort());
});

test("npm pack's tarball installs and runs", async () => {
  const folder = folderWith();
  const [{ filename }] = JSON.parse(run('.', 'npm', 'pack', '--json', '--pack-destination', folder));
  await expectInstalls(join(folder, filename));
});

test('a git URL installs and runs', async () => {
  // A copy, so that uncommitted work is what is tested.
  const repository = folderWith();
  const files = run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(name))) cpSync(file, join(repository, file));
  run(repository, 'git', 'init');
  run(repository, 'git', 'add', '.');
  run(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Copy');
  await expectInstalls(`git+${pathToFileURL(repository).href}`);
});
