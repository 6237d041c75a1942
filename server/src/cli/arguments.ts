import { joinWords } from '../kubernetes/formatting';

/** A mistake in how the CLI was called. Its message is the one line that the user sees. */
export class UsageError extends Error {}

/** Which files a subcommand reads, and how it renders them. */
export interface Selection {
  readonly name: 'check' | 'diff' | 'report' | 'fetch';
  readonly paths: readonly string[];
  readonly render: boolean;
  /** The files whose requests, limits and replica counts are traced to rendered workloads, even without a finding. */
  readonly traced?: readonly string[];
  readonly timeoutSeconds: number | undefined;
}

/** The options that decide when `check` and `diff` fail. */
export interface GateOptions {
  readonly failOn: 'error' | 'warning';
  readonly requireComplete?: boolean;
  readonly allowIncomplete?: boolean;
}

export function validateGateOptions({ requireComplete, allowIncomplete }: GateOptions): void {
  if (requireComplete && allowIncomplete)
    throw new UsageError('--require-complete cannot be combined with --allow-incomplete.');
}

/** Returns `value` if it is one of the choices. Otherwise, the error names the `setting` and lists them. */
export function parseChoice<const T extends string>(setting: string, value: string, choices: readonly T[]): T {
  const chosen = choices.find((choice) => choice === value);
  if (chosen === undefined) throw new UsageError(`${setting} must be ${joinWords(choices, 'or')}, not '${value}'.`);
  return chosen;
}
