// Decides the exit code of check and diff.
import type { ChangeModel, NotCompared } from '../analysis/change-model';
import type { Diagnostic, NotCounted } from '../analysis/results';
import { allNotCompared } from '../features/changes/headline';
import { summaryOfNotCounted } from '../features/not-counted';
import { analysisLimit } from '../rules/document/analysis-limit';
import type { GateOptions } from './arguments';
import type { Session } from './session';

export interface Verdict {
  /** Why the command could not do its whole job, each in one line. */
  readonly complaints: readonly string[];
  readonly exitCode: number;
}

/** What a command could not count or compare. */
export interface Incomplete<T = NotCounted> {
  /** Fails `--require-complete`. */
  readonly all: readonly T[];
  /** Fails by default. */
  readonly blocking: readonly T[];
}

export function isFailing({ severity }: Diagnostic, failOn: GateOptions['failOn']): boolean {
  return severity === 'error' || severity === failOn;
}

/** A change that repairs what could not be counted must be able to pass. */
export function findIncomplete(model: ChangeModel): Incomplete<NotCompared> {
  const gaps = allNotCompared(model);
  return {
    all: gaps.filter(({ side, isBlocking }) => isBlocking || side !== 'before'),
    blocking: gaps.filter(({ isBlocking }) => isBlocking),
  };
}

/** `found` are all the findings, and `reported` those of the rules that were asked for. */
export function decideVerdict(
  { nameOf, hasFailed }: Session,
  { failOn, requireComplete, allowIncomplete }: GateOptions,
  { found, reported }: Record<'found' | 'reported', readonly Diagnostic[]>,
  incomplete: Incomplete,
): Verdict {
  const complaints = found
    .filter(({ rule }) => rule === analysisLimit)
    .map(({ file, message }) => `${nameOf(file)}: ${message}`);
  const unmet = requireComplete ? summaryOfNotCounted(incomplete.all, 'command') : undefined;
  if (unmet !== undefined) complaints.push(`--require-complete is not met. ${unmet}`);
  if (hasFailed || complaints.length > 0) return { complaints, exitCode: 2 };

  // A finding is a certain reason to fail, and so comes before what is not known.
  if (reported.some((one) => isFailing(one, failOn))) return { complaints, exitCode: 1 };
  const blocking = allowIncomplete ? undefined : summaryOfNotCounted(incomplete.blocking, 'command');
  if (blocking === undefined) return { complaints, exitCode: 0 };
  return { complaints: [`The result is incomplete. ${blocking} To pass anyway, use --allow-incomplete.`], exitCode: 2 };
}
