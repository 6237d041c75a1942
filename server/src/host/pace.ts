import { setImmediate } from 'node:timers/promises';
import type { Task } from '../base/task';

/** A request passes several turns of the event loop on its way in and out, and may wait this long at each. */
const TURN_MS = 3;

let tasksRunning = 0;

/** Runs work in short slices, so that requests are answered in between. All such work shares one turn's time. */
export async function paced<T>(work: Task<T>): Promise<T> {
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
