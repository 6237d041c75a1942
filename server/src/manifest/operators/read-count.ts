import type { PodCount, PodSet } from '../../kubernetes/objects/objects';
import { readCount } from '../readers/counts';
import type { PodSetDefinition } from './definition';
import { parsePath, type Path } from './paths';
import type { Scope } from './scope';

export function readPodCount(scope: Scope, definition: PodSetDefinition): Pick<PodSet, 'count' | 'mostPods'> {
  const { replicas, minReplicas, maxReplicas, times, minus = 0, atMost, stoppedWhen = [], scalesWhen } = definition;
  const read = (path: Path | undefined, usual: number): PodCount => {
    if (path === undefined) return { value: usual, origin: scope.object.get('kind').origin, written: false };
    // Whether a number in quotes is taken is up to the schema.
    return readCount(scope.at(path).unnoted(), Number(parsePath(path).fallback ?? usual));
  };
  const [wanted, min, max] = [read(replicas, 1), read(minReplicas, 0), read(maxReplicas, 0)];
  const raised = (min.value ?? 0) > (wanted.value ?? Infinity) ? min : wanted;
  // A maximum of 0 means none.
  const count = max.value && (raised.value ?? 0) > max.value ? max : raised;
  if (stoppedWhen.some((condition) => scope.holds(condition))) return { count: { ...count, value: 0, written: false } };
  const factor = read(times, 1).value;
  const podsEach =
    factor === undefined ? undefined : Math.max(0, Math.min(factor, read(atMost, factor).value ?? factor) - minus);
  const inPods = (value: number | undefined): number | undefined =>
    value === undefined || podsEach === undefined ? undefined : value * podsEach;
  return {
    count: { ...count, value: inPods(count.value), podsEach },
    mostPods: max.value && scope.holds(scalesWhen) ? { ...max, value: inPods(max.value), podsEach } : undefined,
  };
}
