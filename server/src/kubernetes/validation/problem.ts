import type { Amount } from '../objects/amount';
import type { Origin } from '../objects/origin';

export type ProblemCode =
  | 'name'
  | 'negative'
  | 'above-limit'
  | 'extended'
  | 'hugepages'
  | 'pod-level'
  | 'claim'
  | 'resize'
  | 'overhead'
  | 'reference'
  | 'storage'
  | 'policy';

/** An error from the API server's validation. */
export interface Problem {
  readonly code: ProblemCode;
  readonly origin: Origin;
  /** The error is in the key, not in its value. */
  readonly onKey?: boolean;
  readonly message: string;
  readonly resource?: string;
  /** The other value, if two values conflict. */
  readonly against?: Amount;
  /** The difference between the two conflicting values. */
  readonly gap?: bigint;
  /** Ways to fix the error, each by writing one value. */
  readonly remedies?: readonly Remedy[];
}

export interface Remedy {
  readonly title: string;
  readonly origin: Origin;
  readonly text: string;
}

/** Creates a validation error for a LimitRange or a ResourceQuota. */
export function toPolicyProblem(origin: Origin, message: string): Problem {
  return { code: 'policy', origin, message };
}

/** Returns one remedy for each text that could replace the value at `origin`. */
export function suggestChanges(origin: Origin, texts: readonly string[]): Remedy[] {
  return texts.map((text) => ({ title: `Change to ${text}`, origin, text }));
}
