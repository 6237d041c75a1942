import type { Amount } from '../objects/amount';
import { getDistinctContainers, type Container, type PodSpec, type Requirements } from '../objects/pod';
import { COMPUTE, type ComputeResource } from '../objects/resource-names';

export type QosClass = 'Guaranteed' | 'Burstable' | 'BestEffort';

/** One reason why a pod is not Guaranteed. */
export interface QosGap {
  /** Undefined for the pod-level block. */
  readonly container: Container | undefined;
  readonly resource: ComputeResource;
  readonly request: Amount | undefined;
  readonly limit: Amount | undefined;
  readonly reason: 'no-limit' | 'unequal';
}

export interface Qos {
  /** Undefined when it depends on an unknown value. */
  readonly class: QosClass | undefined;
  readonly gaps: readonly QosGap[];
}

export function computeQos(pod: PodSpec): Qos {
  // If there is a pod-level block, even an empty one, Kubernetes ignores the containers.
  const blocks: [Container | undefined, Requirements][] = pod.resources
    ? [[undefined, pod.resources]]
    : getDistinctContainers(pod).map((container) => [container, container.resources]);
  const gaps: QosGap[] = [];
  let anyPositive = false;
  let anyUnknown = pod.partlyUnknown && !pod.resources;
  for (const [container, { requests, limits }] of blocks) {
    for (const resource of COMPUTE) {
      const request = requests.get(resource);
      const limit = limits.get(resource);
      const requestNanos = request ? request.quantity?.nanos : 0n;
      const limitNanos = limit ? limit.quantity?.nanos : 0n;
      anyPositive ||= (requestNanos ?? 0n) > 0n || (limitNanos ?? 0n) > 0n;
      anyUnknown ||= requestNanos === undefined || limitNanos === undefined;
      if (limitNanos !== undefined && limitNanos <= 0n)
        gaps.push({ container, resource, request, limit, reason: 'no-limit' });
      else if (requestNanos !== undefined && limitNanos !== undefined && requestNanos !== limitNanos) {
        gaps.push({ container, resource, request, limit, reason: 'unequal' });
      }
    }
  }
  // One value above zero rules out BestEffort and one gap rules out Guaranteed, whatever the unknown values are.
  if (anyPositive && gaps.length > 0) return { class: 'Burstable', gaps };
  if (anyUnknown) return { class: undefined, gaps };
  return { class: anyPositive ? 'Guaranteed' : 'BestEffort', gaps };
}
