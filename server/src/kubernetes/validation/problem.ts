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

/** A reason for which the API server calls an object invalid. */
export interface Problem {
  readonly code: ProblemCode;
  readonly origin: Origin;
  /** The key is at fault, not its value. */
  readonly onKey?: boolean;
  readonly message: string;
  readonly resource?: string;
  /** The other value, when two disagree. */
  readonly against?: Amount;
  /** By how much they do. */
  readonly gap?: bigint;
  /** Ways to make it valid, each by writing one value. */
  readonly remedies?: readonly Remedy[];
}

export interface Remedy {
  readonly title: string;
  readonly origin: Origin;
  readonly text: string;
}

/** A problem with a LimitRange or a quota. */
export function policyProblem(origin: Origin, message: string): Problem {
  return { code: 'policy', origin, message };
}
