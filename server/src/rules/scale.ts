import { set, unsafe, type Fix } from './fix';
import type { Subject } from './rule';

/** Never to zero, nor below the minimum to which an autoscaler would bring it back. */
export function scaleTo({ prediction: { object, autoscaler } }: Subject, replicas: number): Fix[] {
  const least = Math.max(1, autoscaler?.min.value ?? 1);
  if (object.type !== 'workload' || !object.replicas.written || replicas < least || replicas === Infinity) return [];
  const { origin } = object.replicas;
  return [unsafe(`Set ${String(origin.path.at(-1))} to ${replicas}`, set(origin, replicas))];
}
