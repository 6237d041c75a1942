import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { toSystemPath } from '../../base/paths';
import { HAS_PROCESS_GROUPS, recordLeftover, removeLeftover, runUninterrupted } from './cleanup';
import { findProgram, safeSearchVariables } from './find-program';

export interface RunOptions {
  /** The working directory, from which a version manager's shim looks upward for the pinned version. */
  readonly folder: string;
  readonly timeoutSeconds: number;
  readonly maxMegabytes: number;
  readonly signal?: AbortSignal | undefined;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | undefined;
  /** Is given what the program has newly written to standard error, if it does not end soon after. */
  readonly onWaiting?: (errorText: string) => void;
}

export interface RunFailure {
  readonly cause: 'missing' | 'failed' | 'timeout' | 'flood' | 'cancelled';
  readonly message: string;
  /** The end of its standard error. */
  readonly errorText?: string;
}

export type RunResult = { readonly output: string } | RunFailure;

const KEPT_ERROR_TEXT = 32_000;
/** A program that still runs this long after it spoke is taken to wait for the user. */
const WAITING_MS = 300;

/** Runs a program without a shell. It never outlives its limits, nor this process. */
export function runProgram(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const { folder, timeoutSeconds, maxMegabytes, signal, env, input, onWaiting } = options;
  if (signal?.aborted) return Promise.resolve({ cause: 'cancelled', message: 'it was cancelled' });
  const file = findProgram(program);
  if (!file) return Promise.resolve({ cause: 'missing', message: `${program} was not found on PATH` });
  return new Promise((resolve) => {
    const child = runUninterrupted(() => {
      const started = spawn(file, args, {
        cwd: toSystemPath(folder),
        env: { ...process.env, ...safeSearchVariables(), ...env },
        stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
        detached: HAS_PROCESS_GROUPS,
        windowsHide: true,
      }) as ChildProcessByStdio<Writable | null, Readable, Readable>;
      if (started.pid !== undefined) recordLeftover({ leftover: started.pid, exists: true });
      return started;
    });
    // A program that stops reading says why in its exit status.
    child.stdin?.on('error', () => undefined).end(input);
    const chunks: Buffer[] = [];
    let hasEnded = false;
    let size = 0;
    let errorText = '';
    let untold = '';
    let telling: NodeJS.Timeout | undefined;
    const end = (result: RunResult): void => {
      if (hasEnded) return;
      hasEnded = true;
      clearTimeout(timer);
      clearTimeout(telling);
      signal?.removeEventListener('abort', cancel);
      if (child.pid !== undefined) {
        if ('cause' in result) removeLeftover(child.pid);
        else recordLeftover({ leftover: child.pid, exists: false });
      }
      child.stdout.destroy();
      child.stderr.destroy();
      resolve('cause' in result ? { ...result, errorText } : result);
    };
    const cancel = (): void => {
      end({ cause: 'cancelled', message: 'it was cancelled' });
    };
    const timer = setTimeout(() => {
      end({ cause: 'timeout', message: `${program} ran longer than the limit of ${timeoutSeconds} s` });
    }, timeoutSeconds * 1000);
    signal?.addEventListener('abort', cancel);
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxMegabytes * 2 ** 20)
        end({ cause: 'flood', message: `${program} wrote more than the limit of ${maxMegabytes} MB` });
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      errorText = (errorText + text).slice(-KEPT_ERROR_TEXT);
      untold = (untold + text).slice(-KEPT_ERROR_TEXT);
      telling ??= setTimeout(() => {
        onWaiting?.(untold);
        [untold, telling] = ['', undefined];
      }, WAITING_MS);
    });
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      end({ cause: 'failed', message: `${file} could not be started in ${folder} (${code ?? message})` });
    });
    child.on('close', (status) => {
      if (status === 0) end({ output: Buffer.concat(chunks).toString() });
      else end({ cause: 'failed', message: errorText.trim() || `${program} exited with ${status ?? 'a signal'}` });
    });
  });
}
