// Node handles a signal only between two turns of its event loop, and an analysis may compute for many seconds.
// So a command runs in a worker thread, and the main thread stays free to end it.
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, SHARE_ENV, Worker } from 'node:worker_threads';
import { redact } from '../base/redact';
import { recordLeftover, removeAllLeftovers, tryToLockOut } from '../host/programs/cleanup';
import { connectStandardStreams } from './worker-streams';

export const EXIT_CODE_BY_SIGNAL = new Map<NodeJS.Signals, number>([
  ['SIGHUP', 129],
  ['SIGINT', 130],
  ['SIGTERM', 143],
]);

/** How long a worker has to exit by itself, and then to be terminated. */
const PATIENCE_MS = 150;

/** Starts `file`, which is the running script, again in a worker thread. There, the same call runs `main`. */
export function runInterruptibly(file: string, main: () => void): void {
  if (isMainThread) supervise(file);
  else {
    connectStandardStreams();
    parentPort?.on('message', (signal: NodeJS.Signals) => process.emit(signal, signal)).unref();
    main();
  }
}

function supervise(file: string): void {
  const interruptLock = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker = new Worker(file, {
    argv: process.argv.slice(2),
    env: SHARE_ENV,
    workerData: { interruptLock },
    // The worker opens its own streams, so Node must not ask it for output to relay.
    stdout: true,
    stderr: true,
  });
  let exitCode: number | undefined;
  worker.on('message', recordLeftover);
  worker.on('error', (error: Error) => {
    // The command reports its own errors, so this is one that it could not catch, such as a full heap.
    process.stderr.write(`kube-headroom: internal error: ${redact(error.message)}\n`);
    exitCode ??= 2;
  });
  worker.on('exit', (code) => {
    process.exitCode = exitCode ?? code;
  });
  let isStopping = false;
  for (const [signal, code] of EXIT_CODE_BY_SIGNAL) {
    process.on(signal, () => {
      exitCode = code;
      if (!isStopping) void stop(worker, interruptLock, signal);
      isStopping = true;
    });
  }
}

/** The timers do not keep the process alive, so it exits as soon as the worker has. */
async function stop(worker: Worker, interruptLock: Int32Array, signal: NodeJS.Signals): Promise<void> {
  const wait = (milliseconds: number): Promise<void> => sleep(milliseconds, undefined, { ref: false });
  worker.postMessage(signal);
  await wait(PATIENCE_MS);
  while (!tryToLockOut(interruptLock)) await wait(1);
  void worker.terminate();
  await wait(PATIENCE_MS);
  // The worker is in a system call, such as a write to a full pipe, and process.exit would wait for that call.
  removeAllLeftovers();
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}
