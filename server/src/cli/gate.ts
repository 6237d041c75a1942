// Decides the exit code of check and diff.
import type { ChangeModel, NotCompared } from '../analysis/change-model';
import type { Diagnostic, NotCounted } from '../analysis/results';
import { isBelowAny } from '../base/paths';
import { finish } from '../base/task';
import { allNotCompared, listNewOrWorse } from '../features/changes/headline';
import { describeNotCompared } from '../features/changes/not-compared-lines';
import { toPlainText } from '../features/markup';
import { summaryOfNotCounted } from '../features/not-counted';
import { analysisLimit } from '../rules/document/analysis-limit';
import { renderFailed } from '../rules/engine-rules';
import type { GateOptions } from './arguments';
import type { Past, Session } from './session';
import { sourcesOutside } from './sources-outside';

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

export interface JudgedChange {
  /** The findings that are new or worse. */
  readonly diagnostics: readonly Diagnostic[];
  readonly incomplete: Incomplete<NotCompared>;
  /** One line for each target and each size that could not be compared. */
  readonly notes: readonly string[];
}

/** `all` are the findings in the named files. */
export function judgeChange(session: Session, past: Past, all: readonly Diagnostic[]): JudgedChange {
  const model = finish(session.analysis.changesSince(past.analysis, past));
  const [files, folders] = [new Set([...session.files, ...sourcesOutside(session)]), new Set(session.folders)];
  // A target that reads a named file is concerned too, wherever its deployer is written.
  const concerned = new Set(session.notCounted().map(({ location }) => JSON.stringify(location)));
  const isNamed = (file: string): boolean => files.has(file) || folders.has(file) || isBelowAny(file, folders);
  const isConcerned = (location: NotCompared['location']): boolean =>
    isNamed(location.file) || concerned.has(JSON.stringify(location));
  const keepConcerned = (gaps: readonly NotCompared[]): NotCompared[] =>
    gaps.filter(({ location, sizes }) => isConcerned(location) || sizes.some((size) => isNamed(size.location.file)));

  const changed = new Set(listNewOrWorse(model));
  const broken = [...changed].filter(({ rule, file, range }) => rule === renderFailed && isConcerned({ file, range }));
  const whole = findIncomplete(model);
  const incomplete = { all: keepConcerned(whole.all), blocking: keepConcerned(whole.blocking) };
  const presentation = { nameOfFile: session.nameOf, where: 'command', baseline: '' } as const;
  return {
    diagnostics: [...broken, ...all.filter((one) => changed.has(one))],
    incomplete,
    notes: describeNotCompared(incomplete.blocking, presentation, true).map((note) => toPlainText([note])),
  };
}
