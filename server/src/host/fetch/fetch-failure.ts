/** Runs a program and returns its output, or throws a `FetchFailure`. */
export type RunOrThrow = (program: string, ...args: string[]) => Promise<string>;

/** An error whose message is shown to the user. If a program failed, `cause` is the cause of its `RunFailure`. */
export class FetchFailure extends Error {}

/** Returns the error of a program that exited with one, so that the caller can try another way. A timeout still throws. */
export async function tryRun(run: Promise<string>): Promise<FetchFailure | undefined> {
  try {
    await run;
    return undefined;
  } catch (error) {
    if (error instanceof FetchFailure && error.cause === 'failed') return error;
    throw error;
  }
}
