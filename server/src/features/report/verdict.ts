// "What do we run, and will it fit?"
import { FIT_RULES, type FitFinding, type NodesEntry, type WorkloadEntry } from '../../analysis/report-model';
import { exactly } from '../../kubernetes/objects/amount';
import { listed, listedBriefly, nounOf, plural } from '../../kubernetes/units';
import { briefAmounts, displayPercent, percentOf } from '../figures';
import type { Section } from './sections';
import type { OverviewRow, Verdict } from './view';

const MOST_NAMED = 3;

/** Each is followed by the names of the workloads. */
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

/** How many of a workload's pods are not created, and how many of the rest find no node. */
export function shortfallOf({ replicas = 1, admittedTogether, scheduledTogether }: WorkloadEntry): {
  refused: number;
  pending: number;
} {
  if (admittedTogether === undefined) return { refused: 0, pending: 0 };
  return {
    refused: Math.max(0, replicas - admittedTogether),
    pending: Math.max(0, admittedTogether - (scheduledTogether ?? admittedTogether)),
  };
}

export function fullestQuotaLineOf({ quotas }: Section): OverviewRow['quota'] {
  const lines = quotas.flatMap(({ lines: own, isComplete }) =>
    own.flatMap(({ key, allowed, steady: { total } }) =>
      allowed === undefined
        ? []
        : {
            key,
            percent: percentOf(total.nanos, allowed),
            over: total.nanos > allowed,
            isExact: isComplete && total.exact,
          },
    ),
  );
  const [fullest] = lines.sort((left, right) => Number(right.over) - Number(left.over) || right.percent - left.percent);
  if (!fullest) return undefined;
  const { key, percent, over, isExact } = fullest;
  const bound = isExact || !Number.isFinite(percent) ? '' : '≥';
  const share = percent === 0 && !isExact ? 'unknown' : bound + displayPercent(percent);
  return { text: `${key} ${share}`, order: Math.min(percent, Number.MAX_VALUE), over };
}

function shortagesOf({ nodes }: Section): NodesEntry['lines'] {
  return nodes
    .flatMap(({ lines }) => lines)
    .filter(
      ({ allocatable, requests: { total }, elsewhere }) =>
        total.nanos > 0n && total.nanos + elsewhere > (allocatable ?? Infinity),
    );
}

export function troublesOf(section: Section): string[] {
  const shortfalls = section.workloads.filter(({ isDuplicate: isRepeat }) => !isRepeat).map(shortfallOf);
  const [refused = 0, pending = 0] = (['refused', 'pending'] as const).map((fate) =>
    shortfalls.reduce((sum, one) => sum + one[fate], 0),
  );
  const lacking = shortagesOf(section);
  const isShared = lacking.some(({ allocatable = 0n, requests }) => requests.total.nanos <= allocatable);
  const resources = listed([...new Set(lacking.map(({ resource }) => nounOf(resource)))]);
  const troubles = [
    ...(refused > 0 ? [`${plural(refused, 'pod')} refused`] : []),
    ...(pending > 0 ? [`${plural(pending, 'pod')} Pending`] : []),
    ...(lacking.length > 0 ? [`nodes short of ${resources}${isShared ? ', with other folders' : ''}`] : []),
  ].map((trouble) => (hasEstimates(section) ? `${trouble} (estimated)` : trouble));
  return troubles.length > 0 || fullestQuotaLineOf(section)?.over ? troubles : describeFitFindings(section);
}

/** The figures may all fit while a rule finds that something does not, such as a rolling update. */
function describeFitFindings({ fitFindings }: Section): string[] {
  return FIT_RULES.flatMap((id) => {
    const names = new Set(fitFindings.flatMap(({ rule, name }) => (rule === id ? name : [])));
    return names.size > 0 ? `${FIT_PHRASES[id]} ${listedBriefly([...names], 2)}` : [];
  });
}

export function verdictOn(section: Section): Verdict {
  const { entry } = section;
  const { pods, requests, isComplete } = entry;
  const known = new Map([...requests].map(([name, total]) => [name, exactly(total)]));
  const amounts = listed(briefAmounts(known));
  const count = pods.exact && isComplete ? plural(pods.count, 'pod') : `At least ${plural(pods.count, 'pod')}`;
  const who =
    pods.count === 0 && !pods.exact ? 'Its pods request' : `${count} ${pods.count === 1 ? 'requests' : 'request'}`;
  const what = isExact(section)
    ? amounts || 'nothing'
    : amounts
      ? `at least ${amounts}`
      : 'an amount that is not known';
  const summary = section.workloads.length > 0 ? `${who} ${what}.` : 'No workload was counted.';
  const troubles = allTroublesOf(section);
  if (troubles.length > 0)
    return { summary, answer: `${refusal([section])}: ${troubles.join('; ')}.`, isTrouble: true };
  return { summary, answer: reassurance([section], entry.isComplete), isTrouble: false };
}

export function verdictOnAll(sections: readonly Section[], isComplete: boolean): Verdict {
  const [only, second] = sections;
  if (!only)
    return {
      summary: `No workloads or quotas were ${isComplete ? 'found' : 'counted'}.`,
      answer: '',
      isTrouble: false,
    };
  // What is not counted may belong to no known environment.
  if (!second) return verdictOn({ ...only, entry: { ...only.entry, isComplete: isComplete && only.entry.isComplete } });
  const count = sections.flatMap(({ workloads }) => workloads).filter(({ isDuplicate: isRepeat }) => !isRepeat).length;
  const summary = `${plural(count, 'workload')} ${isComplete ? '' : 'counted '}in ${sections.length} environments.`;
  const troubled = sections.filter((one) => allTroublesOf(one).length > 0);
  if (troubled.length === 0) return { summary, answer: reassurance(sections, isComplete), isTrouble: false };
  return { summary, answer: `${refusal(troubled)} ${placesOf(troubled)}.`, isTrouble: true };
}

function allTroublesOf(section: Section): string[] {
  const quota = fullestQuotaLineOf(section);
  return [...(quota?.over ? [`quota exceeded, ${quota.text}`] : []), ...troublesOf(section)];
}

/** Not where it rests on a guess or an estimate, or only on how pods are packed onto nodes that have room for them in sum. */
function isSureToFail(section: Section): boolean {
  const written = section.workloads.filter(({ isGuess, isEstimate }) => !isGuess && !isEstimate);
  const isBeyondBounds =
    !hasEstimates(section) && (fullestQuotaLineOf(section)?.over === true || shortagesOf(section).length > 0);
  const failsAlone = ({ replicas = 1, admitted = replicas, schedulable = admitted }: WorkloadEntry): boolean =>
    schedulable < replicas;
  return written.some(failsAlone) || (isBeyondBounds && (written.length > 0 || section.workloads.length === 0));
}

function hasEstimates({ workloads }: Section): boolean {
  return workloads.some(({ isEstimate }) => isEstimate);
}

function refusal(troubled: readonly Section[]): string {
  return troubled.some(isSureToFail) ? 'Some of it will not run' : 'Some of it may not run';
}

/** Completes a refusal. */
function placesOf(troubled: readonly Section[]): string {
  const [sure, unsure] = [troubled.filter(isSureToFail), troubled.filter((one) => !isSureToFail(one))];
  return sure.length > 0 && unsure.length > 0
    ? `in ${namesOf(sure)}, and may not in ${namesOf(unsure)}`
    : `in ${namesOf(troubled)}`;
}

/** It names what the workloads were held against, since to fit nothing says nothing. */
function reassurance(sections: readonly Section[], isComplete: boolean): string {
  const busy = sections.filter(({ workloads }) => workloads.length > 0);
  if (busy.length === 0) return '';
  const bounded = busy.filter(({ quotas, nodes }) => quotas.length + nodes.length > 0);
  const lacking = `No quota${busy.some(({ namespace }) => namespace === undefined) ? ' or node' : ''} is in view`;
  if (bounded.length === 0) return `${lacking}, so whether it fits is not known.`;
  const bounds = listed((['quotas', 'nodes'] as const).filter((kind) => bounded.some((one) => one[kind].length > 0)));
  const isKnown = isComplete && bounded.every(isExact);
  if (bounded.length === busy.length)
    return `${isKnown ? 'It all' : 'What is known of it'} fits the ${bounds} in view.`;
  const fitting = isKnown
    ? `${namesOf(bounded)} ${bounded.length === 1 ? 'fits' : 'fit'}`
    : `What is known of ${namesOf(bounded)} fits`;
  return `${fitting} the ${bounds} in view. ${lacking} for the rest.`;
}

function isExact({ entry: { isComplete, pods, requests } }: Section): boolean {
  return isComplete && pods.exact && [...requests.values()].every(({ exact }) => exact);
}

function namesOf(sections: readonly Section[]): string {
  return sections.length > MOST_NAMED
    ? `${sections.length} of them`
    : listed(sections.map(({ entry }) => entry.target.title));
}
