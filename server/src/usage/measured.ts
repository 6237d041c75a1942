// Matches the measurements of a usage file to the containers of a workload.
import type { Subject } from '../capacity/predictions';
import { MAY_SIZE_HEAP } from '../kubernetes/heaps/runtimes';
import { formatTitle, getPodSets, type KubernetesObject } from '../kubernetes/objects/objects';
import type { Manifest } from '../manifest/manifest';
import { daysBetween, getWorkloadKey, type Measurement } from './measurement';
import { combineReadings } from './merge';
import {
  NOT_MEASURED,
  recommendResources,
  type Margins,
  type Measured,
  type MeasuredContainer,
} from './recommendation';
import type { UsageFile } from './usage-file';

export interface MeasuredInputs {
  /** The pod set to match, in one target, with its prediction. */
  readonly subject: Subject;
  /** The Rollouts that take their pod template from the subject. */
  readonly referringRollouts: readonly Subject[];
  readonly file: UsageFile;
  readonly autoscalers: readonly KubernetesObject[];
  /** The ConfigMaps from which the subject's containers take variables or files. */
  readonly configMaps: readonly KubernetesObject[];
  readonly margins: Margins;
  readonly today: string;
}

export function matchMeasurements(inputs: MeasuredInputs): Measured {
  const { subject, referringRollouts, file, autoscalers, configMaps, margins, today } = inputs;
  const { object, podSet, admission } = subject.prediction;
  const measurements = [subject, ...referringRollouts].flatMap((workload) => findMeasurements(file, workload));
  if (!admission || measurements.length === 0) return NOT_MEASURED;
  // Of the workloads that share the pod template, the one with the most replicas is taken to run it.
  const [busiest] = [subject, ...referringRollouts].sort(
    (left, right) => (right.prediction.replicas ?? 1) - (left.prediction.replicas ?? 1),
  );
  const runBy = busiest === subject ? undefined : busiest;
  // All pod sets of a workload have one owner, so their containers of the same name cannot be told apart.
  const otherContainers = getPodSets(object).flatMap((otherSet) =>
    otherSet.name === podSet?.name ? [] : (otherSet.spec?.containers ?? []),
  );
  const measured = new Map<string, MeasuredContainer>();
  for (const container of admission.pod.containers) {
    const [first, ...rest] = measurements.filter((candidate) => candidate.container === container.name);
    if (!first || otherContainers.some(({ name }) => name === container.name)) continue;
    // A shared pod template must suit every workload that runs it.
    const measurement = rest.reduce(combineReadings, first);
    const heapConfigMap = configMaps.find(
      ({ name = '', origin }) =>
        container.configMaps?.includes(name) && MAY_SIZE_HEAP.test((origin.document as Manifest).text),
    );
    const heapSetter = heapConfigMap && formatTitle(heapConfigMap);
    const age = Math.floor(daysBetween(measurement.date.slice(0, 10), today)) || 0;
    const recommendations = recommendResources(measurement, container, { autoscalers, heapSetter }, margins);
    measured.set(container.name, { measurement, context: file.context, runBy, margins, age, ...recommendations });
  }
  return measured;
}

function findMeasurements(file: UsageFile, { targetObject, prediction: { object } }: Subject): readonly Measurement[] {
  const { namespace = '' } = targetObject;
  const measurements =
    file.byWorkload.get(getWorkloadKey({ namespace, kind: object.kind, name: object.name ?? '' })) ?? [];
  // A workload without a namespace is matched by name only if that name occurs in a single namespace.
  return measurements.some((candidate) => candidate.namespace !== measurements[0]?.namespace) ? [] : measurements;
}
