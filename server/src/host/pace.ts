import { setImmediate } from 'node:timers/promises';
import type { Task } from '../base/task';

/** The time that all tasks together may take in one event loop turn. A request needs several turns to be answered. */
const TURN_MS = 3;

let tasksRunning = 0;

/** Runs a task in short slices, so that the server can answer requests in between. */
export async function runInSlices<T>(work: Task<T>): Promise<T> {
  tasksRunning++;
  try {
    for (let sliceStart = performance.now(); ;) {
      const step = work.next();
      if (step.done) return step.value;
      if (performance.now() - sliceStart < TURN_MS / tasksRunning) continue;
      await setImmediate();
      sliceStart = performance.now();
    }
  } finally {
    tasksRunning--;
  }
}
