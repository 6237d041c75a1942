import { setImmediate } from 'node:timers/promises';

/** A request passes several turns of the event loop on its way in and out, and may wait this long at each. */
const SLICE_MS = 4;

let sliceStart = 0;

/** Runs work in short slices, so that requests are answered in between. */
export async function paced<T>(work: Generator<void, T>): Promise<T> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await setImmediate();
    sliceStart = performance.now();
  }
}
