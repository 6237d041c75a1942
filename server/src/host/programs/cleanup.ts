// Child processes and temporary folders must not outlast this process, even if a signal ends it in mid-computation.
import { execFile, spawnSync, type ChildProcess } from 'node:child_process';
import { rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { tryOrUndefined } from '../files/disk';
import { getSystemProgram, IS_WINDOWS } from './find-program';

/** The path of a temporary folder, or the id of a child process. */
type CleanupItem = string | number;

/** The message by which a worker tells the main thread that an item needs cleaning up, or no longer does. */
interface CleanupMessage {
  readonly item: CleanupItem;
  readonly needsCleanup: boolean;
}

/** The states of the lock that a supervised worker shares with the main thread. */
const [FREE, HELD_BY_WORKER, HELD_BY_SUPERVISOR] = [0, 1, 2];

const lock = (workerData as { interruptLock?: Int32Array } | null)?.interruptLock;
const pendingItems = new Set<CleanupItem>();

process.on('exit', cleanUpAll);

export function updateCleanupList(message: CleanupMessage): void {
  if (message.needsCleanup) pendingItems.add(message.item);
  else pendingItems.delete(message.item);
  if (lock) parentPort?.postMessage(message);
}

/** Deletes a folder, or kills a process with all its descendants, since the program may be a wrapper script. */
export function cleanUp(item: CleanupItem): void {
  tryOrUndefined(() => {
    if (typeof item === 'string') rmSync(item, { recursive: true, force: true, maxRetries: 2 });
    else if (!IS_WINDOWS) process.kill(-item, 'SIGKILL');
    else if (spawnSync(...buildTaskkill(item)).status !== 0) process.kill(item, 'SIGKILL');
  });
  updateCleanupList({ item, needsCleanup: false });
}

/** Like `cleanUp`, but does not block while taskkill runs, since the editor cancels renders as the user types. */
export async function killProcessTree(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  if (!IS_WINDOWS) cleanUp(pid);
  // Windows may already have given the id of a process that has exited to another.
  else if (child.exitCode === null) await promisify(execFile)(...buildTaskkill(pid)).catch(() => child.kill());
}

/** Windows has no process groups to signal, so taskkill walks the tree. */
function buildTaskkill(pid: number): [string, string[], { windowsHide: boolean; timeout: number }] {
  return [getSystemProgram('taskkill.exe'), ['/pid', String(pid), '/t', '/f'], { windowsHide: true, timeout: 20_000 }];
}

/** The processes go first, because they may still write into the folders. */
export function cleanUpAll(): void {
  for (const item of pendingItems) if (typeof item === 'number') cleanUp(item);
  for (const item of pendingItems) cleanUp(item);
}

/** Runs brief, synchronous work that a signal must not cut in two, such as writing a file. Calls must not be nested. */
export function runWithSignalsDeferred<T>(work: () => T): T {
  if (!lock) return work();
  // The supervisor never releases the lock, but terminates this thread.
  while (Atomics.compareExchange(lock, 0, FREE, HELD_BY_WORKER) !== FREE) Atomics.wait(lock, 0, HELD_BY_SUPERVISOR);
  try {
    return work();
  } finally {
    Atomics.store(lock, 0, FREE);
  }
}

/** Takes the lock for the supervisor, if it is free. From then on, `runWithSignalsDeferred` starts no more work. */
export function tryToLockOut(workerLock: Int32Array): boolean {
  return Atomics.compareExchange(workerLock, 0, FREE, HELD_BY_SUPERVISOR) === FREE;
}
