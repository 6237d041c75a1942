import type { Subject } from '../capacity/predictions';
import { set, unsafe, type Fix } from './fix';

/** Never to zero, nor below the minimum to which an autoscaler would bring it back. */
export function scaleTo({ prediction: { podSet, autoscaler } }: Subject, replicas: number): Fix[] {
  const least = Math.max(1, autoscaler?.min.value ?? 1);
  if (!podSet?.count.written || replicas < least || replicas === Infinity) return [];
  const { origin } = podSet.count;
  return [unsafe(`Set ${String(origin.path.at(-1))} to ${replicas}`, set(origin, replicas))];
}
