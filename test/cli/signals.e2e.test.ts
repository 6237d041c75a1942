import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { REPO, withSpec } from '../support/gitops';
import { documents, pod } from '../support/manifests';
import { CLI, folderWith, isAlive, pathWith } from '../support/on-disk';
import { afterEachCall, holdTimers } from '../support/preload';

/** Inline values are given to helm in a temporary folder. */
const STAGED_RELEASE = {
  'chart/Chart.yaml': 'name: slow',
  'app.yaml': withSpec('argoproj.io/v1alpha1', 'Application', 'slow', [
    `source: { repoURL: "${REPO}", path: chart, helm: { valuesObject: { replicas: 2 } } }`,
  ]),
};

/** After a second grace period of 150 ms, the command gives up on its worker and dies of the signal, with no exit code. */
const neverGiveUp = () => holdTimers(150, { skip: 1 }).nodeFlags;

function start(root, args, { env = {}, nodeFlags = [] } = {}) {
  const child = spawn(process.execPath, [...nodeFlags, CLI, ...args], { cwd: root, env: { ...process.env, ...env } });
  onTestFinished(() => child.kill('SIGKILL'));
  return { child, exited: once(child, 'exit') };
}

test.each([
  ['SIGTERM', 143],
  ['SIGINT', 130],
  ['SIGHUP', 129],
])('%s ends an endless computation, stops the child process and removes the temporary folder', async (signal, code) => {
  const [root, temporary, marks] = [folderWith(STAGED_RELEASE), folderWith(), folderWith()];
  const helm = `[ "$1" = version ] && exec echo v3.19.0\nsleep 600 &\necho $! > ${marks}/new && mv ${marks}/new ${marks}/pid\nwait`;
  const nodeFlags = afterEachCall(
    'child_process',
    'spawn',
    `if (args[1].join().includes('${temporary}')) setImmediate(() => { mark('${marks}/busy'); for (;;); })`,
  );
  const env = { ...pathWith({ helm }), TMPDIR: temporary };
  const { child, exited } = start(root, ['check'], { env, nodeFlags: [...nodeFlags, ...neverGiveUp()] });
  await expect.poll(() => readdirSync(marks).sort()).toEqual(['busy', 'pid']);
  expect(readdirSync(temporary)).not.toEqual([]);
  child.kill(signal);
  expect(await exited).toEqual([code, null]);
  expect(readdirSync(temporary)).toEqual([]);
  await expect.poll(() => isAlive(Number(readFileSync(join(marks, 'pid'), 'utf8')))).toBe(false);
});

test('a signal during a write leaves that file whole, and the other files as they were', async () => {
  const [bad, good] = ['1GiB', '1Gi'].map((memory) => pod(`limits: { memory: ${memory} }`));
  const [root, marks] = [folderWith({ 'a.yaml': bad, 'b.yaml': bad }), folderWith()];
  // The write lasts until the main thread, which sleeps 1 ms between its attempts to end the worker, has made three.
  const stall = `mark('${marks}/writing'); while (!(fs.statSync('${marks}/attempts', { throwIfNoEntry: false })?.size >= 3));`;
  const nodeFlags = [
    ...neverGiveUp(),
    ...afterEachCall('timers/promises', 'setTimeout', `if (args[0] === 1) mark('${marks}/attempts')`),
    ...afterEachCall('fs', 'fsyncSync', stall),
    ...afterEachCall('fs', 'accessSync', `if (args[0].endsWith('b.yaml')) for (;;);`),
  ];
  const { child, exited } = start(root, ['check', '--fix'], { nodeFlags });
  await expect.poll(() => existsSync(join(marks, 'writing'))).toBe(true);
  child.kill('SIGTERM');
  expect(await exited).toEqual([143, null]);
  expect(readdirSync(root).map((name) => readFileSync(join(root, name), 'utf8'))).toEqual([good, bad]);
});

test('a signal ends a command whose output nobody reads', async () => {
  const root = folderWith({ 'many.yaml': documents(...Array(2000).fill(pod('limits: { memory: 1GB }'))) });
  const { child, exited } = start(root, ['check']);
  await once(child.stdout, 'readable');
  child.kill('SIGTERM');
  const [code, signal] = await exited;
  expect([143, 'SIGTERM']).toContain(code ?? signal);
});
