// Where a container's values do not suit its measured use. The rules report these, and the report ranks them.
import type { Subject } from '../../capacity/predictions';
import { distinctContainersOf, type Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, quantityOf } from '../../kubernetes/quantity';
import type { Advice, Measured, MeasuredContainer } from '../../usage/advice';
import { plusPercent } from '../../usage/margins';
import { resize, savedBy, sizeOf, type Resizing, type Size } from './resize';

/** Use must be above a request by this percentage, and by these amounts. */
const SHORT_PERCENT = 10;
const SHORT_AMOUNTS: Record<ComputeResource, bigint> = { cpu: 25n * MILLI, memory: 16n * MEBI };

/** One resource of one container. */
export interface Sized extends Size {
  /** The workload that runs the pods. */
  readonly subject: Subject;
  readonly container: Container;
  readonly measured: MeasuredContainer;
  readonly advice: Advice;
}

export function sizedIn(subject: Subject, all: Measured): Sized[] {
  const { admission } = subject.prediction;
  return (admission ? distinctContainersOf(admission.pod) : []).flatMap((container) =>
    COMPUTE.flatMap((resource) => {
      const [measured, size] = [all.get(container.name), sizeOf(container, resource)];
      const advice = measured?.[resource];
      // A few bytes are a slip in the unit, which has its own finding.
      const isSlip = resource === 'memory' && [size?.request, size?.limit].some((nanos) => nanos && nanos < MEBI);
      return advice && size && !isSlip
        ? [{ subject: measured.runBy ?? subject, container, measured, advice, ...size }]
        : [];
    }),
  );
}

/** The lower request that would do, where the waste is large in both share and amount. */
export function wasteIn({ subject, container, measured, advice, request }: Sized): Resizing | undefined {
  const { resource } = advice;
  const { wastePercent, wasteCpu, wasteMemory } = measured.margins;
  const isLargeShare = (needed = request): boolean =>
    needed < request && (request - needed) * 100n >= request * BigInt(wastePercent);
  if (subject.prediction.replicas === 0 || !isLargeShare(advice.request)) return undefined;
  const resizing = resize(subject, container, measured, [{ resource, side: 'requests' }]);
  const least = quantityOf(resource === 'cpu' ? wasteCpu : wasteMemory)?.nanos ?? 0n;
  const isLarge = isLargeShare(resizing.changes[0]?.to.request) && savedBy(subject, resizing, resource) >= least;
  return isLarge ? resizing : undefined;
}

export function isUnderRequested({ advice, request }: Sized): boolean {
  const { resource, used = 0n, bound } = advice;
  if (advice.request === undefined || bound === 'most' || request === 0n) return false;
  return used > plusPercent(request, SHORT_PERCENT) && used - request >= SHORT_AMOUNTS[resource];
}

export function isLimitUnsafe({ advice: { safeLimit = 0n }, limit = safeLimit }: Sized): boolean {
  return limit < safeLimit;
}
