import { flatMapTask, type Task } from '../../base/task';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import { DEFAULT_STARTING_VALUES, type Fix, type StartingValues } from '../../rules/fix';
import { unitSlipOf } from '../../rules/quantity/unit-slips';
import type { Finding } from '../../rules/rule';
import type { AnalysisContext } from '../context';
import type { RuleFinding } from '../diagnostics/checker';
import type { LocatedFinding } from '../diagnostics/located-findings';
import { manifestOf, type Workspace } from '../workspace/workspace';

// What the rules suggest, untried.

/** The fixes for a diagnostic. There are none where the finding's source is not sure. */
export function* proposedFixes(
  context: AnalysisContext,
  found: LocatedFinding,
  sharers: readonly LocatedFinding[] = [],
): Task<readonly Fix[]> {
  if (!found.location.exact) return [];
  const { path } = found.location.source;
  const theirs = yield* flatMapTask(sharers, (other) => fixesOf(context, other, path));
  return (yield* fixesOf(context, found, path)).map((fix) => ({
    ...fix,
    edits: [fix, ...theirs.filter(({ title }) => title === fix.title)].flatMap(({ edits }) => edits),
  }));
}

/** `path` is the file whose starting values count. */
export function* fixesOf(
  context: AnalysisContext,
  { rule, finding, subject }: RuleFinding,
  path: string,
): Task<readonly Fix[]> {
  const { workspace, capacity, services } = context;
  if (!finding.fixes || (rule.together && restsOnWrongUnit(context, finding))) return [];
  const quotaTotals = subject ? yield* capacity.quotaTotalsOf(subject) : NO_QUOTA_TOTALS;
  try {
    return finding.fixes({ starting: startingValuesAt(workspace, path), quotaTotals });
  } catch (error) {
    services.onFailure(`Fixes of rule ${rule.id} on ${path}`, error);
    return [];
  }
}

/** A quota that is raised to fit `cpu: 500` would only spread the slip. */
function restsOnWrongUnit({ workspace }: AnalysisContext, finding: Finding): boolean {
  return [finding, ...(finding.related ?? []), ...(finding.causes ?? [])].some(({ origin }) =>
    manifestOf(workspace, origin.document)?.manifest.values.some((value) => unitSlipOf(value)),
  );
}

export function startingValuesAt({ projects, inputs }: Workspace, path: string): StartingValues {
  return {
    ...DEFAULT_STARTING_VALUES,
    ...inputs.preferences.startingValues,
    ...projects.configOf(path).startingValues,
  };
}
