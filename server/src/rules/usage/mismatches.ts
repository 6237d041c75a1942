// Finds the values that do not match a container's measured use. The rules report them, and the report ranks them.
import type { Subject } from '../../capacity/predictions';
import { distinctContainersOf, type Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, quantityOf } from '../../kubernetes/quantity';
import type { Advice, Measured, MeasuredContainer } from '../../usage/advice';
import { plusPercent } from '../../usage/margins';
import { resize, savedBy, sizeOf, type ContainerResize, type RequestAndLimit } from './resize';

/** A request is too low only if use exceeds it both by this percentage and by these amounts. */
const SHORT_PERCENT = 10;
const SHORT_AMOUNTS: Record<ComputeResource, bigint> = { cpu: 25n * MILLI, memory: 16n * MEBI };

/** One resource of one container, with its present values and its recommendation. */
export interface Sized extends RequestAndLimit {
  /** The workload that runs the pods. */
  readonly subject: Subject;
  readonly container: Container;
  readonly measured: MeasuredContainer;
  readonly recommendation: Advice;
}

export function sizedIn(subject: Subject, measurements: Measured): Sized[] {
  const { admission } = subject.prediction;
  return (admission ? distinctContainersOf(admission.pod) : []).flatMap((container) =>
    COMPUTE.flatMap((resource) => {
      const [measured, size] = [measurements.get(container.name), sizeOf(container, resource)];
      const recommendation = measured?.[resource];
      // A few bytes are a typo in the unit, which suspicious-unit reports.
      const isTypo = resource === 'memory' && [size?.request, size?.limit].some((nanos) => nanos && nanos < MEBI);
      return recommendation && size && !isTypo
        ? [{ subject: measured.runBy ?? subject, container, measured, recommendation, ...size }]
        : [];
    }),
  );
}

/** Returns the resize to a lower request, if the saving is large both as a share and as an amount. */
export function wasteIn({ subject, container, measured, recommendation, request }: Sized): ContainerResize | undefined {
  const { resource } = recommendation;
  const { wastePercent, wasteCpu, wasteMemory } = measured.margins;
  const isLargeShare = (needed = request): boolean =>
    needed < request && (request - needed) * 100n >= request * BigInt(wastePercent);
  if (subject.prediction.replicas === 0 || !isLargeShare(recommendation.request)) return undefined;
  const resizing = resize(subject, container, measured, [{ resource, side: 'requests' }]);
  const least = quantityOf(resource === 'cpu' ? wasteCpu : wasteMemory)?.nanos ?? 0n;
  const isLarge = isLargeShare(resizing.changes[0]?.to.request) && savedBy(subject, resizing, resource) >= least;
  return isLarge ? resizing : undefined;
}

export function isUnderRequested({ recommendation, request }: Sized): boolean {
  const { resource, used = 0n, bound } = recommendation;
  if (recommendation.request === undefined || bound === 'most' || request === 0n) return false;
  return used > plusPercent(request, SHORT_PERCENT) && used - request >= SHORT_AMOUNTS[resource];
}

export function isLimitUnsafe({ recommendation: { safeLimit = 0n }, limit = safeLimit }: Sized): boolean {
  return limit < safeLimit;
}
