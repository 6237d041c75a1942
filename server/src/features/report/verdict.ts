// Writes the sentences that open a report: what is requested, and whether it fits the quotas and the nodes.
import { FIT_RULES, type NodesEntry, type WorkloadEntry, type Sum } from '../../analysis/report-model';
import { joinBriefly, joinWords, plural, resourceNoun } from '../../kubernetes/formatting';
import { toExactTotal } from '../../kubernetes/objects/amount';
import { computePercent, formatAmounts, formatPercent } from '../figures';
import type { Section } from './sections';
import type { FitVerdict, OverviewRow } from './view';

const MAX_NAMED = 3;

/** Each phrase is followed by the names of the affected workloads. */
const FIT_PHRASES: Record<(typeof FIT_RULES)[number], string> = {
  'limit-range': 'a LimitRange rejects',
  'quota-requires': 'a quota rejects',
  'quota-exceeded': 'the quota has no room for',
  unschedulable: 'the nodes have no room for',
  'cluster-capacity': 'the nodes lack capacity for',
  'cluster-headroom': 'at the last import, the cluster had no room for',
  'rollout-blocked': 'a quota blocks the rolling update of',
  'hpa-exceeds-quota': 'a quota limits the autoscaling of',
  'vpa-bounds': 'there is no room for the requests that a VPA may set for',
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
    ...(refused > 0 ? [`${plural(refused, 'pod')} rejected`] : []),
    ...(pending > 0 ? [`${plural(pending, 'pod')} Pending`] : []),
    ...(shortages.length > 0
      ? [`the nodes have too little ${resources}${isShared ? ' when other folders are included' : ''}`]
      : []),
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
  const summary = summarizeRequests(section);
  const problems = listAllProblems(section);
  if (problems.length > 0)
    return { summary, answer: `${describeFailure([section])}: ${problems.join('; ')}.`, isTrouble: true };
  return { summary, answer: describeFit([section], entry.isComplete), isTrouble: false };
}

function summarizeRequests({ entry: { lasting, jobs, isComplete }, workloads }: Section): string {
  if (workloads.length === 0) return 'No workloads were counted.';
  const describeAmounts = (sum: Sum): string => {
    const amounts = joinWords(
      formatAmounts(new Map([...sum.requests].map(([name, total]) => [name, toExactTotal(total)]))),
    );
    if (isComplete && isExactSum(sum)) return amounts || 'nothing';
    return amounts ? `at least ${amounts}` : 'an unknown amount';
  };
  const { count, exact } = lasting.pods;
  const pods = exact && isComplete ? plural(count, 'pod') : `At least ${plural(count, 'pod')}`;
  const start = count === 0 && !exact ? 'The pods request' : `${pods} ${count === 1 ? 'requests' : 'request'}`;
  const hasLasting = workloads.some(({ isJob }) => !isJob);
  return [
    hasLasting && `${start} ${describeAmounts(lasting)}.`,
    workloads.some(({ isJob }) => isJob) &&
      `Jobs and CronJobs ${hasLasting ? 'add' : 'request'} ${describeAmounts(jobs)} if they all run at once.`,
  ]
    .filter(Boolean)
    .join(' ');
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
  const summary = `${isComplete ? 'Found' : 'Counted'} ${plural(count, 'workload')} in ${sections.length} ${noun}.`;
  const withProblems = sections.filter((section) => listAllProblems(section).length > 0);
  if (withProblems.length === 0) return { summary, answer: describeFit(sections, isComplete), isTrouble: false };
  return { summary, answer: describeFailuresByPlace(withProblems), isTrouble: true };
}

function listAllProblems(section: Section): string[] {
  const quota = findFullestQuotaLine(section);
  return [...(quota?.over ? [`a quota is exceeded (${quota.text})`] : []), ...listProblems(section)];
}

/** False if the failure depends on an assumption, on an estimate, or only on how pods are packed onto the nodes. */
function isSureToFail(section: Section): boolean {
  const certain = section.workloads.filter(({ assumption, isEstimate }) => !assumption && !isEstimate);
  // Jobs may never run at the same time, so a total that includes them proves nothing.
  const exceedsQuota = section.workloads.some(({ isJob }) => isJob)
    ? section.fitFindings.some(({ rule, isCertain }) => rule === 'quota-exceeded' && isCertain)
    : findFullestQuotaLine(section)?.over === true;
  const isBeyondBounds = !hasEstimates(section) && (exceedsQuota || listNodeShortages(section).length > 0);
  const failsAlone = ({ replicas = 1, admitted = replicas, schedulable = admitted }: WorkloadEntry): boolean =>
    schedulable < replicas;
  return certain.some(failsAlone) || (isBeyondBounds && (certain.length > 0 || section.workloads.length === 0));
}

function hasEstimates({ workloads }: Section): boolean {
  return workloads.some(({ isEstimate }) => isEstimate);
}

function describeFailure(withProblems: readonly Section[]): string {
  return withProblems.some(isSureToFail) ? 'Some pods will not run' : 'Some pods may not run';
}

function describeFailuresByPlace(withProblems: readonly Section[]): string {
  const groups = [withProblems.filter(isSureToFail), withProblems.filter((section) => !isSureToFail(section))];
  return groups
    .flatMap((group) => (group.length > 0 ? `${describeFailure(group)} in ${nameSections(group)}.` : []))
    .join(' ');
}

/** Says that everything fits, and into what, because fitting means nothing without a quota or a node. */
function describeFit(sections: readonly Section[], isComplete: boolean): string {
  const withWorkloads = sections.filter(({ workloads }) => workloads.length > 0);
  if (withWorkloads.length === 0) return '';
  const bounded = withWorkloads.filter(({ quotas, nodes }) => quotas.length + nodes.length > 0);
  const noBounds = `No quotas${withWorkloads.some(({ namespace }) => namespace === undefined) ? ' or nodes' : ''} were found`;
  if (bounded.length === 0) return `${noBounds}, so capacity was not checked.`;
  const kinds = (['quotas', 'nodes'] as const).filter((kind) => bounded.some((section) => section[kind].length > 0));
  const bounds = joinWords(kinds);
  const isKnown = isComplete && bounded.every(isExact);
  if (bounded.length === withWorkloads.length)
    return `${isKnown ? 'All' : 'The counted'} workloads fit the ${bounds} that were found.`;
  return `The ${isKnown ? '' : 'counted '}workloads in ${nameSections(bounded)} fit their ${bounds}. ${noBounds} for the other environments.`;
}

function isExact({ entry }: Section): boolean {
  return entry.isComplete && isExactSum(entry);
}

function isExactSum({ pods, requests }: Sum): boolean {
  return pods.exact && [...requests.values()].every(({ exact }) => exact);
}

function nameSections(sections: readonly Section[]): string {
  return sections.length > MAX_NAMED
    ? `${sections.length} environments`
    : joinWords(sections.map(({ entry }) => entry.target.title));
}
