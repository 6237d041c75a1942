// The wordings of hints that summarise workloads, and their change since the last commit.
import type { Analysis } from '../../analysis/analysis';
import { groupBy, uniqueBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { addInto, NOTHING, scaled, type Total } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { isEstimate } from '../../kubernetes/predict';
import { plural } from '../../kubernetes/units';
import { summarizeGrowth } from '../changes/presentation';
import { appendNoun, formatAmounts, formatTotal } from '../figures';
import { describeEnvironments, getEnvironmentName, listClassNames, listTargets } from '../outcomes';
import type { FieldHint } from './hint';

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

export function summarizeSubjects(subjects: readonly Subject[]): HintSummary | undefined {
  // An object that two releases define in one environment is counted once.
  const distinct = uniqueBy(
    subjects.filter(({ prediction }) => prediction.admission),
    ({ targetObject: { binding, identity }, prediction }) =>
      [binding.target.id, identity, prediction.podSet?.name].join('\0'),
  );
  if (distinct.length === 0) return undefined;
  const isCounted = distinct.every(({ prediction }) => prediction.replicas !== undefined);
  const environments = [...groupBy(distinct, ({ targetObject }) => targetObject.binding.target.id).values()];
  const sums = environments.map((inTarget) => ({
    pods: inTarget.reduce((sum, { prediction }) => sum + (prediction.replicas ?? 0), 0),
    requests: inTarget.reduce(
      (sum, { prediction: { admission, replicas = 1 } }) =>
        admission ? addInto(sum, scaled(admission.requests, isCounted ? replicas : 1)) : sum,
      new Map<string, Total>(),
    ),
  }));
  const counts = sums.map(({ pods }) => pods).sort((left, right) => left - right);
  const [fewestPods = 0, mostPods = 0] = [counts[0], counts.at(-1)];
  const ranges = COMPUTE.flatMap((resource) => {
    const totals = sums
      .map(({ requests }) => requests.get(resource) ?? NOTHING)
      .sort((left, right) => Number(left.nanos - right.nanos));
    const ends = new Set([totals[0], totals.at(-1)].map((total = NOTHING) => formatTotal(resource, total)));
    return [...ends].join() === '0' ? [] : [appendNoun(resource, [...ends].join('–'))];
  }).join(', ');
  const [only] = sums.length === 1 ? sums : [];
  const classes = listClassNames(distinct);
  const mark = distinct.some(({ prediction }) => isEstimate(prediction)) ? '≈' : '';
  const addMark = (text: string): string => text && mark + text;
  return {
    qosClass: classes.length > 1 ? 'Mixed QoS' : classes.join(),
    where: describeWhere(environments.map(([first]) => first)),
    pods: isCounted
      ? `${fewestPods < mostPods ? `${fewestPods}–` : ''}${plural(mostPods, 'pod')}`.replace(/–1 pod$/, '$&s')
      : 'each pod',
    requests: [addMark(only ? formatAmounts(only.requests).join(', ') : ranges), addMark(ranges)],
  };
}

function describeWhere([first, ...others]: readonly Subject[]): string {
  if (others.length > 0) return `${others.length + 1} environments`;
  if (!first) return '';
  return first.targetObject.binding.target.kind === 'listed' ? 'before overlays' : getEnvironmentName(first);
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
  // "before overlays" is never dropped, because without it the figures would look like what is deployed.
  const kept = where === 'before overlays' ? where : '';
  return [
    ...requests.map((amounts) => joinParts(where, qosClass, describeTotals(summary, amounts))),
    ...requests.map((amounts) => joinParts(kept, qosClass, describeTotals(summary, amounts))),
    joinParts(kept, qosClass, summary.pods === 'each pod' ? '' : requests[1]),
    joinParts(kept, qosClass),
  ];
}

/** Returns "prod: 3 pods: 750m CPU, 384Mi · 38% of quota" and its shorter forms. */
export function listCountWordings({ where, pods, requests: [, requests] }: HintSummary, share: string): string[] {
  const totals = [pods, requests].filter(Boolean).join(': ');
  return [
    ...[where, ''].map((place) => joinParts(place, totals, share && `${share} of quota`)),
    joinParts('', totals, share && `${share} quota`),
    joinParts(where, pods, share && `${share} of quota`),
    joinParts('', pods),
  ];
}

const MAX_CHANGES_IN_TOOLTIP = 10;

/** Adds the change since the last commit, as in "Burstable · +8 CPU in prod". Short wordings keep only the change. */
export function addChangeToHint(analysis: Analysis, baseline: Analysis, hint: FieldHint): FieldHint {
  const { subjects = [], briefWordings = [] } = hint;
  const changes = [...groupBy(subjects, ({ targetObject }) => targetObject.binding.target.id).values()].flatMap(
    (inTarget) => {
      const growth = analysis.growthSince(baseline, inTarget);
      const parts = growth?.isNew ? ['new'] : growth ? summarizeGrowth(growth) : [];
      const weight = ['memory', 'cpu'].map((resource) => Math.abs(Number(growth?.requests.get(resource) ?? 0n)));
      return parts.length > 0 ? [{ subjects: inTarget, parts, weight }] : [];
    },
  );
  const distinct = [...groupBy(changes, ({ parts }) => parts.join()).values()]
    .map((group) => ({
      ...group[0],
      where: describeEnvironments(listTargets(group.flatMap((change): Subject[] => change.subjects))),
    }))
    .sort(
      (left, right) => (right.weight[0] ?? 0) - (left.weight[0] ?? 0) || (right.weight[1] ?? 0) - (left.weight[1] ?? 0),
    );
  const [largest] = distinct;
  if (!largest) return hint;
  const { parts, where } = largest;
  const otherCount = changes.filter((change) => change.parts.join() !== parts.join()).length;
  const rest = otherCount > 0 ? `, ${otherCount} more` : '';
  const texts = [parts.join(', ') + where + rest, (parts.at(-1) ?? '') + where + rest, parts.join(', ') + rest];
  const lines = distinct.slice(0, MAX_CHANGES_IN_TOOLTIP).map((change) => change.parts.join(', ') + change.where);
  return {
    ...hint,
    wordings: texts.flatMap((text) => [...briefWordings.map((wording) => `${wording} · ${text}`), text]),
    tooltip: `Since the last commit: ${lines.join('; ')}.`,
  };
}
