import type { Side } from '../../kubernetes/objects/amount';
import type { Container } from '../../kubernetes/objects/pod';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { largest } from '../../kubernetes/quantity';
import type { Measured } from '../../usage/advice';
import { plusPercent } from '../../usage/margins';
import { roundedUp } from '../../usage/round-values';
import { requestAboveHeaps, sizeOf } from './resize';

/** For values that are missing. Data that is too little for advice still shows what a limit must not be below. */
export function advisedFor(
  container: Container,
  resource: ComputeResource,
  all: Measured,
): Partial<Record<Side, bigint>> {
  const measured = all.get(container.name);
  const advice = measured?.[resource];
  if (!advice) return {};
  const { request, used = 0n, limit = roundedUp(resource, plusPercent(used, measured.margins.memoryMargin)) } = advice;
  const floor = resource === 'memory' ? requestAboveHeaps(container, sizeOf(container, resource)?.limit) : 0n;
  return { requests: request && largest(request, floor), limits: limit };
}
