// Writes the sentences that open a report: what is requested, and whether it fits the quotas and the nodes.
import { FIT_RULES, type FitFinding, type NodesEntry, type WorkloadEntry } from '../../analysis/report-model';
import { joinBriefly, joinWords, plural, resourceNoun } from '../../kubernetes/formatting';
import { toExactTotal } from '../../kubernetes/objects/amount';
import { computePercent, formatAmounts, formatPercent } from '../figures';
import type { Section } from './sections';
import type { FitVerdict, OverviewRow } from './view';

const MAX_NAMED = 3;

/** Each phrase is followed by the names of the affected workloads. */
const FIT_PHRASES: Record<FitFinding['rule'], string> = {
  'limit-range': 'a LimitRange rejects',
  'quota-requires': 'a quota rejects',
  'quota-exceeded': 'too little quota for',
  unschedulable: 'too little room on the nodes for',
  'cluster-capacity': 'the nodes are short of capacity for',
  'cluster-headroom': 'at the last import, too little was left in the cluster for',
  'rollout-blocked': 'a quota blocks the rolling update of',
  'hpa-exceeds-quota': 'a quota stops the autoscaler of',
  'vpa-bounds': 'the VPA bounds do not fit for',
};

/** Counts the pods of a workload that are rejected, and the admitted ones that stay Pending. */
export function countShortfall(workload: WorkloadEntry): { refused: number; pending: number } {
  const { replicas = 1, admittedTogether: admitted, scheduledTogether: scheduled } = workload;
  if (admitted === undefined) return { refused: 0, pending: 0 };
  return { refused: Math.max(0, replicas - admitted), pending: Math.max(0, admitted - (scheduled ?? admitted)) };
}

export function findFullestQuotaLine({ quotas }: Section): OverviewRow['quota'] {
  const lines = quotas.flatMap((quota) =>
    quota.lines.flatMap(({ key, allowed, steady: { total } }) => {
      if (allowed === undefined) return [];
      const isExact = quota.isComplete && total.exact;
      return { key, percent: computePercent(total.nanos, allowed), over: total.nanos > allowed, isExact };
    }),
  );
  const [fullest] = lines.sort((left, right) => Number(right.over) - Number(left.over) || right.percent - left.percent);
  if (!fullest) return undefined;
  const { key, percent, over, isExact } = fullest;
  const bound = isExact || !Number.isFinite(percent) ? '' : '≥';
  const share = percent === 0 && !isExact ? 'unknown' : bound + formatPercent(percent);
  return { text: `${key} ${share}`, order: Math.min(percent, Number.MAX_VALUE), over };
}

/** Lists the resources of which more is requested than the nodes can allocate. */
function listNodeShortages({ nodes }: Section): NodesEntry['lines'] {
  return nodes
    .flatMap(({ lines }) => lines)
    .filter(
      ({ allocatable, requests: { total }, elsewhere }) =>
        // `elsewhere` is what other folders request of the same nodes.
        total.nanos > 0n && total.nanos + elsewhere > (allocatable ?? Infinity),
    );
}

/** Describes each problem of a section in a few words, except for an exceeded quota, which has a column of its own. */
export function listProblems(section: Section): string[] {
  const shortfalls = section.workloads.filter(({ isDuplicate }) => !isDuplicate).map(countShortfall);
  const [refused = 0, pending = 0] = (['refused', 'pending'] as const).map((outcome) =>
    shortfalls.reduce((sum, shortfall) => sum + shortfall[outcome], 0),
  );
  const shortages = listNodeShortages(section);
  // A shortage is shared if this section's requests would fit without those of other folders.
  const isShared = shortages.some(({ allocatable = 0n, requests }) => requests.total.nanos <= allocatable);
  const resources = joinWords([...new Set(shortages.map(({ resource }) => resourceNoun(resource)))]);
  const problems = [
    ...(refused > 0 ? [`${plural(refused, 'pod')} refused`] : []),
    ...(pending > 0 ? [`${plural(pending, 'pod')} Pending`] : []),
    ...(shortages.length > 0 ? [`nodes short of ${resources}${isShared ? ', with other folders' : ''}`] : []),
  ].map((problem) => (hasEstimates(section) ? `${problem} (estimated)` : problem));
  return problems.length > 0 || findFullestQuotaLine(section)?.over ? problems : describeFitFindings(section);
}

/** A fit rule can have a finding although all totals fit, for example on a blocked rolling update. */
function describeFitFindings({ fitFindings }: Section): string[] {
  return FIT_RULES.flatMap((id) => {
    const names = new Set(fitFindings.flatMap(({ rule, name }) => (rule === id ? name : [])));
    return names.size > 0 ? `${FIT_PHRASES[id]} ${joinBriefly([...names], 2)}` : [];
  });
}

export function buildSectionVerdict(section: Section): FitVerdict {
  const { entry } = section;
  const { pods, requests, isComplete } = entry;
  const lowerBounds = new Map([...requests].map(([name, total]) => [name, toExactTotal(total)]));
  const amounts = joinWords(formatAmounts(lowerBounds));
  const podsPhrase = pods.exact && isComplete ? plural(pods.count, 'pod') : `At least ${plural(pods.count, 'pod')}`;
  const sentenceStart =
    pods.count === 0 && !pods.exact ? 'Its pods request' : `${podsPhrase} ${pods.count === 1 ? 'requests' : 'request'}`;
  const inexact = amounts ? `at least ${amounts}` : 'an amount that is not known';
  const requested = isExact(section) ? amounts || 'nothing' : inexact;
  const summary = section.workloads.length > 0 ? `${sentenceStart} ${requested}.` : 'No workload was counted.';
  const problems = listAllProblems(section);
  if (problems.length > 0)
    return { summary, answer: `${describeFailure([section])}: ${problems.join('; ')}.`, isTrouble: true };
  return { summary, answer: describeFit([section], entry.isComplete), isTrouble: false };
}

export function buildOverallVerdict(sections: readonly Section[], isComplete: boolean): FitVerdict {
  const [only, second] = sections;
  const verb = isComplete ? 'found' : 'counted';
  if (!only) return { summary: `No workloads or quotas were ${verb}.`, answer: '', isTrouble: false };
  // Something uncounted may belong to no environment, so the report can be incomplete although its only section is not.
  if (!second)
    return buildSectionVerdict({ ...only, entry: { ...only.entry, isComplete: isComplete && only.entry.isComplete } });
  const count = sections.flatMap(({ workloads }) => workloads).filter(({ isDuplicate }) => !isDuplicate).length;
  const noun = sections.some(({ entry }) => entry.target.notDeployed) ? 'targets' : 'environments';
  const summary = `${plural(count, 'workload')} ${isComplete ? '' : 'counted '}in ${sections.length} ${noun}.`;
  const withProblems = sections.filter((section) => listAllProblems(section).length > 0);
  if (withProblems.length === 0) return { summary, answer: describeFit(sections, isComplete), isTrouble: false };
  return { summary, answer: `${describeFailure(withProblems)} ${describeWhere(withProblems)}.`, isTrouble: true };
}

function listAllProblems(section: Section): string[] {
  const quota = findFullestQuotaLine(section);
  return [...(quota?.over ? [`quota exceeded, ${quota.text}`] : []), ...listProblems(section)];
}

/** False if the failure depends on an assumption, on an estimate, or only on how pods are packed onto the nodes. */
function isSureToFail(section: Section): boolean {
  const certain = section.workloads.filter(({ assumption, isEstimate }) => !assumption && !isEstimate);
  const isBeyondBounds =
    !hasEstimates(section) && (findFullestQuotaLine(section)?.over === true || listNodeShortages(section).length > 0);
  const failsAlone = ({ replicas = 1, admitted = replicas, schedulable = admitted }: WorkloadEntry): boolean =>
    schedulable < replicas;
  return certain.some(failsAlone) || (isBeyondBounds && (certain.length > 0 || section.workloads.length === 0));
}

function hasEstimates({ workloads }: Section): boolean {
  return workloads.some(({ isEstimate }) => isEstimate);
}

function describeFailure(withProblems: readonly Section[]): string {
  return withProblems.some(isSureToFail) ? 'Some of it will not run' : 'Some of it may not run';
}

/** Ends the sentence that `describeFailure` begins. */
function describeWhere(withProblems: readonly Section[]): string {
  const [sure, unsure] = [withProblems.filter(isSureToFail), withProblems.filter((section) => !isSureToFail(section))];
  return sure.length > 0 && unsure.length > 0
    ? `in ${nameSections(sure)}, and may not in ${nameSections(unsure)}`
    : `in ${nameSections(withProblems)}`;
}

/** Says that everything fits, and into what, because fitting means nothing without a quota or a node. */
function describeFit(sections: readonly Section[], isComplete: boolean): string {
  const withWorkloads = sections.filter(({ workloads }) => workloads.length > 0);
  if (withWorkloads.length === 0) return '';
  const bounded = withWorkloads.filter(({ quotas, nodes }) => quotas.length + nodes.length > 0);
  const noBounds = `No quota${withWorkloads.some(({ namespace }) => namespace === undefined) ? ' or node' : ''} is in view`;
  if (bounded.length === 0) return `${noBounds}, so whether it fits is not known.`;
  const kinds = (['quotas', 'nodes'] as const).filter((kind) => bounded.some((section) => section[kind].length > 0));
  const bounds = joinWords(kinds);
  const isKnown = isComplete && bounded.every(isExact);
  if (bounded.length === withWorkloads.length)
    return `${isKnown ? 'It all' : 'What is known of it'} fits the ${bounds} in view.`;
  const fitting = isKnown
    ? `${nameSections(bounded)} ${bounded.length === 1 ? 'fits' : 'fit'}`
    : `What is known of ${nameSections(bounded)} fits`;
  return `${fitting} the ${bounds} in view. ${noBounds} for the rest.`;
}

function isExact({ entry: { isComplete, pods, requests } }: Section): boolean {
  return isComplete && pods.exact && [...requests.values()].every(({ exact }) => exact);
}

function nameSections(sections: readonly Section[]): string {
  return sections.length > MAX_NAMED
    ? `${sections.length} of them`
    : joinWords(sections.map(({ entry }) => entry.target.title));
}
