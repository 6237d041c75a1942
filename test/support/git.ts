// Real git repositories, and what `diff` says of them.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { cli, folderWith, writeAll } from './on-disk';
import { requireProgram } from './programs.mjs';

/** The settings of whoever runs the tests could sign a commit, or send a request elsewhere. */
export const PLAIN_GIT = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const SETTINGS = ['user.name=test', 'user.email=test@example.invalid', 'protocol.file.allow=always'];

export function git(cwd, ...args) {
  const options = { cwd, encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...PLAIN_GIT } };
  return execFileSync(
    requireProgram('git', 'git'),
    [...SETTINGS.flatMap((one) => ['-c', one]), ...args],
    options,
  ).trim();
}

/** A file that is undefined is removed. */
export function edit(root, files) {
  const entries = Object.entries(files);
  for (const [name, text] of entries) if (text === undefined) rmSync(join(root, name), { recursive: true });
  return writeAll(root, Object.fromEntries(entries.filter(([, text]) => text !== undefined)));
}

export function commit(root, files = {}) {
  git(edit(root, files), 'add', '--all');
  git(root, 'commit', '--quiet', '--allow-empty', '--message', 'Change');
  return git(root, 'rev-parse', 'HEAD');
}

/** On the branch main, with one commit. */
export function repositoryWith(files, remote?) {
  const root = folderWith();
  git(root, 'init', '--quiet', '--initial-branch=main');
  if (remote) git(root, 'remote', 'add', 'origin', remote);
  commit(root, files);
  return root;
}

export function cloneOf(origin, ...flags) {
  const root = folderWith();
  git(root, 'clone', '--quiet', ...flags, `file://${origin}`, '.');
  return root;
}

/** The JSON of `diff`, with a line for each workload and finding. */
export function diffIn(cwd, args = [], { env = {} } = {}) {
  const { status, stdout, stderr } = cli(cwd, ['diff', ...args, '--format', 'json'], { env: { ...PLAIN_GIT, ...env } });
  if (stdout === '') throw new Error(stderr);
  const json = JSON.parse(stdout);
  const podsOf = (size) => (size ? size.replicas : '-');
  return {
    ...json,
    status,
    stderr,
    changes: json.workloads.map((one) => `${one.environment} ${one.name} ${podsOf(one.before)}>${podsOf(one.after)}`),
    findings: [...json.diagnostics, ...json.cured]
      .map((one) => `${one.status} ${one.severity} ${one.rule} ${one.file}`)
      .sort(),
    gaps: json.notCounted.map(({ name, side, cause }) => `${name} ${side} ${cause}`),
  };
}

export const NO_CHANGE = { status: 0, workloads: [], namespaces: [], diagnostics: [], cured: [], notCounted: [] };
