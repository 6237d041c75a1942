// Narrows the result of check to what a change adds, and to the files that were named.
import type { NotCompared } from '../analysis/change-model';
import type { Diagnostic } from '../analysis/results';
import { isBelowAny } from '../base/paths';
import { finish } from '../base/task';
import { listNewOrWorse } from '../features/changes/headline';
import { describeNotCompared } from '../features/changes/not-compared-lines';
import { toPlainText } from '../features/markup';
import { renderFailed } from '../rules/engine-rules';
import type { Past, Session } from './session';
import { sourcesOutside } from './sources-outside';
import { findIncomplete, type Incomplete } from './verdict';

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
