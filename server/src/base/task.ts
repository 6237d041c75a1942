/** Work that pauses at each `yield`, so that the server can answer requests in between. */
export type Task<T = void> = Generator<void, T>;

/** Runs a task to its end, without pausing. */
export function finish<T>(task: Task<T>): T {
  for (;;) {
    const step = task.next();
    if (step.done) return step.value;
  }
}
