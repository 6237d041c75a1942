// To start a program takes a large process ten milliseconds and more, in which it does nothing else. So where there are
// many to start, a second, small process of ours does it.
import { fork, type ChildProcess } from 'node:child_process';
import { runProgram, type RunOptions, type RunResult } from './run-program';

/** The argument that makes the command that process. */
export const LAUNCHER = 'launch-programs';

/** This many are started directly, so that a small workspace needs no second process. */
const DIRECT_RUNS = 16;

interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly options: Omit<RunOptions, 'signal' | 'onWaiting'>;
}

/** Without `launch`, it cancels the earlier request of the same id. */
interface Request {
  readonly id: number;
  readonly launch?: Launch;
}

interface Answer {
  readonly id: number;
  readonly result: RunResult;
}

const awaited = new Map<number, (result: RunResult | undefined) => void>();
let launcher: ChildProcess | undefined;
let runs = 0;

export async function launchProgram(
  program: string,
  args: readonly string[],
  all: Omit<RunOptions, 'onWaiting'>,
): Promise<RunResult> {
  const { signal, ...options } = all;
  const id = ++runs;
  const child = id > DIRECT_RUNS && !signal?.aborted ? (launcher ??= startLauncher()) : undefined;
  if (!child?.connected) return runProgram(program, args, all);
  const cancel = (): void => {
    if (child.connected) child.send({ id } satisfies Request);
  };
  signal?.addEventListener('abort', cancel);
  child.channel?.ref();
  const result = await new Promise<RunResult | undefined>((resolve) => {
    awaited.set(id, resolve);
    child.send({ id, launch: { program, args, options } } satisfies Request);
  });
  awaited.delete(id);
  signal?.removeEventListener('abort', cancel);
  if (awaited.size === 0) child.channel?.unref();
  return result ?? runProgram(program, args, all);
}

/** The launcher's own side. It ends with the process that started it, and its programs end with it. */
export function serveLaunches(): void {
  const aborts = new Map<number, AbortController>();
  const answer = async (id: number, { program, args, options }: Launch): Promise<void> => {
    const abort = new AbortController();
    aborts.set(id, abort);
    const result = await runProgram(program, args, { ...options, signal: abort.signal }).catch(
      (error: unknown): RunResult => ({
        cause: 'failed',
        message: `${program} could not be started (${String(error)})`,
      }),
    );
    aborts.delete(id);
    if (process.connected) process.send?.({ id, result } satisfies Answer);
  };
  process.on('disconnect', () => process.exit());
  process.on('message', ({ id, launch }: Request) => {
    if (launch) void answer(id, launch);
    else aborts.get(id)?.abort();
  });
}

function startLauncher(): ChildProcess {
  const child = fork(process.argv[1] ?? '', [LAUNCHER], {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const giveUp = (): void => {
    for (const resolve of awaited.values()) resolve(undefined);
  };
  child.on('message', ({ id, result }: Answer) => awaited.get(id)?.(result));
  child.on('disconnect', giveUp).on('error', giveUp).unref();
  return child;
}
