// Pairs the two versions of each workload and PVC, and describes what has changed between them.
import { groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { SIDES, type ResourceList } from '../../kubernetes/objects/amount';
import type { Origin } from '../../kubernetes/objects/origin';
import type { Prediction } from '../../kubernetes/predict';
import { getClaims } from '../../kubernetes/quota/charges';
import { pairVersions, type VersionPair, type Versions, type WorkloadChange, type WorkloadSize } from '../change-model';
import { findSourceLocation, toFileLocation } from '../diagnostics/locations';
import { attachSums, type SummedSubject } from '../report/admit-together';
import type { WorkloadSelection } from '../report/selection';
import { isCharged, locateObject } from '../report/sums';
import { getWrittenName, type Counterparts } from './counterparts';
import { computeGrowth, computeWorkloadSize, isSameSize } from './sizes';

export type WorkloadPair = VersionPair<SummedSubject>;

/** Pairs the earlier selection's workloads and PVCs with the later one's, except those counted in only one version. */
export function pairWorkloads(counterparts: Counterparts, selections: WorkloadSelection[]): WorkloadPair[] {
  const [before = [], after = []] = selections.map(({ workloads, claims }) =>
    attachSums([...workloads, ...claims]).filter(({ subject }) => isCharged(subject.prediction)),
  );
  const byObject = groupBy(before, ({ subject }) => subject.targetObject);
  const earlierByLater = new Map<SummedSubject, SummedSubject>();
  for (const later of after) {
    const counterpart = counterparts.findEarlier(later.subject.targetObject);
    const candidates = counterpart && byObject.get(counterpart);
    const earlier = candidates?.find(({ subject }) => isSamePodSet(subject, later.subject.prediction));
    // A workload that moves into or out of the examples leaves or joins an environment.
    if (earlier && isExample(earlier) === isExample(later)) earlierByLater.set(later, earlier);
  }
  const pairs = pairVersions(before, after, earlierByLater);
  return pairs.filter((pair) => counterparts.isConclusive(pair, pair.latest.subject.targetObject));
}

/** Returns a workload's size before and after the change, or undefined if it is the same or the change is unknown. */
export function findSizeChange(
  counterparts: Counterparts,
  { targetObject, prediction }: Subject,
): Versions<WorkloadSize> | undefined {
  const counterpart = counterparts.findEarlier(targetObject);
  const earlier =
    counterpart &&
    counterparts.before.capacity.getSubjects(counterpart).find((subject) => isSamePodSet(subject, prediction));
  if (earlier?.prediction === prediction || !isCharged(prediction)) return undefined;
  if (!earlier && counterparts.isInconclusive(targetObject, 'after')) return undefined;
  const sizes = { before: earlier && computeWorkloadSize(earlier.prediction), after: computeWorkloadSize(prediction) };
  return isSameSize(sizes) ? undefined : sizes;
}

export function describeWorkloadChange(
  counterparts: Counterparts,
  pair: WorkloadPair,
  sizes: Versions<WorkloadSize>,
  changedPaths: ReadonlySet<string>,
): WorkloadChange {
  const { object, podSet } = pair.latest.subject.prediction;
  const fieldLocations = listChangedFields(pair).flatMap(
    (origin) => findSourceLocation(counterparts.after, { origin }) ?? [],
  );
  const editedLocation = fieldLocations.find(({ exact, source }) => exact && changedPaths.has(source.path));
  return {
    ...sizes,
    kind: object.kind,
    name: getWrittenName(object),
    podSet: podSet?.name ?? '',
    location: locateObject(counterparts[pair.after ? 'after' : 'before'], object),
    setAt: editedLocation && toFileLocation(editedLocation),
    growth: computeGrowth([sizes]),
  };
}

function isExample({ listedUnder }: SummedSubject): boolean {
  return listedUnder.notDeployed === 'example';
}

function isSamePodSet({ prediction }: Subject, { podSet, object }: Prediction): boolean {
  return prediction.object.type === object.type && prediction.podSet?.name === podSet?.name;
}

function listChangedFields({ before, after }: WorkloadPair): Origin[] {
  if (!after) return [];
  const earlier = before && indexSizeFields(before.subject.prediction);
  return [...indexSizeFields(after.subject.prediction)]
    .filter(([name, { value }]) => earlier?.get(name)?.value !== value)
    .map(([, { origin }]) => origin);
}

/** Returns every field that affects a workload's size, under a name that is the same in both versions. */
function indexSizeFields(prediction: Prediction): Map<string, { origin: Origin; value: unknown }> {
  const { count, autoscaler, podSet, admission } = prediction;
  const fields = new Map<string, { origin: Origin; value: unknown }>();
  const addAmounts = (owner: string, amounts: ResourceList): void => {
    for (const [name, { origin, quantity }] of amounts)
      fields.set(`${owner} ${name}`, { origin, value: quantity?.nanos });
  };
  const counts = { count, min: autoscaler?.min, max: autoscaler?.max ?? podSet?.mostPods };
  for (const [name, field] of Object.entries(counts)) if (field) fields.set(name, field);
  for (const { name, resources } of admission?.pod.containers ?? [])
    for (const side of SIDES) addAmounts(`${name} ${side}`, resources[side]);
  for (const { name = '', requests } of getClaims(prediction)) addAmounts(`claim ${name}`, requests);
  return fields;
}
