import assert from 'node:assert/strict';
import { once } from 'node:events';
import { delimiter, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LspClient, OUR_SERVER, uriOf } from '../../support/lsp-client.mjs';
import { options } from '../options.mjs';
import { emptyFolder, write } from '../scratch.mjs';
import { NODE_FLAGS } from './node-flags.mjs';

const POLL_MS = 10;
/** Longer than any pause that the server makes before it goes on working. */
const QUIET_MS = 500;
/** Answering the probe costs a little, and the profiler samples an idle process too. */
const QUIET_CPU_MS = options.profiles ? 100 : 5;
const FILE_CHANGED = 2;

export const OURS = { command: [...NODE_FLAGS, ...OUR_SERVER], keepsHistory: false };
export const PEER = {
  command: [...NODE_FLAGS, resolve('node_modules/yaml-language-server/bin/yaml-language-server'), '--stdio'],
  settings: {
    yaml: { validate: true, hover: true, schemaStore: { enable: false }, kubernetesCRDStore: { enable: false } },
  },
  keepsHistory: false,
};

/** A stand-in takes the place of kustomize, since what is measured is the server's share. */
export const WITH_STAND_INS = { PATH: resolve('test/benchmark/stand-ins') + delimiter + process.env.PATH };

const isRunning = ({ child }) => child.exitCode === null && child.signalCode === null;

/** With an empty cache, so that no run gains from an earlier one, or touches the user's. */
export const startServer = ({ env, ...startOptions }) =>
  LspClient.start({ ...startOptions, env: { KUBE_HEADROOM_CACHE: emptyFolder('cache'), ...env } });

/** Fails if the server dies, and never leaves it running. */
export async function withServer(startOptions, work) {
  const client = await startServer({ ...OURS, ...startOptions });
  const death = client.exited.then(([code, signal]) => assert.fail(`the server exited with ${code ?? signal}`));
  try {
    const result = await Promise.race([work(client), death]);
    await client.stop();
    return result;
  } finally {
    if (isRunning(client)) client.child.kill('SIGKILL');
  }
}

export async function usageOf({ child }) {
  const answer = once(child, 'message', { signal: globalThis.AbortSignal.timeout(options.timeoutSeconds * 1000) });
  child.send('usage');
  return (await answer.catch(() => assert.fail(`the server was blocked for ${options.timeoutSeconds} s`)))[0];
}

export async function until(client, awaited, holds) {
  const deadline = performance.now() + options.timeoutSeconds * 1000;
  while (!(await holds())) {
    assert(isRunning(client) && performance.now() < deadline, `no ${awaited} after ${options.timeoutSeconds} s`);
    await setTimeout(POLL_MS);
  }
}

/** Waits for the expected diagnostics and then for the server to fall idle. Gives its CPU time so far. */
export async function settle(client, hasExpectedDiagnostics) {
  await until(client, 'expected diagnostics', hasExpectedDiagnostics);
  let cpuAtRest;
  await until(client, 'rest with the expected diagnostics', async () => {
    cpuAtRest = (await usageOf(client)).cpu;
    await setTimeout(QUIET_MS);
    return (await usageOf(client)).cpu - cpuAtRest < QUIET_CPU_MS && hasExpectedDiagnostics();
  });
  return cpuAtRest;
}

export const diagnosticsOf = (client, path) => client.diagnostics.get(uriOf(path)) ?? [];

export function reportChanged(client, paths) {
  const changes = paths.map((path) => ({ uri: uriOf(path), type: FILE_CHANGED }));
  return client.notify('workspace/didChangeWatchedFiles', { changes });
}

/** All that an editor does when an open file is changed and saved. */
export async function save(client, path, text) {
  await client.change(uriOf(path), text);
  write(path, text);
  await client.notify('textDocument/didSave', { textDocument: { uri: uriOf(path) } });
  await reportChanged(client, [path]);
}
