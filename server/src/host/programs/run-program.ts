import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { toSystemPath } from '../../base/paths';
import { describeErrorCode } from '../error-codes';
import { killProcessTree, runWithSignalsDeferred, updateCleanupList } from './cleanup';
import { buildInvocation, findProgram, getPathEnvironment, IS_WINDOWS, type Invocation } from './find-program';

export interface RunOptions {
  /** The working directory, from which a version manager's shim looks upward for the pinned version. */
  readonly folder: string;
  readonly timeoutSeconds: number;
  readonly maxMegabytes: number;
  readonly signal?: AbortSignal | undefined;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | undefined;
  /** The encoding of the output. The default is UTF-8, and `latin1` keeps every byte. */
  readonly encoding?: BufferEncoding | undefined;
  /** Receives the program's new standard error, such as a login prompt, if the program keeps running after writing it. */
  readonly onWaiting?: (errorText: string) => void;
}

export interface RunFailure {
  readonly cause: 'missing' | 'failed' | 'timeout' | 'output-limit' | 'cancelled';
  readonly message: string;
  /** The end of the program's standard error. */
  readonly errorText?: string;
}

export type RunResult = { readonly output: string } | RunFailure;

const MAX_ERROR_LENGTH = 32_000;
/** A program that still runs this long after writing to standard error is assumed to be waiting for the user. */
const WAITING_MS = 300;

type Child = ChildProcessByStdio<Writable | null, Readable, Readable>;

const CANCELLED: RunFailure = { cause: 'cancelled', message: 'it was cancelled' };

/** Runs a program to its end. Neither it nor its children outlive the limits in `options`, or this process. */
export async function runProgram(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  if (options.signal?.aborted) return CANCELLED;
  const file = findProgram(program);
  if (!file) return { cause: 'missing', message: `${program} was not found on PATH` };
  const invocation = buildInvocation(file, args);
  if ('rejection' in invocation) return { cause: 'failed', message: invocation.rejection };
  const child = runWithSignalsDeferred(() => startChild(invocation, options));
  const result = await collectResult(child, program, options);
  // Kill the tree before closing the pipes: on Windows, a broken pipe can end a wrapper and orphan its children.
  if ('cause' in result) await killProcessTree(child);
  if (child.pid !== undefined) updateCleanupList({ item: child.pid, needsCleanup: false });
  child.stdout.destroy();
  child.stderr.destroy();
  return result;
}

function startChild({ file, args, windowsVerbatimArguments }: Invocation, { folder, env, input }: RunOptions): Child {
  const child = spawn(file, args, {
    cwd: toSystemPath(folder),
    env: { ...process.env, ...getPathEnvironment(), ...env },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    // A process group of its own lets the program be killed together with its children.
    detached: !IS_WINDOWS,
    windowsHide: true,
    windowsVerbatimArguments,
  }) as Child;
  if (child.pid !== undefined) updateCleanupList({ item: child.pid, needsCleanup: true });
  // EPIPE is ignored, because the exit status reports the failure.
  child.stdin?.on('error', () => undefined).end(input);
  return child;
}

/** Settles when the program exits, exceeds a limit or is cancelled. In the last two cases it is still running. */
function collectResult(child: Child, program: string, options: RunOptions): Promise<RunResult> {
  const { folder, timeoutSeconds, maxMegabytes, signal, onWaiting } = options;
  const chunks: Buffer[] = [];
  let [outputBytes, errorText, unreportedText] = [0, '', ''];
  let waitingTimer: NodeJS.Timeout | undefined;
  return new Promise((resolve) => {
    const end = (result: RunResult): void => {
      clearTimeout(limitTimer);
      clearTimeout(waitingTimer);
      signal?.removeEventListener('abort', cancel);
      child.stdout.pause();
      child.stderr.pause();
      resolve('cause' in result ? { ...result, errorText } : result);
    };
    const cancel = end.bind(undefined, CANCELLED);
    const limitTimer = setTimeout(() => {
      end({ cause: 'timeout', message: `${program} timed out after ${timeoutSeconds} s` });
    }, timeoutSeconds * 1000);
    signal?.addEventListener('abort', cancel);
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      outputBytes += chunk.length;
      if (outputBytes > maxMegabytes * 2 ** 20)
        end({ cause: 'output-limit', message: `${program} exceeded the output limit of ${maxMegabytes} MB` });
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      errorText = (errorText + text).slice(-MAX_ERROR_LENGTH);
      unreportedText = (unreportedText + text).slice(-MAX_ERROR_LENGTH);
      waitingTimer ??= setTimeout(() => {
        onWaiting?.(unreportedText);
        [unreportedText, waitingTimer] = ['', undefined];
      }, WAITING_MS);
    });
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      end({
        cause: 'failed',
        message: `${child.spawnfile} could not be started in ${folder} (${describeErrorCode(code) ?? message})`,
      });
    });
    child.on('close', (status) => {
      if (status === 0) end({ output: Buffer.concat(chunks).toString(options.encoding) });
      else
        end({
          cause: 'failed',
          message:
            errorText.trim() ||
            `${program} ${status === null ? 'was terminated by a signal' : `exited with code ${status}`}`,
        });
    });
  });
}
