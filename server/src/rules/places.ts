import type { Amount, Side } from '../kubernetes/objects/amount';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import { childOf, type Origin } from '../kubernetes/objects/origin';
import type { PodSpec, Requirements } from '../kubernetes/objects/pod';

export function nameOrigin({ origin, name }: KubernetesObject): Origin {
  return name === undefined ? childOf(origin, 'kind') : childOf(origin, 'metadata', 'name');
}

/** The written value that weighs most in a pod's total, and so is the one to edit. */
export function heaviestValue(
  pod: PodSpec,
  side: Side,
  resource: string,
): { block: Requirements; amount: Amount } | undefined {
  const written = (block: Requirements): { block: Requirements; amount: Amount }[] => {
    const amount = block[side].get(resource);
    return amount?.quantity && (amount.via === undefined || amount.via === 'limit') ? [{ block, amount }] : [];
  };
  const nanosOf = ({ amount }: { amount: Amount }): bigint => amount.quantity?.nanos ?? 0n;
  const inContainers = pod.containers.flatMap(({ resources }) => written(resources));
  return (
    (pod.resources && written(pod.resources)[0]) ??
    inContainers.sort((left, right) => Number(nanosOf(right) - nanosOf(left)))[0]
  );
}
