// Decides the exit code of check and diff.
import type { ChangeModel } from '../analysis/change-model';
import type { Diagnostic, NotCounted } from '../analysis/results';
import { allNotCompared } from '../features/changes/headline';
import { summaryOfNotCounted } from '../features/not-counted';
import { analysisLimit } from '../rules/document/analysis-limit';
import type { CheckCommand } from './arguments';
import type { Session } from './session';

export function isFailing({ severity }: Diagnostic, failOn: CheckCommand['failOn']): boolean {
  return severity === 'error' || severity === failOn;
}

/** What keeps a command from doing its job: findings that are about a limit, and what must be counted and is not. */
export function failuresOf(
  { nameOf }: Session,
  diagnostics: readonly Diagnostic[],
  required: readonly NotCounted[],
): string[] {
  const unmet = summaryOfNotCounted(required, 'command');
  return [
    ...diagnostics
      .filter(({ rule }) => rule === analysisLimit)
      .map(({ file, message }) => `${nameOf(file)}: ${message}`),
    ...(unmet === undefined ? [] : [`--require-complete is not met. ${unmet}`]),
  ];
}

/** A change that mends what could not be counted must be able to pass. */
export function newlyLacking(model: ChangeModel): NotCounted[] {
  return allNotCompared(model).filter(({ side }) => side !== 'before');
}

export function exitCodeOf(
  { hasFailed }: Session,
  failures: readonly string[],
  failing: readonly Diagnostic[],
): number {
  return hasFailed || failures.length > 0 ? 2 : Number(failing.length > 0);
}
