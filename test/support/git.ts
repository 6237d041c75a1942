// Creates real git repositories, and runs `diff` in them.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { cli, folderWith, writeFiles } from './on-disk';
import { requireProgram } from './programs.mjs';

/** Ignores the developer's git settings, which could sign a commit or redirect a request. */
export const PLAIN_GIT = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const SETTINGS = [
  'user.name=test',
  'user.email=test@example.invalid',
  'protocol.file.allow=always',
  'maintenance.auto=false',
];

export function git(cwd, ...args) {
  const options = { cwd, encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...PLAIN_GIT } };
  return execFileSync(
    requireProgram('git', 'git'),
    [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
    options,
  ).trim();
}

/** Writes files, and deletes those whose text is undefined. */
export function edit(root, files) {
  const entries = Object.entries(files);
  for (const [name, text] of entries) if (text === undefined) rmSync(join(root, name), { recursive: true });
  return writeFiles(root, Object.fromEntries(entries.filter(([, text]) => text !== undefined)));
}

function commitAll(root, files) {
  git(edit(root, files), 'add', '--all');
  git(root, 'commit', '--quiet', '--allow-empty', '--message', 'Change');
}

/** Commits these changes and all others in the work tree, and returns the commit's id. */
export function commit(root, files = {}) {
  commitAll(root, files);
  return git(root, 'rev-parse', 'HEAD');
}

/** Creates a repository with one commit on the branch main. */
export function repositoryWith(files, remote?) {
  const root = folderWith();
  git(root, 'init', '--quiet', '--initial-branch=main', '--template=');
  if (remote) git(root, 'remote', 'add', 'origin', remote);
  commitAll(root, files);
  return root;
}

export function cloneRepository(origin, ...flags) {
  const root = folderWith();
  git(root, 'clone', '--quiet', ...flags, `file://${origin}`, '.');
  return root;
}

/** Runs `diff` and returns its JSON, with a summary line for each workload, finding and gap. */
export function runDiff(cwd, args = [], { env = {} } = {}) {
  const { status, stdout, stderr } = cli(cwd, ['diff', ...args, '--format', 'json'], { env: { ...PLAIN_GIT, ...env } });
  if (stdout === '') throw new Error(stderr);
  const json = JSON.parse(stdout);
  const countPods = (size) => (size ? size.replicas : '-');
  return {
    ...json,
    status,
    stderr,
    changes: json.workloads.map(
      (workload) =>
        `${workload.environment} ${workload.name} ${countPods(workload.before)}>${countPods(workload.after)}`,
    ),
    findings: [...json.diagnostics, ...json.cured]
      .map((finding) => `${finding.status} ${finding.severity} ${finding.rule} ${finding.file}`)
      .sort(),
    gaps: json.notCounted.map(({ name, side, cause }) => `${name} ${side} ${cause}`),
  };
}

export const NO_CHANGE = { status: 0, workloads: [], namespaces: [], diagnostics: [], cured: [], notCounted: [] };
