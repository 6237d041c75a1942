// The fixes for one diagnostic.
import { relativeTo } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { Origin } from '../../kubernetes/objects/origin';
import { listedBriefly } from '../../kubernetes/units';
import type { Fix } from '../../rules/fix';
import type { AnalysisContext } from '../context';
import type { FixableDiagnostic } from '../diagnostics/diagnose';
import type { TriedFix, VerifiedFix } from '../results';
import { proposedFixes } from './proposals';
import { trialOf, type Accepted } from './validate';

export function* verifiedFixesFor(
  context: AnalysisContext,
  { file, removal, fixSource, sharers }: FixableDiagnostic,
): Task<VerifiedFix[]> {
  if (removal)
    return [{ title: 'Remove this suppression', safe: true, splices: new Map([[file, [{ ...removal, text: '' }]]]) }];
  if (!fixSource) return [];
  const fork = context.fork();
  const passed = yield* flatMapTask(yield* proposedFixes(context, fixSource, sharers), function* (fix) {
    const result = yield* trialOf(fork, { fix, clears: fixSource, home: fixSource.location.origin });
    return 'obstacle' in result ? [] : [{ ...fix, ...result }];
  });
  return passed.sort((left, right) => rankOf(left) - rankOf(right)).map((fix) => asOffered(context, file, fix));
}

/** `home` is the place that the user is looking at. */
export function* triedRefactoring(context: AnalysisContext, fix: Fix, home: Origin): Task<TriedFix> {
  const verdict = yield* trialOf(context.fork(), { fix, home });
  return 'obstacle' in verdict
    ? { title: fix.title, ...verdict }
    : asOffered(context, home.document.file, { ...fix, ...verdict });
}

/** A title names the other files that its fix edits, and the other containers that it sizes. */
function asOffered(
  { workspace }: AnalysisContext,
  file: string,
  { title, safe, splices, sharers }: Fix & Accepted,
): VerifiedFix {
  const { root } = workspace.projects.projectOf(file);
  const elsewhere = [...splices.keys()].filter((path) => path !== file).map((path) => relativeTo(root, path));
  const where = elsewhere.length > 0 ? ` in ${elsewhere.join(', ')}` : '';
  const also = sharers.length > 0 ? `, and with it ${listedBriefly(sharers, 1)}` : '';
  return { title: title + where + also, safe, splices };
}

/** Of two readings of a mistake, one that leaves no error is the likelier. */
function rankOf({ corrects, uncovers }: Fix & Accepted): number {
  return corrects ? Number(uncovers) : 2;
}
