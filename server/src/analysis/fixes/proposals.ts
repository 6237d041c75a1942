// Asks the rules for their fixes, and adapts or drops those that cannot be written. Nothing is validated here.
import { flatMapTask, type Task } from '../../base/task';
import { NO_NODE_TOTALS } from '../../capacity/node-totals';
import type { Subject } from '../../capacity/predictions';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import { BOUNDS, VERTICAL_BOUNDS } from '../../kubernetes/objects/objects';
import { isWithin, parentOrigin, type Origin } from '../../kubernetes/objects/origin';
import { NodeSet } from '../../kubernetes/scheduling/node-set';
import type { Value, ValueRole } from '../../manifest/manifest';
import { adaptToTools } from '../../rules/estimates';
import { DEFAULT_STARTING_VALUES, type Edit, type Fix, type FixContext, type StartingValues } from '../../rules/fix';
import { findIntendedText } from '../../rules/quantity/unit-typos';
import type { Finding } from '../../rules/rule';
import { NOT_MEASURED } from '../../usage/recommendation';
import type { AnalysisContext } from '../context';
import { computeFacts } from '../diagnostics/checker';
import type { LocatedFinding } from '../diagnostics/located-findings';
import type { RuleFinding } from '../diagnostics/rule-finding';
import { isMeasured } from '../measured-use';
import { findManifest, type Workspace } from '../workspace/workspace';

type FactsForFixes = Omit<FixContext, 'starting' | 'memo'>;

const POLICY_ROLES: readonly ValueRole[] = ['hard', ...BOUNDS, ...VERTICAL_BOUNDS];

const NO_FACTS: FactsForFixes = {
  quotaTotals: NO_QUOTA_TOTALS,
  nodes: new NodeSet('', []),
  nodeTotals: NO_NODE_TOTALS,
  measured: NOT_MEASURED,
};

/** Returns a finding's fixes, extended to fields that share its YAML anchor. An inexactly traced finding has none. */
export function* proposeFixes(
  context: AnalysisContext,
  found: LocatedFinding,
  aliasFindings: readonly LocatedFinding[] = [],
): Task<readonly Fix[]> {
  if (!found.location.exact) return [];
  const { path } = found.location.source;
  const aliasFixes = yield* flatMapTask(aliasFindings, (alias) => getRuleFixes(context, alias, path));
  return (yield* getRuleFixes(context, found, path)).map((fix) => ({
    ...fix,
    edits: [fix, ...aliasFixes.filter(({ title }) => title === fix.title)].flatMap(({ edits }) => edits),
  }));
}

/** Returns the fixes that a finding's rule proposes, with the starting values that are configured for `path`. */
export function* getRuleFixes(
  context: AnalysisContext,
  { rule, finding, subject }: RuleFinding,
  path: string,
): Task<readonly Fix[]> {
  const { workspace, services } = context;
  if (!finding.fixes || (rule.dependsOnOthers && involvesWrongUnit(context, finding))) return [];
  const facts = subject ? yield* computeFixFacts(context, subject) : NO_FACTS;
  try {
    const fixes = finding
      .fixes({ ...facts, starting: getStartingValues(workspace, path), memo: services.memo })
      .map((fix) => (changesPolicy(workspace, fix) ? { ...fix, explicitOnly: true } : fix));
    return subject ? adaptFixes(context, subject, fixes) : fixes;
  } catch (error) {
    services.onFailure(`Fixes of rule ${rule.id} on ${path}`, error);
    return [];
  }
}

/** Returns whether a fix changes or removes a bound of a quota, a LimitRange or a VPA, other than to correct it. */
function changesPolicy(workspace: Workspace, { corrects, edits }: Fix): boolean {
  const editsPolicyValue = (edit: Edit): boolean =>
    findManifest(workspace, edit.document)?.manifest.values.some(
      ({ role, amount }) => POLICY_ROLES.includes(role) && isWithin(amount.origin, edit),
    ) === true;
  return !corrects && edits.some(editsPolicyValue);
}

export function computeFixFacts(context: AnalysisContext, subject: Subject): Task<FactsForFixes> {
  const sizingFacts = isMeasured(context, subject) ? (['measured', 'nodes', 'nodeTotals'] as const) : [];
  return computeFacts(context, subject, ['quotaTotals', ...sizingFacts]);
}

/** Adapts fixes to operators and injectors, and drops those that would be sized to suit a wrong unit. */
export function adaptFixes(context: AnalysisContext, subject: Subject, fixes: readonly Fix[]): Fix[] {
  return fixes
    .flatMap((fix) => adaptToTools(subject, fix))
    .filter(({ edits }) => !edits.some((edit) => isBesideWrongUnit(context, edit)));
}

/** Returns whether a finding's documents have a wrong unit. Raising a quota to fit `cpu: 500` would spread the typo. */
function involvesWrongUnit(context: AnalysisContext, finding: Finding): boolean {
  const places = [finding, ...(finding.related ?? []), ...(finding.causes ?? [])];
  return places.some(({ origin }) => listWrongUnits(context, origin).length > 0);
}

/** Returns whether an edit sets a resource whose request or limit in that block has a wrong unit. */
function isBesideWrongUnit(context: AnalysisContext, edit: Edit): boolean {
  return listWrongUnits(context, edit).some(
    ({ key, amount }) => key === edit.path.at(-1) && isWithin(edit, parentOrigin(parentOrigin(amount.origin))),
  );
}

function listWrongUnits({ workspace }: AnalysisContext, { document }: Origin): Value[] {
  return findManifest(workspace, document)?.manifest.values.filter(findIntendedText) ?? [];
}

export function getStartingValues({ projects, inputs }: Workspace, path: string): StartingValues {
  return {
    ...DEFAULT_STARTING_VALUES,
    ...inputs.preferences.startingValues,
    ...projects.getConfig(path).startingValues,
  };
}
