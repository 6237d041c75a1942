import { groupBy } from '../base/collections';
import type { Subject } from '../capacity/predictions';
import { isClassAssumed } from '../rules/limit-range/assumed-defaults';

/**
 * Lists the distinct QoS classes of some workloads. A class is marked if, for any of them, it depends on an assumed
 * LimitRange.
 */
export function listClassNames(subjects: readonly Subject[]): string[] {
  return [...groupBy(subjects, ({ prediction }) => prediction.admission?.qos.class ?? 'QoS unknown')].map(
    ([name, group]) => (group.some(isClassAssumed) ? `${name} (assumed)` : name),
  );
}

export function getClassName(subject: Subject): string {
  return listClassNames([subject]).join();
}
