/** Work that pauses at each `yield`, so that the server can answer requests in between. */
export type Task<T = void> = Generator<void, T>;

/** Runs a task to its end, without pausing. */
export function finish<T>(task: Task<T>): T {
  for (;;) {
    const step = task.next();
    if (step.done) return step.value;
  }
}

/** Runs a task until a pause at which `isWanted` is false. Abandoning it is safe, as results are immutable. */
export function* runWhileWanted<T>(task: Task<T>, isWanted: () => boolean): Task<T | undefined> {
  while (isWanted()) {
    const step = task.next();
    if (step.done) return step.value;
    yield;
  }
  return undefined;
}

/** A task that several callers wait for. Each caller advances it, and all get the same result. */
export class SharedTask<T> {
  private outcome: { readonly value: T } | { readonly error: unknown } | undefined;

  constructor(private readonly task: Task<T>) {}

  *result(): Task<T> {
    while (!this.step()) yield;
    if (this.outcome && 'value' in this.outcome) return this.outcome.value;
    throw this.outcome?.error;
  }

  private step(): boolean {
    if (this.outcome) return true;
    try {
      const step = this.task.next();
      if (step.done) this.outcome = { value: step.value };
    } catch (error) {
      this.outcome = { error };
    }
    return this.outcome !== undefined;
  }
}

/** `flatMap` for a callback that may pause. */
export function* flatMapTask<T, R>(items: Iterable<T>, callback: (item: T) => Task<readonly R[]>): Task<R[]> {
  const results: R[] = [];
  for (const item of items) for (const result of yield* callback(item)) results.push(result);
  return results;
}

/** Receives an unexpected error that was caught so that the rest of the work could continue. */
export type OnFailure = (where: string, error: unknown) => void;

/** Runs `work` on each item in order, with at most `limit` calls running at a time. */
export async function forEachConcurrently<T>(
  items: readonly T[],
  limit: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const sharedIterator = items.values();
  const runWorker = async (): Promise<void> => {
    for (const item of sharedIterator) await work(item);
  };
  await Promise.all(Array.from({ length: limit }, runWorker));
}
