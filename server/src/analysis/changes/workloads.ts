// Pairs the two versions of each workload and claim, and describes what has changed between them.
import { groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { SIDES } from '../../kubernetes/objects/amount';
import type { Origin } from '../../kubernetes/objects/origin';
import type { Prediction } from '../../kubernetes/predict';
import { claimsOf } from '../../kubernetes/quota/charges';
import type { Size, Versions, WorkloadChange } from '../change-model';
import { asLocation, sourceLocationOf } from '../diagnostics/locations';
import { attachSums, type Summed } from '../report/admit-together';
import { isCharged, locateObject } from '../report/sums';
import type { WorkloadSelection } from '../report/survey';
import { getWrittenName, type Counterparts } from './counterparts';
import { growthOf, isSameSize, sizeOf } from './sizes';

export interface WorkloadPair extends Versions<Summed> {
  /** The later version, or the earlier one if the workload was removed. */
  readonly latest: Summed;
}

/** Pairs the workloads and claims of the two sides, leaving out those that could be counted on only one side. */
export function pairWorkloads(
  counterparts: Counterparts,
  earlier: WorkloadSelection,
  later: WorkloadSelection,
): WorkloadPair[] {
  const listCharged = ({ workloads, claims }: WorkloadSelection): Summed[] =>
    attachSums([...workloads, ...claims]).filter(({ subject }) => isCharged(subject.prediction));
  const [before, after] = [listCharged(earlier), listCharged(later)];
  const byObject = groupBy(before, ({ subject }) => subject.targetObject);
  const pairs = after.map((latest): WorkloadPair => {
    const { targetObject, prediction } = latest.subject;
    const counterpart = counterparts.earlierOf(targetObject);
    const candidates = (counterpart && byObject.get(counterpart)) ?? [];
    return { before: candidates.find(({ subject }) => isSamePodSet(subject, prediction)), after: latest, latest };
  });
  const paired = new Set(pairs.map((pair) => pair.before));
  for (const latest of before) if (!paired.has(latest)) pairs.push({ before: latest, after: undefined, latest });
  return pairs.filter(
    (pair) =>
      (pair.before && pair.after) ??
      !counterparts.isInconclusive(pair.latest.subject.targetObject, pair.after ? 'after' : 'before'),
  );
}

/** Returns both sizes of one workload of the workspace, or undefined if it is unchanged or the change is unknown. */
export function sizesOf(counterparts: Counterparts, { targetObject, prediction }: Subject): Versions<Size> | undefined {
  const counterpart = counterparts.earlierOf(targetObject);
  const earlier =
    counterpart &&
    counterparts.before.capacity.subjectsOf(counterpart).find((subject) => isSamePodSet(subject, prediction));
  if (earlier?.prediction === prediction || !isCharged(prediction)) return undefined;
  if (!earlier && counterparts.isInconclusive(targetObject, 'after')) return undefined;
  const sizes = { before: earlier && sizeOf(earlier.prediction), after: sizeOf(prediction) };
  return isSameSize(sizes) ? undefined : sizes;
}

export function describeChange(
  counterparts: Counterparts,
  pair: WorkloadPair,
  sizes: Versions<Size>,
  changed: ReadonlySet<string>,
): WorkloadChange {
  const { object, podSet } = pair.latest.subject.prediction;
  const setters = listChangedFields(pair).flatMap((origin) => sourceLocationOf(counterparts.after, { origin }) ?? []);
  const setter = setters.find(({ exact, source }) => exact && changed.has(source.path));
  return {
    ...sizes,
    kind: object.kind,
    name: getWrittenName(object),
    podSet: podSet?.name ?? '',
    location: locateObject(counterparts[pair.after ? 'after' : 'before'], object),
    setAt: setter && asLocation(setter),
    growth: growthOf([sizes]),
  };
}

function isSamePodSet({ prediction }: Subject, { podSet, object }: Prediction): boolean {
  return prediction.object.type === object.type && prediction.podSet?.name === podSet?.name;
}

/** Lists the fields of the later version whose values differ from the earlier version. */
function listChangedFields({ before, after }: WorkloadPair): Origin[] {
  if (!after) return [];
  const earlier = before && indexSizeFields(before.subject.prediction);
  return [...indexSizeFields(after.subject.prediction)]
    .filter(([name, { value }]) => earlier?.get(name)?.value !== value)
    .map(([, { origin }]) => origin);
}

/** Returns every field that affects a workload's size, under a name that is the same in both versions. */
function indexSizeFields({
  count,
  autoscaler,
  podSet,
  admission,
  object,
}: Prediction): Map<string, { origin: Origin; value: unknown }> {
  const counts = Object.entries({ count, min: autoscaler?.min, max: autoscaler?.max ?? podSet?.mostPods });
  const lists = [
    ...(admission?.pod.containers ?? []).flatMap(({ name, resources }) =>
      SIDES.map((side) => [`${name} ${side}`, resources[side]] as const),
    ),
    ...claimsOf({ object, podSet }).map(({ name, requests }) => [`claim ${name ?? ''}`, requests] as const),
  ];
  return new Map<string, { origin: Origin; value: unknown }>([
    ...counts.flatMap(([name, field]) => (field ? [[name, field] as const] : [])),
    ...lists.flatMap(([name, list]) =>
      [...list].map(
        ([resource, { origin, quantity }]) => [`${name} ${resource}`, { origin, value: quantity?.nanos }] as const,
      ),
    ),
  ]);
}
