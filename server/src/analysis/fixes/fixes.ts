// The fixes for one diagnostic.
import { relativeTo } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import { DEFAULT_STARTING_VALUES, type Fix, type StartingValues } from '../../rules/fix';
import type { AnalysisContext } from '../context';
import type { FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import type { VerifiedFix } from '../results';
import type { Workspace } from '../workspace/workspace';
import { tryOut, type Candidate } from './trial';

export function* verifiedFixesFor(
  context: AnalysisContext,
  { file, removal, fixSource }: FixableDiagnostic,
): Task<VerifiedFix[]> {
  if (removal)
    return [{ title: 'Remove this suppression', safe: true, splices: new Map([[file, [{ ...removal, text: '' }]]]) }];
  if (!fixSource) return [];
  return yield* verified(context, file, yield* proposedFixes(context, fixSource), {
    clears: fixSource,
    home: fixSource.location.origin,
  });
}

/** The fixes that pass a trial. A title names the other files that its fix edits. */
export function verified(
  context: AnalysisContext,
  file: string,
  fixes: readonly Fix[],
  purpose: Omit<Candidate, 'edits'>,
): Task<VerifiedFix[]> {
  const { root } = context.workspace.projects.projectOf(file);
  const fork = context.fork();
  return flatMapTask(fixes, function* ({ title, safe, edits }) {
    const { splices } = (yield* tryOut(fork, [{ edits, ...purpose }])) ?? {};
    if (!splices) return [];
    const elsewhere = [...splices.keys()].filter((path) => path !== file).map((path) => relativeTo(root, path));
    return [{ title: elsewhere.length > 0 ? `${title} in ${elsewhere.join(', ')}` : title, safe, splices }];
  });
}

/** What the rule suggests, untried. There is nothing where the finding's source is not sure. */
export function* proposedFixes(
  { workspace, capacity, services }: AnalysisContext,
  { rule, finding, subject, location }: LocatedFinding,
): Task<readonly Fix[]> {
  if (!location.exact || !finding.fixes) return [];
  const quotaTotals = subject ? yield* capacity.quotaTotalsOf(subject) : NO_QUOTA_TOTALS;
  try {
    return finding.fixes({ starting: startingValuesAt(workspace, location.source.path), quotaTotals });
  } catch (error) {
    services.onFailure(`Fixes of rule ${rule.id} on ${location.source.path}`, error);
    return [];
  }
}

export function startingValuesAt({ projects, inputs }: Workspace, path: string): StartingValues {
  return {
    ...DEFAULT_STARTING_VALUES,
    ...inputs.preferences.startingValues,
    ...projects.configOf(path).startingValues,
  };
}
