// "What do we run, and will it fit?"
import type { WorkloadEntry } from '../../analysis/report-model';
import { listed, plural } from '../../kubernetes/units';
import { briefAmounts, displayPercent, nounOf, percentOf } from '../figures';
import type { Section } from './sections';
import type { OverviewRow, Verdict } from './view';

const MOST_NAMED = 3;

/** How many of a workload's pods are not created, and how many of the rest find no node. */
export function shortfallOf({ replicas = 1, admittedTogether, schedulable }: WorkloadEntry): {
  refused: number;
  pending: number;
} {
  if (admittedTogether === undefined) return { refused: 0, pending: 0 };
  return {
    refused: Math.max(0, replicas - admittedTogether),
    pending: Math.max(0, admittedTogether - (schedulable ?? admittedTogether)),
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
  return { text: `${key} ${bound}${displayPercent(percent)}`, order: Math.min(percent, Number.MAX_VALUE), over };
}

export function troublesOf({ workloads, nodes }: Section): string[] {
  const shortfalls = workloads.filter(({ isRepeat }) => !isRepeat).map(shortfallOf);
  const [refused = 0, pending = 0] = (['refused', 'pending'] as const).map((fate) =>
    shortfalls.reduce((sum, one) => sum + one[fate], 0),
  );
  const lacking = nodes
    .flatMap(({ lines }) => lines)
    .filter(
      ({ allocatable, requests: { total }, elsewhere }) =>
        total.nanos > 0n && total.nanos + elsewhere > (allocatable ?? Infinity),
    );
  const isShared = lacking.some(({ allocatable = 0n, requests }) => requests.total.nanos <= allocatable);
  const resources = listed([...new Set(lacking.map(({ resource }) => nounOf(resource)))]);
  return [
    ...(refused > 0 ? [`${plural(refused, 'pod')} refused`] : []),
    ...(pending > 0 ? [`${plural(pending, 'pod')} Pending`] : []),
    ...(lacking.length > 0 ? [`nodes short of ${resources}${isShared ? ', with other folders' : ''}`] : []),
  ];
}

export function verdictOn(section: Section): Verdict {
  const { entry } = section;
  const { pods, requests, isComplete } = entry;
  const isExact = isComplete && [...requests.values()].every(({ exact }) => exact);
  const amounts = listed(briefAmounts(requests).map((amount) => amount.replace('≥', '')));
  const count = pods.exact && isComplete ? plural(pods.count, 'pod') : `At least ${plural(pods.count, 'pod')}`;
  const who =
    pods.count === 0 && !pods.exact ? 'Its pods request' : `${count} ${pods.count === 1 ? 'requests' : 'request'}`;
  const what = amounts.includes('unknown') ? 'an amount that is not known' : `${isExact ? '' : 'at least '}${amounts}`;
  const summary = section.workloads.length > 0 ? `${who} ${amounts ? what : 'nothing'}.` : 'No workload was counted.';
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
  if (!second) return verdictOn(only);
  const count = sections.flatMap(({ workloads }) => workloads).filter(({ isRepeat }) => !isRepeat).length;
  const summary = `${plural(count, 'workload')} ${isComplete ? '' : 'counted '}in ${sections.length} environments.`;
  const troubled = sections.filter((one) => allTroublesOf(one).length > 0);
  const names = troubled.map(({ entry }) => entry.target.title);
  if (names.length === 0) return { summary, answer: reassurance(sections, isComplete), isTrouble: false };
  const where = names.length > MOST_NAMED ? `${names.length} of them` : listed(names);
  return { summary, answer: `${refusal(troubled)} in ${where}.`, isTrouble: true };
}

function allTroublesOf(section: Section): string[] {
  const quota = fullestQuotaLineOf(section);
  return [...(quota?.over ? [`quota exceeded, ${quota.text}`] : []), ...troublesOf(section)];
}

function refusal(troubled: readonly Section[]): string {
  const workloads = troubled.flatMap((section) => section.workloads);
  const failing = workloads.filter((one) => Object.values(shortfallOf(one)).some(Boolean));
  const isGuess = (failing.length > 0 ? failing : workloads).every((one) => one.isGuess);
  return isGuess && workloads.length > 0 ? 'Some of it may not run' : 'Some of it will not run';
}

/** It names what the workloads were held against, since to fit nothing says nothing. */
function reassurance(sections: readonly Section[], isComplete: boolean): string {
  if (sections.every(({ workloads }) => workloads.length === 0)) return '';
  const bounds = (['quotas', 'nodes'] as const).filter((kind) => sections.some((section) => section[kind].length > 0));
  if (bounds.length > 0) return `${isComplete ? 'It all' : 'What was counted'} fits the ${listed(bounds)} in view.`;
  return `No quota${sections.some(({ namespace }) => namespace === undefined) ? ' or node' : ''} is in view, so whether it fits is not known.`;
}
