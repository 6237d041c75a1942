// Which measurements are those of a workload in the files.
import type { Subject } from '../capacity/predictions';
import { MAY_SIZE_HEAP } from '../kubernetes/heaps/runtimes';
import { podSetsOf, titleOf, type KubernetesObject } from '../kubernetes/objects/objects';
import type { Manifest } from '../manifest/manifest';
import { adviceFor, NOT_MEASURED, type Measured, type MeasuredContainer } from './advice';
import type { Margins } from './margins';
import { daysBetween, keyOfWorkload } from './measurement';
import type { UsageFile } from './usage-file';

export interface MeasuredInputs {
  readonly subject: Subject;
  readonly file: UsageFile;
  readonly autoscalers: readonly KubernetesObject[];
  /** Those that its containers take variables from. */
  readonly configMaps: readonly KubernetesObject[];
  readonly margins: Margins;
  readonly today: string;
}

export function measuredIn({ subject, file, autoscalers, configMaps, margins, today }: MeasuredInputs): Measured {
  const { object, podSet, admission } = subject.prediction;
  const { namespace = '' } = subject.targetObject;
  const all = file.byWorkload.get(keyOfWorkload({ namespace, kind: object.kind, name: object.name ?? '' })) ?? [];
  // A workload that names no namespace is known by its name only where no other namespace has that.
  if (!admission || all.some((one) => one.namespace !== all[0]?.namespace)) return NOT_MEASURED;
  // All the pod sets of a workload have one owner, so containers of one name were measured as one.
  const ofOthers = podSetsOf(object).flatMap((other) =>
    other.name === podSet?.name ? [] : (other.spec?.containers ?? []),
  );
  return new Map(
    admission.pod.containers.flatMap((container): [string, MeasuredContainer][] => {
      const measurement = all.find((one) => one.container === container.name);
      if (!measurement || ofOthers.some(({ name }) => name === container.name)) return [];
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
            margins,
            age,
            ...adviceFor(measurement, container, { autoscalers, heapSetter }, margins),
          },
        ],
      ];
    }),
  );
}
