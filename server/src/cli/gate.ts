// Decides the exit code of `check` and `diff`, and narrows `check --since` to what a change adds.
// A gap is something that could not be counted or compared, such as a chart that failed to render.
import type { ChangeModel, NotCompared } from '../analysis/change-model';
import type { Diagnostic, NotCounted } from '../analysis/results';
import { isBelowAny } from '../base/paths';
import { finish } from '../base/task';
import { listAllNotCompared, listNewOrWorse } from '../features/changes/headline';
import { describeNotCompared } from '../features/changes/not-compared-lines';
import { toPlainText } from '../features/markup';
import { summarizeNotCounted } from '../features/not-counted';
import { describePinChanges } from '../features/pins';
import { analysisLimit } from '../rules/document/analysis-limit';
import { renderFailed } from '../rules/engine-rules';
import type { GateOptions } from './arguments';
import type { BaselineComparison, Session } from './session';
import { listSourcesOutside } from './sources-outside';

export interface GateResult {
  /** One line for each reason why the CLI could not do its whole job. */
  readonly errorLines: readonly string[];
  readonly exitCode: number;
}

/** What the CLI could not count or compare. */
export interface Incomplete<T = NotCounted> {
  /** Every gap. Any of these fails `--require-complete`. */
  readonly all: readonly T[];
  /** The gaps that fail the run unless `--allow-incomplete` is given. */
  readonly blocking: readonly T[];
}

export function isFailing({ severity }: Diagnostic, failOn: GateOptions['failOn']): boolean {
  return severity === 'error' || severity === failOn;
}

/**
 * Lists the gaps of a comparison. A gap only in the baseline is left out, so that a change which repairs it can pass.
 */
export function findIncomplete(model: ChangeModel): Incomplete<NotCompared> {
  const gaps = listAllNotCompared(model);
  return {
    all: gaps.filter(({ side, isBlocking }) => isBlocking || side !== 'before'),
    blocking: gaps.filter(({ isBlocking }) => isBlocking),
  };
}

/** `found` holds all findings, and `reported` holds those of the rules that `--rule` selects. */
export function decideExitCode(
  { toDisplayName, hasFailed }: Session,
  { failOn, requireComplete, allowIncomplete }: GateOptions,
  { found, reported }: Record<'found' | 'reported', readonly Diagnostic[]>,
  incomplete: Incomplete,
): GateResult {
  const errorLines = found
    .filter(({ rule }) => rule === analysisLimit)
    .map(({ file, message }) => `${toDisplayName(file)}: ${message}`);
  const gapSummary = requireComplete ? summarizeNotCounted(incomplete.all, 'command') : undefined;
  if (gapSummary !== undefined)
    errorLines.push(`The result is incomplete, and --require-complete is set. ${gapSummary}`);
  if (hasFailed || errorLines.length > 0) return { errorLines, exitCode: 2 };

  // A finding is a certain reason to fail, so it takes precedence over an incomplete result.
  if (reported.some((diagnostic) => isFailing(diagnostic, failOn))) return { errorLines, exitCode: 1 };
  const blocking = allowIncomplete ? undefined : summarizeNotCounted(incomplete.blocking, 'command');
  if (blocking === undefined) return { errorLines, exitCode: 0 };
  return { errorLines: [`The result is incomplete. ${blocking} To pass anyway, use --allow-incomplete.`], exitCode: 2 };
}

export interface NarrowedChange {
  /** The findings that are new or worse. */
  readonly diagnostics: readonly Diagnostic[];
  readonly incomplete: Incomplete<NotCompared>;
  /** One line for each target, and each request, limit or replica count, that could not be compared, and for each pin. */
  readonly notes: readonly string[];
}

/**
 * Compares with the baseline, and keeps the new findings and the gaps that concern the files named on the command line.
 */
export function narrowChangeToNamedFiles(
  session: Session,
  baseline: BaselineComparison,
  namedFileDiagnostics: readonly Diagnostic[],
): NarrowedChange {
  const model = finish(session.analysis.compareWith(baseline.analysis, baseline));
  const [files, folders] = [new Set([...session.files, ...listSourcesOutside(session)]), new Set(session.folders)];
  // The gaps of a target that reads a named file count too, even if they are located in another file.
  const gapLocations = new Set(session.listNotCounted().map(({ location }) => JSON.stringify(location)));
  const isNamed = (file: string): boolean => files.has(file) || folders.has(file) || isBelowAny(file, folders);
  const isConcerned = (location: NotCompared['location']): boolean =>
    isNamed(location.file) || gapLocations.has(JSON.stringify(location));
  const keepConcerned = (gaps: readonly NotCompared[]): NotCompared[] =>
    gaps.filter(({ location, sizes }) => isConcerned(location) || sizes.some((size) => isNamed(size.location.file)));

  const changed = new Set(listNewOrWorse(model));
  const broken = [...changed].filter(({ rule, file, range }) => rule === renderFailed && isConcerned({ file, range }));
  const allGaps = findIncomplete(model);
  const incomplete = { all: keepConcerned(allGaps.all), blocking: keepConcerned(allGaps.blocking) };
  const presentation = { nameOfFile: session.toDisplayName, where: 'command', baseline: '' } as const;
  return {
    diagnostics: [...broken, ...namedFileDiagnostics.filter((diagnostic) => changed.has(diagnostic))],
    incomplete,
    notes: [
      ...describeNotCompared(incomplete.blocking, presentation).map((note) => toPlainText([note])),
      ...describePinChanges(model, session.toDisplayName),
    ],
  };
}
