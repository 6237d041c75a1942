// Node handles a signal only between two turns of its event loop, and an analysis may compute for many seconds. A
// command therefore runs in a worker thread, and the main thread stays free to end it.
import { createReadStream, fstatSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { Writable, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty, ReadStream, WriteStream } from 'node:tty';
import { isMainThread, parentPort, SHARE_ENV, Worker } from 'node:worker_threads';
import { redact } from '../base/redact';
import { cleanUpAll, tryToLockOut, updateCleanupList } from '../host/programs/cleanup';
import { IS_WINDOWS } from '../host/programs/find-program';

export const EXIT_CODE_BY_SIGNAL = new Map<NodeJS.Signals, number>([
  ['SIGHUP', 129],
  ['SIGINT', 130],
  ['SIGTERM', 143],
]);

/** How long a worker has to exit by itself, and then to be terminated. */
const GRACE_PERIOD_MS = 150;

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
  worker.on('message', updateCleanupList);
  worker.on('error', (error: Error) => {
    // The command reports its own errors, so this error is one that it could not catch, such as a full heap.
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

/**
 * Asks the worker to exit, then terminates it, and finally kills the process. The timers do not keep the process alive,
 * so it exits as soon as the worker has.
 */
async function stop(worker: Worker, interruptLock: Int32Array, signal: NodeJS.Signals): Promise<void> {
  const wait = (milliseconds: number): Promise<void> => sleep(milliseconds, undefined, { ref: false });
  worker.postMessage(signal);
  await wait(GRACE_PERIOD_MS);
  while (!tryToLockOut(interruptLock)) await wait(1);
  void worker.terminate();
  await wait(GRACE_PERIOD_MS);
  // The worker is in a system call, such as a write to a full pipe, and process.exit would wait for that call.
  cleanUpAll();
  process.removeAllListeners(signal);
  // Windows would turn this into exit code 1, which means findings. There a second Ctrl+C ends a process that is stuck.
  if (!IS_WINDOWS) process.kill(process.pid, signal);
}

const RETRY_MS = 2;

/**
 * Gives a worker thread its own streams on the process's file descriptors, each opened at its first use. Node would
 * relay them through the main thread, which loses the terminal and the order of writes.
 */
function connectStandardStreams(): void {
  const openers = { stdin: openInput, stdout: () => openOutput(1), stderr: () => openOutput(2) };
  for (const [name, open] of Object.entries(openers)) {
    let stream: Readable | Writable | undefined;
    Object.defineProperty(process, name, { configurable: true, get: () => (stream ??= open()) });
  }
}

function openInput(): Readable {
  if (isatty(0)) {
    // A prompt pauses the terminal when it closes, and the process must then be free to exit.
    const terminal = new ReadStream(0);
    return terminal.on('pause', () => terminal.unref()).on('resume', () => terminal.ref());
  }
  const stats = fstatSync(0);
  // Like Node's own standard input, the socket reads only on demand. An open pipe must not keep the process alive.
  const options = { fd: 0, readable: true, writable: false, manualStart: true };
  return stats.isFIFO() || stats.isSocket() ? new Socket(options) : createReadStream('', { fd: 0, autoClose: false });
}

function openOutput(fd: number): Writable {
  const write = (chunk: Buffer, _encoding: string, done: (error?: Error) => void): void => {
    try {
      writeAll(fd, chunk);
      done();
    } catch (error) {
      done(error as Error);
    }
  };
  return Object.assign(isatty(fd) ? new WriteStream(fd) : new Writable({ write }), { fd });
}

/** A pipe may be in non-blocking mode, and then takes only what it has room for. */
function writeAll(fd: number, chunk: Buffer): void {
  for (let written = 0; written < chunk.length;) {
    try {
      written += writeSync(fd, chunk, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)), 0, 0, RETRY_MS);
    }
  }
}
