import { flatMapTask, type Task } from '../../base/task';
import { NO_NODE_TOTALS } from '../../capacity/node-totals';
import type { Subject } from '../../capacity/predictions';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import { BOUNDS, VERTICAL_BOUNDS } from '../../kubernetes/objects/objects';
import { isWithin, parentOf, type Origin } from '../../kubernetes/objects/origin';
import { NodeSet } from '../../kubernetes/scheduling/node-set';
import type { Value, ValueRole } from '../../manifest/manifest';
import { forItsTools } from '../../rules/estimates';
import { DEFAULT_STARTING_VALUES, type Edit, type Fix, type FixContext, type StartingValues } from '../../rules/fix';
import { meantBy } from '../../rules/quantity/unit-typos';
import type { Finding } from '../../rules/rule';
import { NOT_MEASURED } from '../../usage/advice';
import type { AnalysisContext } from '../context';
import { factsFor, type RuleFinding } from '../diagnostics/checker';
import type { LocatedFinding } from '../diagnostics/located-findings';
import { isMeasured } from '../measured-use';
import { manifestOf, type Workspace } from '../workspace/workspace';

// What the rules suggest, untried.

type FactsForFixes = Omit<FixContext, 'starting'>;

const POLICY_ROLES: readonly ValueRole[] = ['hard', ...BOUNDS, ...VERTICAL_BOUNDS];

const NO_FACTS: FactsForFixes = {
  quotaTotals: NO_QUOTA_TOTALS,
  nodes: new NodeSet('', []),
  nodeTotals: NO_NODE_TOTALS,
  measured: NOT_MEASURED,
};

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
  const { workspace, services } = context;
  if (!finding.fixes || (rule.dependsOnOthers && restsOnWrongUnit(context, finding))) return [];
  const facts = subject ? yield* factsForFixes(context, subject) : NO_FACTS;
  try {
    const fixes = finding
      .fixes({ ...facts, starting: startingValuesAt(workspace, path) })
      .map((fix) => (changesPolicy(workspace, fix) ? { ...fix, onRequest: true } : fix));
    return subject ? asWritable(context, subject, fixes) : fixes;
  } catch (error) {
    services.onFailure(`Fixes of rule ${rule.id} on ${path}`, error);
    return [];
  }
}

/** Whether a fix changes or removes a bound of a quota, a LimitRange or a VPA, other than by correcting a typo. */
function changesPolicy(workspace: Workspace, { corrects, edits }: Fix): boolean {
  const editsPolicyValue = (edit: Edit): boolean =>
    manifestOf(workspace, edit.document)?.manifest.values.some(
      ({ role, amount }) => POLICY_ROLES.includes(role) && isWithin(amount.origin, edit),
    ) === true;
  return !corrects && edits.some(editsPolicyValue);
}

export function factsForFixes(context: AnalysisContext, subject: Subject): Task<FactsForFixes> {
  const forSizing = isMeasured(context, subject) ? (['measured', 'nodes', 'nodeTotals'] as const) : [];
  return factsFor(context, subject, ['quotaTotals', ...forSizing]);
}

export function asWritable(context: AnalysisContext, subject: Subject, fixes: readonly Fix[]): Fix[] {
  return fixes
    .flatMap((fix) => forItsTools(subject, fix))
    .filter(({ edits }) => !edits.some((edit) => isBesideWrongUnit(context, edit)));
}

/** A quota that is raised to fit `cpu: 500` would only spread the slip. */
function restsOnWrongUnit(context: AnalysisContext, finding: Finding): boolean {
  const places = [finding, ...(finding.related ?? []), ...(finding.causes ?? [])];
  return places.some(({ origin }) => wrongUnitsIn(context, origin).length > 0);
}

/** Nor is a request or a limit chosen to suit one. */
function isBesideWrongUnit(context: AnalysisContext, edit: Edit): boolean {
  return wrongUnitsIn(context, edit).some(
    ({ key, amount }) => key === edit.path.at(-1) && isWithin(edit, parentOf(parentOf(amount.origin))),
  );
}

function wrongUnitsIn({ workspace }: AnalysisContext, { document }: Origin): Value[] {
  return manifestOf(workspace, document)?.manifest.values.filter(meantBy) ?? [];
}

export function startingValuesAt({ projects, inputs }: Workspace, path: string): StartingValues {
  return {
    ...DEFAULT_STARTING_VALUES,
    ...inputs.preferences.startingValues,
    ...projects.configOf(path).startingValues,
  };
}
