// The yardstick for rendering: the commands that were really run, repeated with nothing around them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { findProgram } from '../../support/programs.mjs';
import { options } from '../options.mjs';
import { emptyFolder } from '../scratch.mjs';

function realHelm() {
  const path = findProgram('helm');
  assert(path, 'helm was not found on PATH, and this measure needs the real one');
  return path;
}

/** A process with this `env` has its helm commands noted. That takes time, so it is for runs that are not timed. */
export function helmRecorder() {
  const HELM_RECORDS = emptyFolder('helm-records');
  const PATH = resolve('test/benchmark/recorder') + delimiter + process.env.PATH;
  const argumentsIn = (record) =>
    readFileSync(join(HELM_RECORDS, record, 'arguments'), 'utf8')
      .trimEnd()
      .split('\n');
  return {
    env: { PATH, HELM_RECORDS, REAL_HELM: realHelm(), TMPDIR: emptyFolder('temporary') },
    commands: () => readdirSync(HELM_RECORDS).sort().map(argumentsIn),
  };
}

export const rendersAmong = (commands) => commands.filter(([verb]) => verb === 'template');

export const runHelm = (commands) => runCommands(realHelm(), commands);

/** Runs the commands two at a time, and returns the elapsed time. xargs starts a program at less cost than Node, which would flatter the comparison. */
export function runCommands(program, commands) {
  const input = commands.map((args) => `${args.map((one) => one.replace(/[\s'"\\]/g, '\\$&')).join(' ')}\n`).join('');
  const start = performance.now();
  const { status, error, stderr } = spawnSync('xargs', ['-L', '1', '-P', '2', program], {
    input,
    stdio: ['pipe', 'ignore', 'pipe'],
    timeout: options.timeoutSeconds * 1000,
  });
  const time = performance.now() - start;
  assert(error?.code !== 'ETIMEDOUT', `${program} alone is not done after ${options.timeoutSeconds} s`);
  if (error) throw error;
  assert(status === 0, `${program} alone failed: ${stderr}`);
  return time;
}
