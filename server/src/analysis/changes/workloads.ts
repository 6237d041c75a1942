// The two versions of each workload and claim.
import { groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { SIDES } from '../../kubernetes/objects/amount';
import type { Origin } from '../../kubernetes/objects/origin';
import type { Prediction } from '../../kubernetes/predict';
import { claimsOf } from '../../kubernetes/quota/charges';
import type { Size, Versions, WorkloadChange } from '../change-model';
import { asLocation, sourceLocationOf } from '../diagnostics/locations';
import { summed, type Summed } from '../report/census';
import { startOf } from '../report/consumers';
import { isCharged } from '../report/sums';
import type { Survey } from '../report/survey';
import { writtenNameOf, type Counterparts } from './counterparts';
import { growthOf, isSameSize, sizeOf } from './sizes';

export interface WorkloadPair extends Versions<Summed> {
  /** The later one, unless it is gone. */
  readonly latest: Summed;
}

/** Without those that could be counted on one side only. */
export function pairWorkloads(counterparts: Counterparts, earlier: Survey, later: Survey): WorkloadPair[] {
  const membersOf = ({ workloads, claims }: Survey): Summed[] =>
    summed([...workloads, ...claims]).filter(({ subject }) => isCharged(subject.prediction));
  const [before, after] = [membersOf(earlier), membersOf(later)];
  const byObject = groupBy(before, ({ subject }) => subject.targetObject);
  const pairs = after.map((latest): WorkloadPair => {
    const { targetObject, prediction } = latest.subject;
    const counterpart = counterparts.earlierOf(targetObject);
    const own = (counterpart && byObject.get(counterpart)) ?? [];
    return { before: own.find(({ subject }) => isSamePodSet(subject, prediction)), after: latest, latest };
  });
  const paired = new Set(pairs.map((one) => one.before));
  for (const latest of before) if (!paired.has(latest)) pairs.push({ before: latest, after: undefined, latest });
  return pairs.filter(
    (one) =>
      (one.before && one.after) ??
      !counterparts.isInconclusive(one.latest.subject.targetObject, one.after ? 'after' : 'before'),
  );
}

/** The change of one workload of the workspace. Undefined where there is none, or it is not known. */
export function sizesOf(counterparts: Counterparts, { targetObject, prediction }: Subject): Versions<Size> | undefined {
  const counterpart = counterparts.earlierOf(targetObject);
  const earlier =
    counterpart && counterparts.before.capacity.subjectsOf(counterpart).find((one) => isSamePodSet(one, prediction));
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
  const setters = changedFieldsOf(pair).flatMap((origin) => sourceLocationOf(counterparts.after, { origin }) ?? []);
  const setter = setters.find(({ exact, source }) => exact && changed.has(source.path));
  return {
    ...sizes,
    kind: object.kind,
    name: writtenNameOf(object),
    podSet: podSet?.name ?? '',
    location: startOf(counterparts[pair.after ? 'after' : 'before'], object),
    setAt: setter && asLocation(setter),
    growth: growthOf([sizes]),
  };
}

function isSamePodSet({ prediction }: Subject, { podSet, object }: Prediction): boolean {
  return prediction.object.type === object.type && prediction.podSet?.name === podSet?.name;
}

/** The fields of the later version whose values differ from the earlier's. */
function changedFieldsOf({ before, after }: WorkloadPair): Origin[] {
  if (!after) return [];
  const earlier = before && fieldsOf(before.subject.prediction);
  return [...fieldsOf(after.subject.prediction)]
    .filter(([name, { value }]) => earlier?.get(name)?.value !== value)
    .map(([, { origin }]) => origin);
}

function fieldsOf({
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
    ...counts.flatMap(([name, one]) => (one ? [[name, one] as const] : [])),
    ...lists.flatMap(([name, list]) =>
      [...list].map(
        ([resource, { origin, quantity }]) => [`${name} ${resource}`, { origin, value: quantity?.nanos }] as const,
      ),
    ),
  ]);
}
