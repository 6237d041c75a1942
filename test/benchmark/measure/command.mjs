import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { options } from '../options.mjs';
import { emptyFolder, inScratch } from '../scratch.mjs';
import { NODE_FLAGS } from './node-flags.mjs';

const USAGE_FILE = inScratch('usage.json');

/** Runs Node once, with an empty cache unless `env` names one. `usage` has the elapsed time, the CPU time and the peak memory. */
function runNode(args, { cwd, env, exitCode = 0 } = {}) {
  const start = performance.now();
  const { status, signal, error, stdout, stderr } = spawnSync(process.execPath, [...NODE_FLAGS, ...args], {
    cwd,
    env: { ...process.env, USAGE_FILE, KUBE_HEADROOM_CACHE: emptyFolder('cache'), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: Infinity,
    timeout: options.timeoutSeconds * 1000,
    killSignal: 'SIGKILL',
  });
  const time = performance.now() - start;
  assert(error?.code !== 'ETIMEDOUT', `not done after ${options.timeoutSeconds} s`);
  if (error) throw error;
  assert(!stderr.includes('heap out of memory'), `out of memory after ${(time / 1000).toFixed(0)} s`);
  assert(status === exitCode, `exit ${status ?? signal}, not ${exitCode}\n${stderr}`.trim());
  return { usage: { time, ...JSON.parse(readFileSync(USAGE_FILE, 'utf8')) }, stdout };
}

/** The findings' paths are relative to `folder`. */
export function runCheck(folder, { flags = [], env, exitCode } = {}) {
  const args = [resolve('dist/cli.js'), 'check', '--format', 'json', ...flags];
  const { usage, stdout } = runNode(args, { cwd: folder, env, exitCode });
  return { usage, findings: JSON.parse(stdout).diagnostics };
}
