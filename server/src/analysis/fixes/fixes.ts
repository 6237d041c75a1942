// Validates the fixes of one diagnostic, or one refactoring, and prepares them for the user.
import { relativeTo } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import { joinBriefly } from '../../kubernetes/formatting';
import type { Origin } from '../../kubernetes/objects/origin';
import type { Fix } from '../../rules/fix';
import type { AnalysisContext } from '../context';
import type { FixableDiagnostic } from '../diagnostics/diagnose';
import type { FixOrObstacle, VerifiedFix } from '../results';
import { proposeFixes } from './proposals';
import { validateFix, type AcceptedFix } from './validate';

export function* listValidFixes(
  context: AnalysisContext,
  { file, removal, fixSource, aliasFindings }: FixableDiagnostic,
): Task<VerifiedFix[]> {
  if (removal)
    return [{ title: 'Remove this suppression', safe: true, splices: new Map([[file, [{ ...removal, text: '' }]]]) }];
  if (!fixSource) return [];
  const fork = context.fork();
  const validFixes = yield* flatMapTask(yield* proposeFixes(context, fixSource, aliasFindings), function* (fix) {
    const result = yield* validateFix(fork, { fix, clears: fixSource, home: fixSource.location.origin });
    return 'obstacle' in result ? [] : [{ ...fix, ...result }];
  });
  return validFixes
    .sort((left, right) => rankFix(left) - rankFix(right))
    .map((fix) => toOfferedFix(context, file, fix));
}

/** Validates a refactoring. `home` is the field at which the user asked for it. */
export function* validateRefactoring(context: AnalysisContext, fix: Fix, home: Origin): Task<FixOrObstacle> {
  const result = yield* validateFix(context.fork(), { fix, home });
  return 'obstacle' in result
    ? { title: fix.title, ...result }
    : toOfferedFix(context, home.document.file, { ...fix, ...result });
}

/** Extends a fix's title with the other files that it edits and the other containers that it resizes. */
function toOfferedFix(
  { workspace }: AnalysisContext,
  file: string,
  { title, safe, splices, otherContainers }: Fix & AcceptedFix,
): VerifiedFix {
  const { root } = workspace.projects.getProject(file);
  const otherFiles = [...splices.keys()].filter((path) => path !== file).map((path) => relativeTo(root, path));
  const where = otherFiles.length > 0 ? ` in ${otherFiles.join(', ')}` : '';
  const also = otherContainers.length > 0 ? `, which also changes ${joinBriefly(otherContainers, 1)}` : '';
  return { title: title + where + also, safe, splices };
}

/** Sorts corrections first, and among them those that reveal no error, which are more likely what the user meant. */
function rankFix({ corrects, revealsError }: Fix & AcceptedFix): number {
  return corrects ? Number(revealsError) : 2;
}
