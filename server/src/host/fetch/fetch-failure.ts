/** Runs a program and returns its output, or throws a `FetchFailure`. */
export type Run = (program: string, ...args: string[]) => Promise<string>;

/** Its message is for the user. Its cause, if it has one, is that of the program's `RunFailure`. */
export class FetchFailure extends Error {}

/** Another way is worth trying only after a program has run and failed, and not after a timeout or a cancellation. */
export function rethrowUnlessRefused(error: unknown): void {
  if (!(error instanceof FetchFailure) || error.cause !== 'failed') throw error;
}
