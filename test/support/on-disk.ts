import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { LspClient, uriOf } from './lsp-client.mjs';

export const CLI = resolve('dist/cli.js');

export function writeAll(root, files, mode?) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode });
  }
  return root;
}

/** A folder that lasts as long as the test. */
export function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'kh-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return writeAll(root, files);
}

/** An environment whose PATH holds these shell scripts and no other program. */
export function pathWith(scripts = {}) {
  const texts = Object.entries(scripts).map(([name, body]) => [
    name,
    `#!/bin/sh\nPATH='${process.env.PATH}'\n${body}\n`,
  ]);
  return { PATH: writeAll(folderWith(), Object.fromEntries(texts), 0o755) };
}

export function cli(cwd, args, { env = {}, input = '', nodeFlags = [], timeout = 100_000 } = {}) {
  const options = { cwd, input, timeout, env: { ...process.env, ...env }, encoding: 'utf8', maxBuffer: 2 ** 28 };
  return spawnSync(process.execPath, [...nodeFlags, CLI, ...args], options);
}

/** For a test whose own process must answer the command meanwhile. */
export function cliBeside(cwd, args, env = {}) {
  return new Promise((settle) => {
    execFile(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      settle({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** "file:line severity rule" for each finding but the advice on missing values. */
export function checked(cwd, args = [], options = {}) {
  const result = cli(cwd, ['check', ...args, '--format', 'json'], options);
  const { diagnostics } = JSON.parse(result.stdout || '{"diagnostics":[]}');
  const findings = diagnostics
    .filter(({ rule }) => !rule.startsWith('missing-'))
    .map(({ file, line, severity, rule }) => `${file}:${line} ${severity} ${rule}`);
  return { ...result, diagnostics, findings };
}

export async function serverIn(root, options = {}) {
  const client = await LspClient.start({ root, ...options });
  onTestFinished(() => client.stop());
  const uri = (name) => uriOf(join(root, name));
  return Object.assign(client, {
    uri,
    rules: (name) =>
      client.diagnostics
        .get(uri(name))
        ?.map(({ code }) => code)
        .filter((code) => !code.startsWith('missing-')),
    changedOnDisk: (type, ...names) =>
      client.notify('workspace/didChangeWatchedFiles', { changes: names.map((name) => ({ uri: uri(name), type })) }),
  });
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may collect a dead orphan.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
