import type { PodCount, PodSet } from '../../kubernetes/objects/objects';
import { readCount } from '../readers/counts';
import type { PodSetDefinition } from './definition';
import { parsePath, type Path } from './paths';
import type { PathScope } from './scope';

export function readPodCount(scope: PathScope, definition: PodSetDefinition): Pick<PodSet, 'count' | 'mostPods'> {
  const { replicas, minReplicas, maxReplicas, times, minus = 0, atMost, stoppedWhen = [], scalesWhen } = definition;
  const read = (path: Path | undefined, fallback: number): PodCount => {
    if (path === undefined) return { value: fallback, origin: scope.object.get('kind').origin, written: false };
    // The CRD's schema decides whether a quoted number is accepted, so no error is noted.
    return readCount(scope.at(path).withoutNotes(), Number(parsePath(path).fallback ?? fallback));
  };
  const [wanted, min, max] = [read(replicas, 1), read(minReplicas, 0), read(maxReplicas, 0)];
  const raised = (min.value ?? 0) > (wanted.value ?? Infinity) ? min : wanted;
  // A maximum of 0 means none.
  const count = max.value && (raised.value ?? 0) > max.value ? max : raised;
  if (stoppedWhen.some((condition) => scope.meets(condition))) return { count: { ...count, value: 0, written: false } };
  const factor = read(times, 1).value;
  const podsEach =
    factor === undefined ? undefined : Math.max(0, Math.min(factor, read(atMost, factor).value ?? factor) - minus);
  const toPodCount = (value: number | undefined): number | undefined =>
    value === undefined || podsEach === undefined ? undefined : value * podsEach;
  return {
    count: { ...count, value: toPodCount(count.value), podsEach },
    mostPods: max.value && scope.meets(scalesWhen) ? { ...max, value: toPodCount(max.value), podsEach } : undefined,
  };
}
