import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import { toEditorReport } from './to-view';
import type { Report } from './view';

/** The editor's report on one target: the chosen one, or else one that holds the given file. */
export function* reportOn(analysis: Analysis, chosen: string | undefined, file: string | undefined): Task<Report> {
  const sources = file === undefined ? [] : [file, ...analysis.rendersOf(file).map(({ id }) => id)];
  return toEditorReport(yield* analysis.report(analysis.paths()), chosen, sources);
}
