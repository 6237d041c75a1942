// Gives a command's verdict: the last one again, while all that it rested on is as it was.
import type { Diagnostic } from '../analysis/results';
import { projectRootAbove, statOf } from '../host/disk';
import { keepVerdict, recallVerdict, type Verdict } from '../host/last-check';
import { resolveArgument } from '../host/paths';
import { DEFAULT_TIMEOUT_SECONDS, limitsOf } from '../host/render';
import { analysisLimit } from '../rules/document/analysis-limit';
import type { CheckCommand, Selection } from './arguments';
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
  command: Selection,
  history: History | undefined,
  judge: () => Promise<Judged>,
): Promise<number> {
  const cwd = resolveArgument('.');
  const limits = limitsOf({ timeoutSeconds: command.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, userFolder: cwd });
  const places = [cwd, ...command.paths.map(resolveArgument)].map((path) => [
    path,
    statOf(path)?.isFile(),
    projectRootAbove(path),
  ]);
  const question = { command, history, places, hasColours: hasColours() };
  const recalled = await recallVerdict(question, limits);
  if (recalled) return tell(recalled);
  const { session, verdict } = await judge();
  const exitCode = tell(verdict);
  const footprint = session.footprint();
  if (footprint) await keepVerdict(question, limits, footprint, verdict, () => session.isCurrent());
  return exitCode;
}

export function tell({ text, complaints, exitCode }: Verdict): number {
  process.stdout.write(text);
  complaints.forEach(complain);
  return exitCode;
}

export function isFailing({ severity }: Diagnostic, failOn: CheckCommand['failOn']): boolean {
  return severity === 'error' || severity === failOn;
}

/** What was not checked, for being past a limit. */
export function failuresAmong(diagnostics: readonly Diagnostic[], { nameOf }: Session): string[] {
  return diagnostics
    .filter(({ rule }) => rule === analysisLimit)
    .map(({ file, message }) => `${nameOf(file)}: ${message}`);
}
