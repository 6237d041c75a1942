// The running programs of one control plane, and the temporary folder that holds their state.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const TIMEOUT_MS = 100_000;
const LONGEST_PAUSE_MS = 500;

const flags = (options) => Object.entries(options).map(([name, value]) => `--${name}=${value}`);
const isRunning = ({ child }) => child.exitCode === null && child.signalCode === null;

export function createProgramGroup() {
  const folder = mkdtempSync(join(tmpdir(), 'kh-cluster-'));
  const members = [];

  function launch(program, options) {
    const child = spawn(program, flags(options), { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
    const member = { name: basename(program), child, log: '' };
    child.stderr.on('data', (chunk) => (member.log = (member.log + chunk).slice(-2000)));
    child.on('error', ({ message }) => (member.log += message));
    members.push(member);
  }

  /** Calls `ask` until its result is truthy, and returns the result. Fails at once if a program has ended. */
  async function waitFor(condition, ask) {
    const deadline = Date.now() + TIMEOUT_MS;
    for (let pause = 25; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const ended = members.find((member) => !isRunning(member));
      if (ended) throw new Error(`${ended.name} ended while waiting for ${condition}:\n${ended.log}`);
      const answer = await ask();
      if (answer) return answer;
      if (Date.now() > deadline) {
        const logs = members.map(({ name, log }) => `${name}:\n${log}`);
        throw new Error([`Gave up waiting for ${condition}.`, ...logs].join('\n\n'));
      }
      await setTimeout(pause);
    }
  }

  const killAll = () => members.filter(isRunning).map(({ child }) => (child.kill('SIGKILL'), child));
  const removeFolder = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  const abandon = () => (killAll(), removeFolder());
  process.once('exit', abandon);

  async function stop() {
    process.off('exit', abandon);
    await Promise.all(killAll().map((child) => once(child, 'exit')));
    removeFolder();
  }

  return { folder, launch, waitFor, stop };
}
