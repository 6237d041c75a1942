// What a new user has: a version of npm, an empty global folder, a repository of manifests, and this project's git URL.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { EXAMPLES } from '../support/docs';
import { pod } from '../support/manifests';
import { folderWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

export const NPM_VERSIONS = [10, 11, 12];
export const BAD = pod('limits: { cpu: 1, memory: 1GB }');
export const FINDING = {
  status: 1,
  stdout: expect.stringMatching(/web\.yaml:4:\d+: error: memory: 1GB .*\[invalid-quantity\]/),
};

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** The block in docs/reference/cli.md that starts with this text. */
export function recipe(start) {
  return EXAMPLES.find(({ page, code }) => page === 'docs/reference/cli.md' && code.startsWith(start)).code;
}

/** A copy, so that uncommitted work is what is tested. */
export function projectCopy() {
  const folder = folderWith();
  const files = run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(name))) cpSync(file, join(folder, file));
  return { folder, url: pathToFileURL(folder).href, commit: commitAll(folder) };
}

export function userWith(npmVersion, files = {}) {
  const [tools, prefix] = [folderWith(), folderWith()];
  const bin = join(tools, 'node_modules/.bin');
  run(tools, 'npm', 'install', '--prefix', tools, `npm@${npmVersion}`);
  // npm 12 does not support Node 20.
  const node = npmVersion >= 12 ? requireProgram('node-24', 'Node 24 under that name') : process.execPath;
  // pre-commit looks for nodejs before node.
  for (const name of ['node', 'nodejs']) symlinkSync(node, join(bin, name));
  mkdirSync(join(prefix, 'lib'));
  const env = {
    ...process.env,
    PATH: [join(prefix, 'bin'), bin, process.env.PATH].join(delimiter),
    PRE_COMMIT_HOME: folderWith(),
    npm_config_prefix: prefix,
    npm_config_prefer_offline: 'true',
  };
  const repository = folderWith({ 'web.yaml': BAD, ...files });
  commitAll(repository);

  const tryTo = (script, cwd = repository) => spawnSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8' });
  const succeed = (script, cwd = repository) => {
    const { status, stdout, stderr } = tryTo(script, cwd);
    expect(status, `${script}\n${stdout}${stderr}`).toBe(0);
    return stdout.trim();
  };
  expect(succeed('npm --version')).toMatch(new RegExp(`^${npmVersion}\\.`));
  return { repository, command: join(prefix, 'bin/kube-headroom'), tryTo, succeed };
}

function commitAll(folder) {
  run(folder, 'git', 'init');
  run(folder, 'git', 'add', '.');
  run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Copy');
  return run(folder, 'git', 'rev-parse', 'HEAD').trim();
}
