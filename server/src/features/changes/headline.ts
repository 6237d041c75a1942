// The one sentence that a review opens with.
import {
  isSameUse,
  type ChangeModel,
  type EnvironmentChange,
  type FindingChange,
  type Growth,
  type NamespaceChange,
  type QuotaLineUse,
} from '../../analysis/change-model';
import type { Diagnostic } from '../../analysis/results';
import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { display, listed, listedBriefly, nounOf, plural } from '../../kubernetes/units';
import { notRendered } from '../../rules/engine-rules';
import { clusterCapacity } from '../../rules/scheduling/cluster-capacity';
import { unschedulable } from '../../rules/scheduling/unschedulable';
import { roughCost, type Cost } from '../cost';
import { titleOfNotCounted } from '../not-counted';
import { costOfGrowth } from './growth';
import { listChangedSizes } from './not-compared-lines';

const MOST_NAMED = 2;
const ORDER = ['memory', 'cpu', 'gpu', 'storage'];

export interface Headline {
  readonly text: string;
  /** Something that ran will not run any more, or that cannot be ruled out. */
  readonly isTrouble: boolean;
}

export function headlineOf(model: ChangeModel): Headline {
  const told = byImportance(model.environments)
    .map((environment) => ({ environment, clause: clauseOn(environment) }))
    .filter(({ clause }) => clause !== undefined);
  const named = told.slice(0, told.length > MOST_NAMED ? 1 : MOST_NAMED);
  const rest = told.slice(named.length);
  const troubled = rest.filter(({ environment }) => isTroubled(environment)).length;
  const unknown = [...new Set(allNotCompared(model).map(titleOfNotCounted))];
  const findings = countsOf(model.findings);
  const clauses = [
    ...named.map(({ clause = '' }) => clause),
    ...(rest.length > 0
      ? [`${rest.length} other environments change too${troubled > 0 ? `, ${troubled} of them into trouble` : ''}`]
      : []),
    ...(findings ? [`${told.length > 0 ? 'elsewhere it' : 'The change'} ${findings}`] : []),
  ];
  const { length: unchecked } = listChangedSizes(allNotCompared(model));
  if (unchecked > 0) clauses.push(`${plural(unchecked, 'changed size')} could not be checked`);
  if (clauses.length === 0)
    clauses.push(
      unknown.length + model.notCounted.length > 0
        ? 'Nothing that is counted changes'
        : 'No change to capacity, quotas or findings',
    );
  if (unknown.length > 0) clauses.push(`${listedBriefly(unknown, MOST_NAMED)} could not be compared`);
  return {
    text: `${clauses.join('; ')}.`,
    isTrouble:
      model.environments.some(isTroubled) ||
      model.findings.some(isNewError) ||
      allNotCompared(model).some(({ isBlocking }) => isBlocking),
  };
}

/** Trouble first, and then what costs or saves the most. */
function byImportance<T extends EnvironmentChange | NamespaceChange>(changes: readonly T[]): T[] {
  return changes
    .map((change) => ({ change, trouble: Number(isTroubled(change)), weight: weightOf(change) }))
    .sort((left, right) => right.trouble - left.trouble || right.weight - left.weight)
    .map(({ change }) => change);
}

export function namespacesByImportance({ environments }: ChangeModel): NamespaceChange[] {
  return byImportance(environments).flatMap(({ namespaces }) => byImportance(namespaces));
}

export function allFindings({ environments, findings }: ChangeModel): FindingChange[] {
  return [...environments.flatMap(({ namespaces }) => namespaces.flatMap((one) => one.findings)), ...findings];
}

export function listNewOrWorse(model: ChangeModel): Diagnostic[] {
  return allFindings(model).flatMap(({ status, diagnostic }) => (status === 'cured' ? [] : diagnostic));
}

export function allNotCompared({ environments, notCompared }: ChangeModel): ChangeModel['notCompared'] {
  return [...environments.flatMap(({ namespaces }) => namespaces.flatMap((one) => one.notCompared)), ...notCompared];
}

export function isOver(use: QuotaLineUse | undefined): boolean {
  return use?.allowed !== undefined && use.used.nanos > use.allowed;
}

function clauseOn({ target, growth, namespaces }: EnvironmentChange): string | undefined {
  const cost = costOfGrowth(growth, target.prices);
  const size = sizeOf(growth, namespaces);
  const isMixed = [...growth.requests.values()].some((nanos) => nanos < 0n);
  const price = cost && describeCost(cost, isMixed) + (growth.hasJobs ? ' without Jobs' : '');
  const parts = size ? [size, ...(price ? [price] : [])] : [];
  const ending = fitOf(namespaces) ?? countsOf(namespaces.flatMap(({ findings }) => findings));
  const isQuotaChanged = namespaces.some(({ quotaLines }) =>
    quotaLines.some(({ before, after }) => before?.allowed !== after?.allowed),
  );
  if (parts.length === 0 && !ending) return isQuotaChanged ? `${target.title} changes its quota` : undefined;
  return `${target.title} ${[...parts, ...(ending ? [parts.length > 0 ? `and ${ending}` : ending] : [])].join(', ')}`;
}

function sizeOf(
  { requests, onEachNode, pods, mostPods, unknown }: Growth,
  namespaces: readonly NamespaceChange[],
): string | undefined {
  const phrasesOf = (differences: ReadonlyMap<string, bigint>): string[] =>
    ORDER.flatMap((resource) => {
      const nanos = differences.get(resource);
      const less = isMeasuredInBytes(resource) || resource === 'cpu' ? 'less' : 'fewer';
      return nanos
        ? [`${display(resource, nanos < 0n ? -nanos : nanos)} ${nanos < 0n ? less : 'more'} ${nounOf(resource)}`]
        : [];
    });
  const amounts = [
    ...phrasesOf(requests),
    ...(onEachNode.size > 0 ? [`${listed(phrasesOf(onEachNode))} on each node`] : []),
  ];
  const podsMore = (difference: number): string =>
    plural(Math.abs(difference), `${difference < 0 ? 'fewer' : 'more'} pod`);
  const unknowns = `${plural(unknown, 'workload')} by an amount that is not known`;
  const count = namespaces.flatMap(({ workloads }) => workloads).length;
  if (amounts.length > 0) return `requests ${listed(amounts)}${unknown > 0 ? ` (and changes ${unknowns})` : ''}`;
  if (unknown > 0) return `changes ${unknowns}`;
  if (pods !== 0) return `runs ${podsMore(pods)} and requests as much as before`;
  if (mostPods !== 0) return `may scale to ${podsMore(mostPods)}`;
  return count > 0 ? `changes ${plural(count, 'workload')} and requests as much as before` : undefined;
}

/** After "requests more", the cost needs no "more" of its own. */
function describeCost({ least, most, currency }: Cost, isMixed: boolean): string {
  const about = (low: number, high: number): string =>
    low === 0
      ? `up to about ${roughCost({ least: high, most: high, currency })}`
      : `about ${roughCost({ least: low, most: high, currency })}`;
  if (least >= 0) return `${about(least, most)} a month${isMixed ? ' more' : ''}`;
  if (most <= 0) return `${about(-most, -least)} a month less`;
  return `from ${about(-least, -least)} a month less to ${about(most, most)} more`;
}

/** The worst news first. */
function fitOf(namespaces: readonly NamespaceChange[]): string | undefined {
  const wasOver = ({ quotaLines }: NamespaceChange): boolean => quotaLines.some(({ before }) => isOver(before));
  const over = namespaces.filter(({ quotaLines }) => quotaLines.some((line) => isOver(line.after) && !isSameUse(line)));
  const fresh = over.filter((one) => !wasOver(one));
  const note = (fresh.length > 0 ? fresh : over).every(({ hasEstimates }) => hasEstimates) ? ' (an estimate)' : '';
  const didFit = ({ quotaLines, before: { pods } }: NamespaceChange): boolean =>
    pods.count > 0 && quotaLines.every(({ before }) => !before || isSureToFit(before));
  if (fresh.length > 0) return `${fresh.some(didFit) ? 'no longer fits' : 'does not fit'} its quota${note}`;
  if (namespaces.some(({ findings }) => findings.some(isNewShortage))) return 'no longer fits its nodes';
  if (over.length > 0) return `still does not fit its quota${note}`;
  if (namespaces.some(({ findings }) => findings.some(isNewError))) return undefined;
  const troubled = namespaces.filter(wasOver);
  const fitsNow = ({ quotaLines }: NamespaceChange): boolean =>
    quotaLines.some(({ after }) => after) && quotaLines.every(({ after }) => !after || isSureToFit(after));
  return troubled.length > 0 && troubled.every(fitsNow) ? 'fits its quota again' : undefined;
}

function isSureToFit(use: QuotaLineUse): boolean {
  return use.isComplete && use.used.exact && use.allowed !== undefined && !isOver(use);
}

/** "has 2 new errors", for the most severe kind. */
function countsOf(all: readonly FindingChange[]): string | undefined {
  // The sentence already ends with what could not be compared.
  const findings = all.filter(({ diagnostic }) => diagnostic.rule !== notRendered || diagnostic.severity === 'error');
  const added = findings.filter(({ status }) => status !== 'cured');
  const [severity] = (['error', 'warning'] as const).filter((one) =>
    added.some(({ diagnostic }) => diagnostic.severity === one),
  );
  const own = added.filter(({ diagnostic }) => diagnostic.severity === (severity ?? diagnostic.severity));
  const statuses = listed([...new Set(own.map(({ status }) => status))].sort(), 'or');
  if (own.length > 0) return `has ${plural(own.length, `${statuses} ${severity ?? 'note'}`)}`;
  return findings.length > 0 ? `cures ${plural(findings.length, 'finding')}` : undefined;
}

export function isNewError({ status, diagnostic }: FindingChange): boolean {
  return status !== 'cured' && diagnostic.severity === 'error';
}

function isNewShortage({ status, diagnostic: { rule } }: FindingChange): boolean {
  return status === 'new' && (rule === unschedulable || rule === clusterCapacity);
}

function isTroubled(change: EnvironmentChange | NamespaceChange): boolean {
  return ('namespaces' in change ? change.namespaces : [change]).some(
    ({ findings, quotaLines }) =>
      findings.some((one) => isNewError(one) || isNewShortage(one)) ||
      quotaLines.some(({ before, after }) => isOver(after) && !isOver(before)),
  );
}

function weightOf({ growth, target }: EnvironmentChange | NamespaceChange): number {
  const { least = 0, most = 0 } = costOfGrowth(growth, target.prices) ?? {};
  return Math.max(Math.abs(least), Math.abs(most));
}
