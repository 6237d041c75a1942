// What some workloads come to, in the few characters of a hint.
import { groupBy, uniqueBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { addInto, NOTHING, scaled, type Total } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { isEstimate } from '../../kubernetes/predict';
import { plural } from '../../kubernetes/units';
import { appendNoun, formatAmounts, formatTotal } from '../figures';
import { environmentOf } from '../outcomes';
import { listClassNames } from '../qos-class';

/** Each part is empty where there is nothing to say. */
export interface Summary {
  readonly qosClass: string;
  /** "prod", "3 environments" or "before overlays". */
  readonly where: string;
  /** "8 pods", "1–8 pods" or "each pod". */
  readonly pods: string;
  /** The requests of all those pods, in one environment. The first wording has devices too. */
  readonly requests: readonly [string, string];
}

export function summaryOf(subjects: readonly Subject[]): Summary | undefined {
  // Two releases of one object are one object.
  const known = uniqueBy(
    subjects.filter(({ prediction }) => prediction.admission),
    ({ targetObject: { binding, identity }, prediction }) =>
      [binding.target.id, identity, prediction.podSet?.name].join('\0'),
  );
  if (known.length === 0) return undefined;
  const isCounted = known.every(({ prediction }) => prediction.replicas !== undefined);
  const environments = [...groupBy(known, ({ targetObject }) => targetObject.binding.target.id).values()];
  const sums = environments.map((own) => ({
    pods: own.reduce((sum, { prediction }) => sum + (prediction.replicas ?? 0), 0),
    requests: own.reduce(
      (sum, { prediction: { admission, replicas = 1 } }) =>
        admission ? addInto(sum, scaled(admission.requests, isCounted ? replicas : 1)) : sum,
      new Map<string, Total>(),
    ),
  }));
  const counts = sums.map(({ pods }) => pods).sort((left, right) => left - right);
  const [fewest = 0, most = 0] = [counts[0], counts.at(-1)];
  const ranges = COMPUTE.flatMap((resource) => {
    const totals = sums
      .map(({ requests }) => requests.get(resource) ?? NOTHING)
      .sort((left, right) => Number(left.nanos - right.nanos));
    const ends = new Set([totals[0], totals.at(-1)].map((total = NOTHING) => formatTotal(resource, total)));
    return [...ends].join() === '0' ? [] : [appendNoun(resource, [...ends].join('–'))];
  }).join(', ');
  const [only] = sums.length === 1 ? sums : [];
  const classes = listClassNames(known);
  const mark = known.some(({ prediction }) => isEstimate(prediction)) ? '≈' : '';
  const marked = (text: string): string => text && mark + text;
  return {
    qosClass: classes.length > 1 ? 'Mixed QoS' : classes.join(),
    where: whereOf(environments.map(([first]) => first)),
    pods: isCounted
      ? `${fewest < most ? `${fewest}–` : ''}${plural(most, 'pod')}`.replace(/–1 pod$/, '$&s')
      : 'each pod',
    requests: [marked(only ? formatAmounts(only.requests).join(', ') : ranges), marked(ranges)],
  };
}

function whereOf([first, ...others]: readonly Subject[]): string {
  if (others.length > 0) return `${others.length + 1} environments`;
  if (!first) return '';
  return first.targetObject.binding.target.kind === 'listed' ? 'before overlays' : environmentOf(first);
}

function phrase(where: string, ...parts: string[]): string {
  return `${where && `${where}: `}${parts.filter(Boolean).join(' · ')}`;
}

function totalsOf({ pods }: Summary, requests: string): string {
  return pods === '1 pod' || (pods === 'each pod' && !requests)
    ? requests
    : [pods, requests].filter(Boolean).join(': ');
}

/** "prod: Burstable · 3 pods: 750m CPU, 384Mi", and ever shorter. */
export function classWordings(summary: Summary): string[] {
  const { qosClass, where, requests } = summary;
  // What is seen before overlays must say so, since it is not what is deployed.
  const kept = where === 'before overlays' ? where : '';
  return [
    ...requests.map((one) => phrase(where, qosClass, totalsOf(summary, one))),
    ...requests.map((one) => phrase(kept, qosClass, totalsOf(summary, one))),
    phrase(kept, qosClass, summary.pods === 'each pod' ? '' : requests[1]),
    phrase(kept, qosClass),
  ];
}

/** "prod: 3 pods: 750m CPU, 384Mi · 38% of quota", and ever shorter. */
export function countWordings({ where, pods, requests: [, requests] }: Summary, share: string): string[] {
  const totals = [pods, requests].filter(Boolean).join(': ');
  return [
    ...[where, ''].map((place) => phrase(place, totals, share && `${share} of quota`)),
    phrase('', totals, share && `${share} quota`),
    phrase(where, pods, share && `${share} of quota`),
    phrase('', pods),
  ];
}
