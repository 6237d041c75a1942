// Gives a command's verdict: the last one again, while all that it rested on is as it was.
import type { ChangeModel } from '../analysis/change-model';
import type { Diagnostic, NotCounted } from '../analysis/results';
import { allNotCompared } from '../features/changes/headline';
import { summaryOfNotCounted } from '../features/not-counted';
import { projectRootAbove, statOf } from '../host/disk';
import { keepVerdict, recallVerdict, type Verdict } from '../host/last-check';
import { resolveArgument } from '../host/paths';
import { DEFAULT_TIMEOUT_SECONDS, limitsOf } from '../host/render';
import { today } from '../host/today';
import { analysisLimit } from '../rules/document/analysis-limit';
import type { CheckCommand, DiffCommand } from './arguments';
import { hasColours } from './format-text';
import type { History } from './history';
import type { Session } from './session';
import { complain } from './terminal';

export interface Judged {
  readonly session: Session;
  readonly verdict: Verdict;
}

/** Returns the exit code. */
export async function tellVerdict(
  command: CheckCommand | DiffCommand,
  history: History | undefined,
  judge: () => Promise<Judged>,
): Promise<number> {
  // Only a command that does no more than read files can be repeated.
  const isFixing = command.name === 'check' && command.fixing !== undefined;
  if (isFixing || !command.render || command.paths.includes('-')) return tell((await judge()).verdict);
  const cwd = resolveArgument('.');
  const limits = limitsOf({ timeoutSeconds: command.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, userFolder: cwd });
  const places = [cwd, ...command.paths.map(resolveArgument)].map((path) => [
    path,
    statOf(path)?.isFile(),
    projectRootAbove(path),
  ]);
  const question = { command, history, places, hasColours: hasColours(), today: today() };
  const recalled = await recallVerdict(question, limits);
  if (recalled) return tell(recalled);
  const { session, verdict } = await judge();
  const exitCode = tell(verdict);
  const footprint = session.footprint();
  if (footprint) await keepVerdict(question, limits, footprint, verdict, () => session.isCurrent());
  return exitCode;
}

function tell({ text, complaints, exitCode }: Verdict): number {
  process.stdout.write(text);
  complaints.forEach(complain);
  return exitCode;
}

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
