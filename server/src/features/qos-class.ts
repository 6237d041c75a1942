import { groupBy } from '../base/collections';
import type { Subject } from '../capacity/predictions';
import { isClassAssumed } from '../rules/limit-range/assumed-defaults';

/** The distinct QoS classes of some workloads. A class is marked if it rests on a guessed LimitRange for any of them. */
export function listClassNames(subjects: readonly Subject[]): string[] {
  return [...groupBy(subjects, ({ prediction }) => prediction.admission?.qos.class ?? 'QoS unknown')].map(
    ([name, own]) => (own.some(isClassAssumed) ? `${name} (assumed)` : name),
  );
}

export function classNameOf(subject: Subject): string {
  return listClassNames([subject]).join();
}
