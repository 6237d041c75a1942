// Computes the requests and limits that a VerticalPodAutoscaler gives a pod at its minAllowed or maxAllowed.
import { selectRangeItems } from './admission/defaulting';
import { toQuantityText } from './formatting';
import type { Amount } from './objects/amount';
import type { ContainerPolicy, LimitRange, VerticalAutoscaler, VerticalBound } from './objects/objects';
import type { Container, PodSpec } from './objects/pod';
import { COMPUTE } from './objects/resource-names';
import { largest, MILLI, smallest, UNIT } from './quantity';

const DEFAULT_POLICY: ContainerPolicy = {
  container: '*',
  resources: COMPUTE,
  scalesLimits: true,
  minAllowed: new Map(),
  maxAllowed: new Map(),
};

export interface VerticalResize {
  readonly autoscaler: VerticalAutoscaler;
  readonly bound: VerticalBound;
  readonly resource: string;
  readonly ranges: readonly LimitRange[];
  /** Replaces the bound if the bound is higher. */
  readonly cap?: bigint;
}

export interface NewSize {
  readonly container: Container;
  readonly request: bigint;
  readonly limit: bigint | undefined;
}

export interface ResizedContainer extends NewSize {
  /** The autoscaler's bound that the container is resized to. */
  readonly amount: Amount;
}

/**
 * Returns the autoscaler's policy for a container, or undefined if it does not change the resource there. It never
 * changes init containers, native sidecars or injected containers.
 */
export function findContainerPolicy(
  { policies }: VerticalAutoscaler,
  { name, role, addedBy }: Pick<Container, 'name' | 'role' | 'addedBy'>,
  resource: string,
): ContainerPolicy | undefined {
  const [named, wildcard] = [name, '*'].map((wanted) => policies.find(({ container }) => container === wanted));
  const policy = named ?? wildcard ?? DEFAULT_POLICY;
  return role === 'regular' && !addedBy?.isInjected && policy.resources.includes(resource) ? policy : undefined;
}

/** Returns the containers that a bound would resize. A minimum below the request is not certain to change it. */
export function computeResizedContainers(pod: PodSpec, resize: VerticalResize): ResizedContainer[] {
  const { autoscaler, bound, resource, ranges, cap } = resize;
  return pod.containers.flatMap((container): ResizedContainer[] => {
    const policy = findContainerPolicy(autoscaler, container, resource);
    const amount = policy?.[bound].get(resource);
    const { requests, limits, partlyUnknown } = container.resources;
    const [oldRequest = 0n, oldLimit] = [requests, limits].map((list) => list.get(resource)?.quantity?.nanos);
    if (!policy || !amount?.quantity?.nanos || partlyUnknown) return [];
    const allowed = smallest(amount.quantity.nanos, cap);
    if (bound === 'minAllowed' && allowed <= oldRequest) return [];
    const scaleByRatio = (nanos: bigint, numerator: bigint, denominator: bigint): bigint => {
      const step = resource === 'cpu' ? MILLI : UNIT;
      return numerator && denominator ? ((nanos * numerator) / denominator / step) * step : nanos;
    };
    // The autoscaler keeps a recommendation within a LimitRange's max, and only then applies its own minimum.
    const ceilings = listRangeMaximums(ranges, resource).map((max) => scaleByRatio(max, oldRequest, oldLimit ?? 0n));
    const minAllowed = policy.minAllowed.get(resource)?.quantity?.nanos;
    const newRequest =
      bound === 'minAllowed'
        ? allowed
        : largest(smallest(allowed, ...ceilings), minAllowed && smallest(minAllowed, allowed));
    if (!oldLimit) return [{ container, amount, request: newRequest, limit: undefined }];
    // The limit keeps its ratio to the request. With `RequestsOnly`, the limit stays and caps the request.
    return policy.scalesLimits
      ? [{ container, amount, request: newRequest, limit: scaleByRatio(newRequest, oldLimit, oldRequest) }]
      : [{ container, amount, request: smallest(newRequest, oldLimit), limit: oldLimit }];
  });
}

function listRangeMaximums(ranges: readonly LimitRange[], resource: string): bigint[] {
  return ranges
    .flatMap((range) => [...selectRangeItems(range, 'Container'), ...selectRangeItems(range, 'Pod')])
    .flatMap(({ max }) => max.get(resource)?.quantity?.nanos ?? []);
}

export function withResized(
  pod: PodSpec,
  resource: string,
  resized: readonly (NewSize & Partial<ResizedContainer>)[],
): PodSpec {
  const containers = pod.containers.map((container) => {
    const newSize = resized.find((size) => size.container === container);
    if (!newSize) return container;
    const { origin } = newSize.amount ?? container;
    const setAmount = (side: 'requests' | 'limits', nanos: bigint | undefined): Map<string, Amount> => {
      const list = new Map(container.resources[side]);
      if (nanos === undefined) return list;
      return list.set(resource, { origin, text: toQuantityText(resource, nanos), quantity: { nanos, binary: false } });
    };
    const values = { requests: setAmount('requests', newSize.request), limits: setAmount('limits', newSize.limit) };
    return { ...container, resources: { ...container.resources, ...values } };
  });
  return { ...pod, containers };
}
