// The quick fixes that confirm one assumption, by adding its entry to the config.
import type { Analysis, Assumption } from '../../analysis/analysis';
import type { Diagnostic } from '../../analysis/results';
import type { Task } from '../../base/task';
import type { Range } from '../../syntax/lines';
import { QUICK_FIX, selectDiagnostics } from '../actions';
import { condenseForEditor } from '../condense';
import { toPrintable } from '../markup';
import { describeEntry } from './setup';

export interface ConfirmAction {
  readonly title: string;
  /** The `id` of the assumption. */
  readonly id: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** An assumption can be confirmed on a diagnostic that depends on it, and on the first line of the assumed file. */
export function* listConfirmActions(
  analysis: Analysis,
  path: string,
  range: Range,
  only?: readonly string[],
): Task<ConfirmAction[]> {
  if (only && !only.includes(QUICK_FIX)) return [];
  const assumptions = analysis.listAssumptions(analysis.getProjectRoot(path));
  if (assumptions.length === 0) return [];
  const selected = selectDiagnostics(condenseForEditor(analysis, yield* analysis.diagnostics(path)), range);
  return assumptions.flatMap((assumption) => {
    const { id, subject, file, entry } = assumption;
    const diagnostics = selected.filter((diagnostic) => dependsOn(diagnostic, assumption));
    const isOffered = diagnostics.length > 0 || (file === path && range.start.line === 0);
    return isOffered
      ? { title: toPrintable(`Confirm that ${subject} is ${describeEntry(entry)}`), id, diagnostics }
      : [];
  });
}

function dependsOn({ assumptions = [] }: Diagnostic, { sentence }: Assumption): boolean {
  return sentence !== undefined && assumptions.includes(sentence);
}
