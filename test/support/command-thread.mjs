// Runs the command in a worker thread that the tests share, so that Node starts and compiles the command only once.
// Each run evaluates the modules anew, and has its own environment and standard streams. This file is also the worker.
import { EventEmitter, once } from 'node:events';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import process from 'node:process';
import { Readable, Writable } from 'node:stream';
import { compileFunction } from 'node:vm';
import { isMainThread, MessageChannel, parentPort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { buildSync } from 'esbuild';

const TIMEOUT_MS = 40_000;
let worker;

/** A thread has no working directory of its own, so the caller's is changed until the run has ended. */
function startRun(cwd, { args, env, input }) {
  if (!worker) (worker = new Worker(resolve('test/support/command-thread.mjs'), { argv: [process.cwd()] })).unref();
  const [previousCwd, { port1, port2 }] = [process.cwd(), new MessageChannel()];
  const ended = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  process.chdir(cwd);
  worker.postMessage({ args, env: { ...process.env, ...env }, input, ended, port: port2 }, [port2]);
  const finish = (result) => {
    process.chdir(previousCwd);
    port1.close();
    if (result) return result;
    void worker.terminate();
    worker = undefined;
    throw new Error(`kube-headroom ${args.join(' ')} did not end.`);
  };
  return { ended, port: port1, finish };
}

export function runInThreadSync(cwd, command) {
  const { ended, port, finish } = startRun(cwd, command);
  Atomics.wait(ended, 0, 0, TIMEOUT_MS);
  return finish(receiveMessageOnPort(port)?.message);
}

/** Lets the test serve requests meanwhile. Only one run may be under way at a time. */
export async function runInThread(cwd, command) {
  const { port, finish } = startRun(cwd, command);
  const [result] = await once(port, 'message', { signal: globalThis.AbortSignal.timeout(TIMEOUT_MS) }).catch(() => []);
  return finish(result);
}

/** Returns a function that evaluates the bundled command and starts it. */
function compileCommand(root) {
  const contents = `import { runCommandLine } from './command-line';
import { runAsProcess } from './process';
process.running = runAsProcess(() => runCommandLine(process.args));`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: resolve(root, 'server/src/cli') },
    alias: { yaml: resolve(root, 'node_modules/yaml/browser/index.js') },
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    write: false,
  });
  const evaluate = compileFunction(outputFiles[0].text, ['require', '__filename']);
  return () => evaluate(createRequire(import.meta.url), resolve(root, 'dist/cli.js'));
}

async function runCommand(startCommand, { args, env, input }) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
  const output = { stdout: '', stderr: '' };
  const collect = (name) => new Writable({ write: (chunk, _, done) => ((output[name] += chunk), done()) });
  const events = new EventEmitter();
  const overrides = {
    args,
    stdin: Readable.from([Buffer.from(input)]),
    stdout: collect('stdout'),
    stderr: collect('stderr'),
    exitCode: undefined,
    on: events.on.bind(events),
  };
  // The command and its libraries find this as the global `process`.
  const ownProcess = Object.create(process, Object.getOwnPropertyDescriptors(overrides));
  globalThis.process = ownProcess;
  startCommand();
  await ownProcess.running;
  events.emit('exit');
  return { status: ownProcess.exitCode, ...output };
}

if (!isMainThread) {
  const startCommand = compileCommand(process.argv[2]);
  parentPort.on('message', async ({ ended, port, ...command }) => {
    port.postMessage(await runCommand(startCommand, command));
    Atomics.store(ended, 0, 1);
    Atomics.notify(ended, 0);
  });
}
