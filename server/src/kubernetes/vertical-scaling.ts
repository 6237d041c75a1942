// What a VerticalPodAutoscaler makes of a pod at one of its bounds.
import { itemsFor } from './admission/defaulting';
import type { Amount } from './objects/amount';
import type { ContainerPolicy, LimitRange, VerticalAutoscaler, VerticalBound } from './objects/objects';
import type { Container, PodSpec } from './objects/pod';
import { COMPUTE } from './objects/resource-names';
import { largest, MILLI, smallest, UNIT } from './quantity';
import { spell } from './units';

const USUAL_POLICY: ContainerPolicy = {
  container: '*',
  resources: COMPUTE,
  scalesLimits: true,
  minAllowed: new Map(),
  maxAllowed: new Map(),
};

export interface Resizing {
  readonly autoscaler: VerticalAutoscaler;
  readonly bound: VerticalBound;
  readonly resource: string;
  readonly ranges: readonly LimitRange[];
  /** Takes the place of any bound above it. */
  readonly cap?: bigint;
}

export interface NewSize {
  readonly container: Container;
  readonly request: bigint;
  readonly limit: bigint | undefined;
}

export interface Resized extends NewSize {
  /** The bound that it is taken to. */
  readonly amount: Amount;
}

/** Undefined where it leaves the resource alone, as it does in init containers and native sidecars. */
export function policyFor(
  { policies }: VerticalAutoscaler,
  { name, role, addedBy }: Pick<Container, 'name' | 'role' | 'addedBy'>,
  resource: string,
): ContainerPolicy | undefined {
  const [named, others] = [name, '*'].map((wanted) => policies.find(({ container }) => container === wanted));
  const policy = named ?? others ?? USUAL_POLICY;
  return role === 'regular' && !addedBy?.isInjected && policy.resources.includes(resource) ? policy : undefined;
}

/** The containers that a bound would change. A minimum below the request changes nothing for sure. */
export function resizedIn(pod: PodSpec, resizing: Resizing): Resized[] {
  const { autoscaler, bound, resource, ranges, cap } = resizing;
  return pod.containers.flatMap((container): Resized[] => {
    const policy = policyFor(autoscaler, container, resource);
    const amount = policy?.[bound].get(resource);
    const { requests, limits, open } = container.resources;
    const [old = 0n, oldLimit] = [requests, limits].map((list) => list.get(resource)?.quantity?.nanos);
    if (!policy || !amount?.quantity?.nanos || open) return [];
    const allowed = smallest(amount.quantity.nanos, cap);
    if (bound === 'minAllowed' && allowed <= old) return [];
    const ratio = (nanos: bigint, over: bigint, under: bigint): bigint => {
      const step = resource === 'cpu' ? MILLI : UNIT;
      return over && under ? ((nanos * over) / under / step) * step : nanos;
    };
    // It keeps a recommendation within a LimitRange's max, and only then applies its own minimum.
    const withinRanges = maximumsOf(ranges, resource).map((max) => ratio(max, old, oldLimit ?? 0n));
    const least = policy.minAllowed.get(resource)?.quantity?.nanos;
    const wanted =
      bound === 'minAllowed' ? allowed : largest(smallest(allowed, ...withinRanges), least && smallest(least, allowed));
    if (!oldLimit) return [{ container, amount, request: wanted, limit: undefined }];
    return policy.scalesLimits
      ? [{ container, amount, request: wanted, limit: ratio(wanted, oldLimit, old) }]
      : [{ container, amount, request: smallest(wanted, oldLimit), limit: oldLimit }];
  });
}

function maximumsOf(ranges: readonly LimitRange[], resource: string): bigint[] {
  return ranges
    .flatMap((range) => [...itemsFor(range, 'Container'), ...itemsFor(range, 'Pod')])
    .flatMap(({ max }) => max.get(resource)?.quantity?.nanos ?? []);
}

export function withResized(pod: PodSpec, resource: string, resized: readonly (NewSize & Partial<Resized>)[]): PodSpec {
  const containers = pod.containers.map((container) => {
    const own = resized.find((one) => one.container === container);
    if (!own) return container;
    const listWith = (side: 'requests' | 'limits', nanos: bigint | undefined): Map<string, Amount> => {
      const list = new Map(container.resources[side]);
      if (nanos !== undefined)
        list.set(resource, {
          origin: (own.amount ?? container).origin,
          text: spell(resource, nanos),
          quantity: { nanos, binary: false },
        });
      return list;
    };
    const values = { requests: listWith('requests', own.request), limits: listWith('limits', own.limit) };
    return { ...container, resources: { ...container.resources, ...values } };
  });
  return { ...pod, containers };
}
