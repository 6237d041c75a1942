// Which measurements are those of a workload in the files.
import type { Subject } from '../capacity/predictions';
import { MAY_SIZE_HEAP } from '../kubernetes/heaps/runtimes';
import { podSetsOf, titleOf, type KubernetesObject } from '../kubernetes/objects/objects';
import type { Manifest } from '../manifest/manifest';
import { adviceFor, NOT_MEASURED, type Measured, type MeasuredContainer } from './advice';
import type { Margins } from './margins';
import { daysBetween, keyOfWorkload, type Measurement } from './measurement';
import { combineReadings } from './merge';
import type { UsageFile } from './usage-file';

export interface MeasuredInputs {
  readonly subject: Subject;
  /** The Rollouts that take their pod template from the subject. */
  readonly borrowers: readonly Subject[];
  readonly file: UsageFile;
  readonly autoscalers: readonly KubernetesObject[];
  /** The ConfigMaps that its containers take variables or files from. */
  readonly configMaps: readonly KubernetesObject[];
  readonly margins: Margins;
  readonly today: string;
}

export function measuredIn({
  subject,
  borrowers,
  file,
  autoscalers,
  configMaps,
  margins,
  today,
}: MeasuredInputs): Measured {
  const { object, podSet, admission } = subject.prediction;
  const all = [subject, ...borrowers].flatMap((one) => findMeasurements(file, one));
  if (!admission || all.length === 0) return NOT_MEASURED;
  const [busiest] = [subject, ...borrowers].sort(
    (left, right) => (right.prediction.replicas ?? 1) - (left.prediction.replicas ?? 1),
  );
  const runBy = busiest === subject ? undefined : busiest;
  // All the pod sets of a workload have one owner, so containers of one name were measured as one.
  const ofOthers = podSetsOf(object).flatMap((other) =>
    other.name === podSet?.name ? [] : (other.spec?.containers ?? []),
  );
  return new Map(
    admission.pod.containers.flatMap((container): [string, MeasuredContainer][] => {
      const [first, ...others] = all.filter((one) => one.container === container.name);
      if (!first || ofOthers.some(({ name }) => name === container.name)) return [];
      // One template must suit every workload that runs it.
      const measurement = others.reduce(combineReadings, first);
      const setter = configMaps.find(
        ({ name = '', origin }) =>
          container.configMaps?.includes(name) && MAY_SIZE_HEAP.test((origin.document as Manifest).text),
      );
      const heapSetter = setter && titleOf(setter);
      const age = Math.floor(daysBetween(measurement.date.slice(0, 10), today)) || 0;
      return [
        [
          container.name,
          {
            measurement,
            context: file.context,
            runBy,
            margins,
            age,
            ...adviceFor(measurement, container, { autoscalers, heapSetter }, margins),
          },
        ],
      ];
    }),
  );
}

function findMeasurements(file: UsageFile, { targetObject, prediction: { object } }: Subject): readonly Measurement[] {
  const { namespace = '' } = targetObject;
  const all = file.byWorkload.get(keyOfWorkload({ namespace, kind: object.kind, name: object.name ?? '' })) ?? [];
  // A workload that names no namespace is known by its name only where no other namespace has that.
  return all.some((one) => one.namespace !== all[0]?.namespace) ? [] : all;
}
