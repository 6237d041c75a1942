// Writes the sentence that summarises a change, and lists the parts of a change in order of importance.
import {
  isSameUse,
  type ChangeModel,
  type EnvironmentChange,
  type FindingChange,
  type NamespaceChange,
  type QuotaLineUse,
} from '../../analysis/change-model';
import type { Diagnostic } from '../../analysis/results';
import { groupBy } from '../../base/collections';
import { display, joinBriefly, joinWords, plural, resourceNoun } from '../../kubernetes/formatting';
import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { notRendered } from '../../rules/engine-rules';
import { clusterCapacity } from '../../rules/scheduling/cluster-capacity';
import { unschedulable } from '../../rules/scheduling/unschedulable';
import { formatRoundedCost, type Cost } from '../cost';
import { formatNotCountedTitle } from '../not-counted';
import { listChangedSizes } from './not-compared-lines';
import { computeCostChange } from './presentation';

const MAX_NAMED = 2;
const RESOURCE_ORDER = ['memory', 'cpu', 'gpu', 'storage'];

export interface Headline {
  readonly text: string;
  /** True if something that ran before will no longer run, or if that cannot be ruled out. */
  readonly isTrouble: boolean;
}

export function buildHeadline(model: ChangeModel): Headline {
  const gaps = listAllNotCompared(model);
  const deployed = model.environments.filter(({ target }) => !target.notDeployed);
  const undeployed = model.environments.filter(({ target }) => target.notDeployed);
  const clauses = describeEnvironments(deployed);
  const otherFindings = undeployed.flatMap(({ namespaces }) => namespaces.flatMap(({ findings }) => findings));
  const findings = describeFindingCounts([...model.findings, ...otherFindings]);
  if (findings) clauses.push(`${clauses.length > 0 ? 'elsewhere, the change' : 'The change'} ${findings}`);
  for (const clause of describeUndeployed(undeployed, deployed.length > 0))
    clauses.push(`${clauses.length > 0 ? 'resource settings' : 'Resource settings'} changed in ${clause}`);
  const { length: unchecked } = listChangedSizes(gaps);
  if (unchecked > 0) clauses.push(`${plural(unchecked, 'changed resource setting')} could not be checked`);
  const isComplete = gaps.length + model.notCounted.length === 0;
  if (clauses.length === 0)
    clauses.push(
      isComplete ? 'No change to capacity, quotas or findings' : 'No change to the workloads that were counted',
    );
  const titles = [...new Set(gaps.map(formatNotCountedTitle))];
  if (titles.length > 0) clauses.push(`${joinBriefly(titles, MAX_NAMED)} could not be compared`);
  const hasProblem = model.environments.some(hasNewProblem) || model.findings.some(isNewError);
  return { text: `${clauses.join('; ')}.`, isTrouble: hasProblem || gaps.some(({ isBlocking }) => isBlocking) };
}

/** Returns a clause for each environment or, if there are many, for the most important one and for the rest. */
function describeEnvironments(environments: readonly EnvironmentChange[]): string[] {
  const [first, ...rest] = sortByImportance(environments).filter(describeEnvironment);
  if (!first) return [];
  const named = [first, ...(rest.length < MAX_NAMED ? rest : [])].flatMap(
    (change) => describeEnvironment(change) ?? [],
  );
  if (rest.length < MAX_NAMED) return named;
  const { length: count } = rest.filter(hasNewProblem);
  return [
    ...named,
    `${rest.length} other environments also change${count > 0 ? `, ${count} of them with new problems` : ''}`,
  ];
}

/** Names the targets that are no environment, without amounts. Beside an environment, only unreached ones matter. */
function describeUndeployed(changes: readonly EnvironmentChange[], hasEnvironment: boolean): string[] {
  const resized = changes.filter(({ namespaces }) =>
    namespaces.some(({ workloads, quotaLines }) => workloads.length > 0 || !quotaLines.every(isSameUse)),
  );
  const byReach = groupBy(resized, ({ target }) => target.notDeployed === 'unreached');
  return [...byReach].flatMap(([isUnreached, group]) => {
    const titles = joinBriefly(
      group.map(({ target }) => target.title),
      MAX_NAMED,
    );
    if (isUnreached) return `${titles}, which ${group.length === 1 ? 'is' : 'are'} not known to be deployed`;
    return hasEnvironment ? [] : `${titles}, which ${group.length === 1 ? 'is' : 'are'} not deployed`;
  });
}

/** Sorts changes with new problems first, then environments, and then by the size of the change in cost. */
function sortByImportance<T extends EnvironmentChange | NamespaceChange>(changes: readonly T[]): T[] {
  return changes
    .map((change) => ({ change, trouble: Number(hasNewProblem(change)), weight: measureCostChange(change) }))
    .sort(
      (left, right) =>
        right.trouble - left.trouble ||
        Number(!right.change.target.notDeployed) - Number(!left.change.target.notDeployed) ||
        right.weight - left.weight,
    )
    .map(({ change }) => change);
}

export function listNamespacesByImportance({ environments }: ChangeModel): NamespaceChange[] {
  return sortByImportance(environments).flatMap(({ namespaces }) => sortByImportance(namespaces));
}

/** Lists the parts of a change that have findings and gaps: each namespace, and last the change itself. */
function listParts(model: ChangeModel): (NamespaceChange | ChangeModel)[] {
  return [...model.environments.flatMap(({ namespaces }) => namespaces), model];
}

export function listAllFindings(model: ChangeModel): FindingChange[] {
  return listParts(model).flatMap(({ findings }) => findings);
}

export function listNewOrWorse(model: ChangeModel): Diagnostic[] {
  return listAllFindings(model).flatMap(({ status, diagnostic }) => (status === 'cured' ? [] : diagnostic));
}

export function listAllNotCompared(model: ChangeModel): ChangeModel['notCompared'] {
  return listParts(model).flatMap(({ notCompared }) => notCompared);
}

export function isOver(use: QuotaLineUse | undefined): boolean {
  return use?.allowed !== undefined && use.used.nanos > use.allowed;
}

/** Returns a clause such as "prod requests 2 more CPU, and no longer fits its quota". */
function describeEnvironment(change: EnvironmentChange): string | undefined {
  const { target, growth, namespaces } = change;
  const cost = computeCostChange(growth, target.prices);
  const size = describeGrowth(change);
  const price = cost && describeCost(cost) + (growth.hasJobs ? ' excluding Jobs' : '');
  const parts = size ? [size, ...(price ? [price] : [])] : [];
  const ending = describeFit(namespaces) ?? describeFindingCounts(namespaces.flatMap(({ findings }) => findings));
  const isQuotaChanged = namespaces.some(({ quotaLines }) =>
    quotaLines.some(({ before, after }) => before?.allowed !== after?.allowed),
  );
  if (parts.length === 0 && !ending) return isQuotaChanged ? `${target.title} changes its quota` : undefined;
  return `${target.title} ${[...parts, ...(ending ? [parts.length > 0 ? `and ${ending}` : ending] : [])].join(', ')}`;
}

function describeGrowth({ growth, namespaces }: EnvironmentChange): string | undefined {
  const { requests, onEachNode, pods, mostPods, unknownWorkloadCount } = growth;
  const describeAmounts = (differences: ReadonlyMap<string, bigint>): string[] =>
    RESOURCE_ORDER.flatMap((resource) => {
      const nanos = differences.get(resource);
      if (!nanos) return [];
      const less = isMeasuredInBytes(resource) || resource === 'cpu' ? 'less' : 'fewer';
      return `${display(resource, nanos < 0n ? -nanos : nanos)} ${nanos < 0n ? less : 'more'} ${resourceNoun(resource)}`;
    });
  const amounts = [
    ...describeAmounts(requests),
    ...(onEachNode.size > 0 ? [`${joinWords(describeAmounts(onEachNode))} on each node`] : []),
  ];
  const describePods = (difference: number): string =>
    plural(Math.abs(difference), `${difference < 0 ? 'fewer' : 'more'} pod`);
  const unknowns = `${plural(unknownWorkloadCount, 'workload')} by an unknown amount`;
  const count = namespaces.flatMap(({ workloads }) => workloads).length;
  if (amounts.length > 0)
    return `requests ${joinWords(amounts)}${unknownWorkloadCount > 0 ? ` (and changes ${unknowns})` : ''}`;
  if (unknownWorkloadCount > 0) return `changes ${unknowns}`;
  if (pods !== 0) return `runs ${describePods(pods)} with the same total requests`;
  if (mostPods !== 0) return `may scale to ${describePods(mostPods)}`;
  return count > 0 ? `changes ${plural(count, 'workload')} with the same total requests` : undefined;
}

function describeCost({ least, most, currency }: Cost): string {
  const approximate = (low: number, high: number): string =>
    low === 0
      ? `up to about ${formatRoundedCost({ least: high, most: high, currency })}`
      : `about ${formatRoundedCost({ least: low, most: high, currency })}`;
  if (least >= 0) return `${approximate(least, most)} more per month`;
  if (most <= 0) return `${approximate(-most, -least)} less per month`;
  return `from ${approximate(-least, -least)} less to ${approximate(most, most)} more per month`;
}

/** Returns the most serious statement about whether the namespaces fit their quotas and nodes. */
function describeFit(namespaces: readonly NamespaceChange[]): string | undefined {
  const wasOver = ({ quotaLines }: NamespaceChange): boolean => quotaLines.some(({ before }) => isOver(before));
  const over = namespaces.filter(({ quotaLines }) => quotaLines.some((line) => isOver(line.after) && !isSameUse(line)));
  const newlyOver = over.filter((namespace) => !wasOver(namespace));
  const isEstimate = (newlyOver.length > 0 ? newlyOver : over).every(({ hasEstimates }) => hasEstimates);
  const note = isEstimate ? ' (estimated)' : '';
  const didFit = ({ quotaLines, before: { pods } }: NamespaceChange): boolean =>
    pods.count > 0 && quotaLines.every(({ before }) => !before || isSureToFit(before));
  if (newlyOver.length > 0) return `${newlyOver.some(didFit) ? 'no longer fits' : 'does not fit'} its quota${note}`;
  if (namespaces.some(({ findings }) => findings.some(isNewShortage))) return 'no longer fits on its nodes';
  if (over.length > 0) return `still does not fit its quota${note}`;
  if (namespaces.some(({ findings }) => findings.some(isNewError))) return undefined;
  const previouslyOver = namespaces.filter(wasOver);
  const fitsNow = ({ quotaLines }: NamespaceChange): boolean =>
    quotaLines.some(({ after }) => after) && quotaLines.every(({ after }) => !after || isSureToFit(after));
  return previouslyOver.length > 0 && previouslyOver.every(fitsNow) ? 'fits its quota again' : undefined;
}

function isSureToFit(use: QuotaLineUse): boolean {
  return use.isComplete && use.used.exact && use.allowed !== undefined && !isOver(use);
}

/** Counts the new or worse findings of the highest severity, as in "has 2 new errors", or else the resolved ones. */
function describeFindingCounts(changes: readonly FindingChange[]): string | undefined {
  // The headline already ends with what could not be compared, so findings that repeat this are not counted.
  const findings = changes.filter(
    ({ diagnostic }) => diagnostic.rule !== notRendered || diagnostic.severity === 'error',
  );
  const added = findings.filter(({ status }) => status !== 'cured');
  const severity = (['error', 'warning'] as const).find((level) =>
    added.some(({ diagnostic }) => diagnostic.severity === level),
  );
  const mostSevere = added.filter(({ diagnostic }) => diagnostic.severity === (severity ?? diagnostic.severity));
  const statuses = joinWords([...new Set(mostSevere.map(({ status }) => status))].sort(), 'or');
  if (mostSevere.length > 0) return `has ${plural(mostSevere.length, `${statuses} ${severity ?? 'note'}`)}`;
  return findings.length > 0 ? `fixes ${plural(findings.length, 'finding')}` : undefined;
}

export function isNewError({ status, diagnostic }: FindingChange): boolean {
  return status !== 'cured' && diagnostic.severity === 'error';
}

function isNewShortage({ status, diagnostic: { rule } }: FindingChange): boolean {
  return status === 'new' && (rule === unschedulable || rule === clusterCapacity);
}

function hasNewProblem(change: EnvironmentChange | NamespaceChange): boolean {
  return ('namespaces' in change ? change.namespaces : [change]).some(
    ({ findings, quotaLines }) =>
      findings.some((finding) => isNewError(finding) || isNewShortage(finding)) ||
      quotaLines.some(({ before, after }) => isOver(after) && !isOver(before)),
  );
}

function measureCostChange({ growth, target }: EnvironmentChange | NamespaceChange): number {
  const { least = 0, most = 0 } = computeCostChange(growth, target.prices) ?? {};
  return Math.max(Math.abs(least), Math.abs(most));
}
