import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runInThread, runInThreadSync } from './command-thread.mjs';
import { LspClient, OUR_SERVER, uriOf } from './lsp-client.mjs';

export const CLI = resolve('dist/cli.js');

export function writeFiles(root, files, mode?) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode });
  }
  return root;
}

/** Creates a temporary folder with these files, which is deleted when the test ends. */
export function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'kh-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return writeFiles(root, files);
}

/** Returns an environment whose PATH holds these shell scripts and no other program. */
export function pathWith(scripts = {}) {
  const texts = Object.entries(scripts).map(([name, body]) => [
    name,
    `#!/bin/sh\nPATH='${process.env.PATH}'\n${body}\n`,
  ]);
  return { PATH: writeFiles(folderWith(), Object.fromEntries(texts), 0o755) };
}

/** The core suite sets this, because starting Node costs several times as much as a small run of the command. */
const usesThread = () => process.env.COMMAND_IN_THREAD === '1';

/** Makes the current test start a process for each run of the command. */
export function useRealProcesses() {
  vi.stubEnv('COMMAND_IN_THREAD', '0');
}

/** Runs the command to its end, and returns its `status`, `stdout` and `stderr`. */
export function cli(cwd, args, { env = {}, input = '', nodeFlags = [] } = {}) {
  if (usesThread() && nodeFlags.length === 0) return runInThreadSync(cwd, { args, env, input });
  // Vitest cannot interrupt a synchronous call, so a command that hangs needs a limit of its own.
  const limits = { timeout: process.env.COMMAND_IN_THREAD ? 40_000 : 500_000, maxBuffer: 2 ** 28 };
  const options = { cwd, input, env: { ...process.env, ...env }, encoding: 'utf8', ...limits };
  return spawnSync(process.execPath, [...nodeFlags, CLI, ...args], options);
}

/** Runs the command asynchronously, for a test that must answer the command's requests meanwhile. */
export function cliAsync(cwd, args, env = {}) {
  if (usesThread()) return runInThread(cwd, { args, env, input: '' });
  return new Promise((settle) => {
    execFile(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      settle({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** Runs `check`. `findings` has "file:line severity rule" for each diagnostic except those about missing values. */
export function runCheck(cwd, args = [], options = {}) {
  const result = cli(cwd, ['check', ...args, '--format', 'json'], options);
  const { diagnostics } = JSON.parse(result.stdout || '{"diagnostics":[]}');
  const findings = diagnostics
    .filter(({ rule }) => !rule.startsWith('missing-'))
    .map(({ file, line, severity, rule }) => `${file}:${line} ${severity} ${rule}`);
  return { ...result, diagnostics, findings };
}

/** Starts the language server on a folder, and stops it when the test ends. */
export async function startLanguageServer(root, { nodeFlags = [], ...options } = {}) {
  const client = await LspClient.start({ root, command: [...nodeFlags, ...OUR_SERVER], ...options });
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
    // In a container, a dead orphan may stay a zombie forever.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
