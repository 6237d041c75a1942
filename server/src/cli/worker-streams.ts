// Node relays a worker's standard streams through the main thread, which loses the terminal and the order of writes.
import { createReadStream, fstatSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { Writable, type Readable } from 'node:stream';
import { isatty, ReadStream, WriteStream } from 'node:tty';

const RETRY_MS = 2;

/** Gives a worker thread streams of its own on the process's file descriptors. Each is opened at its first use. */
export function connectStandardStreams(): void {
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
