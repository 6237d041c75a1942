// The wordings of hints that summarise workloads.
import { groupBy, uniqueBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { plural } from '../../kubernetes/formatting';
import { scaleTotals, ZERO_TOTAL, type Totals } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { isEstimate } from '../../kubernetes/predict';
import { getSoleItem } from '../../render/trace';
import { addTotals, appendNoun, formatAmounts, formatTotal } from '../figures';
import { describeUndeployed, getEnvironmentName, listClassNames, listTargets } from '../outcomes';

const QUALIFIERS = ['before overlays', 'maybe not deployed', 'not deployed'] as const;

/** The parts of a hint. A part is empty if there is nothing to say. */
export interface HintSummary {
  readonly qosClass: string;
  /** For example "prod", "3 environments" or "before overlays". */
  readonly where: string;
  /** For example "8 pods", "1–8 pods" or "each pod". */
  readonly pods: string;
  /** The requests of those pods, as a range if environments differ. The first wording may also name GPUs. */
  readonly requests: readonly [string, string];
}

/** Sums the pods and requests in each environment. A subject is one workload's pod set in one target. */
export function summarizeSubjects(subjects: readonly Subject[]): HintSummary | undefined {
  // An object that two releases define in one environment is counted once.
  const admittedSubjects = subjects.filter(({ prediction }) => prediction.admission);
  const distinctSubjects = uniqueBy(admittedSubjects, ({ targetObject: { binding, identity }, prediction }) =>
    [binding.target.id, identity, prediction.podSet?.name].join('\0'),
  );
  const [first] = distinctSubjects;
  if (!first) return undefined;
  const hasCounts = distinctSubjects.every(({ prediction }) => prediction.replicas !== undefined);
  const environments = groupByTarget(distinctSubjects).map((inTarget) => inTarget.map(({ prediction }) => prediction));
  const podCounts = environments.map((predictions) => predictions.reduce((sum, { replicas = 0 }) => sum + replicas, 0));
  const requests = environments.map((predictions) =>
    addTotals(
      predictions.flatMap(({ admission, replicas = 1 }) =>
        admission ? scaleTotals(admission.requests, hasCounts ? replicas : 1) : [],
      ),
    ),
  );
  const [ranges, soleRequests] = [formatRanges(requests), getSoleItem(requests)];
  const classes = listClassNames(distinctSubjects);
  const estimateMark = distinctSubjects.some(({ prediction }) => isEstimate(prediction)) ? '≈' : '';
  const addMark = (text: string): string => text && estimateMark + text;
  const [fewest, most] = [Math.min(...podCounts), Math.max(...podCounts)];
  const qualifier = findQualifier(distinctSubjects);
  return {
    qosClass: classes.length > 1 ? 'Mixed QoS' : classes.join(),
    where: qualifier ?? (soleRequests ? getEnvironmentName(first) : `${environments.length} environments`),
    pods: !hasCounts ? 'each pod' : fewest < most ? `${fewest}–${most} pods` : plural(most, 'pod'),
    requests: [addMark(soleRequests ? formatAmounts(soleRequests).join(', ') : ranges), addMark(ranges)],
  };
}

/** Returns the words without which the figures would look like what is deployed, if any are needed. */
function findQualifier(subjects: readonly Subject[]): (typeof QUALIFIERS)[number] | undefined {
  const targets = listTargets(subjects);
  return targets[0]?.kind === 'listed' ? 'before overlays' : describeUndeployed(targets);
}

export function groupByTarget(subjects: readonly Subject[]): Subject[][] {
  return [...groupBy(subjects, ({ targetObject }) => targetObject.binding.target.id).values()];
}

/** Formats the smallest and the largest request of CPU and of memory, such as "1–8 CPU, 1Gi–4Gi". */
export function formatRanges(requests: readonly Totals[]): string {
  return COMPUTE.flatMap((resource) => {
    const totals = requests.map((amounts) => amounts.get(resource) ?? ZERO_TOTAL);
    totals.sort((left, right) => Number(left.nanos - right.nanos));
    // A figure is a lower bound or a range, and never both.
    const ends = totals.every(({ exact }) => exact)
      ? [totals[0], totals.at(-1)]
      : [{ ...ZERO_TOTAL, ...totals[0], exact: false }];
    const range = [...new Set(ends.map((total = ZERO_TOTAL) => formatTotal(resource, total)))].join('–');
    return range === '0' ? [] : appendNoun(resource, range);
  }).join(', ');
}

function joinParts(where: string, ...parts: string[]): string {
  return `${where && `${where}: `}${parts.filter(Boolean).join(' · ')}`;
}

function describeTotals({ pods }: HintSummary, requests: string): string {
  return pods === '1 pod' || (pods === 'each pod' && !requests)
    ? requests
    : [pods, requests].filter(Boolean).join(': ');
}

/** Returns "prod: Burstable · 3 pods: 750m CPU, 384Mi" and its shorter forms. */
export function listClassWordings(summary: HintSummary): string[] {
  const { qosClass, where, requests } = summary;
  const requiredWhere = getRequiredPlace(where);
  return [
    ...requests.map((amounts) => joinParts(where, qosClass, describeTotals(summary, amounts))),
    ...requests.map((amounts) => joinParts(requiredWhere, qosClass, describeTotals(summary, amounts))),
    joinParts(requiredWhere, qosClass, summary.pods === 'each pod' ? '' : requests[1]),
    joinParts(requiredWhere, qosClass),
  ];
}

/** A qualifier such as "not deployed" is never dropped from a hint. */
function getRequiredPlace(where: string): string {
  return QUALIFIERS.some((qualifier) => qualifier === where) ? where : '';
}

/** Returns "prod: 3 pods: 750m CPU, 384Mi · 38% of quota" and its shorter forms. */
export function listCountWordings({ where, pods, requests: [, requests] }: HintSummary, share: string): string[] {
  const totals = [pods, requests].filter(Boolean).join(': ');
  const requiredWhere = where === 'before overlays' ? '' : getRequiredPlace(where);
  return [
    ...[where, requiredWhere].map((place) => joinParts(place, totals, share && `${share} of quota`)),
    joinParts(requiredWhere, totals, share && `${share} quota`),
    joinParts(where, pods, share && `${share} of quota`),
    joinParts(requiredWhere, pods),
  ];
}
