// Finds the values that do not match a container's measured use. The rules report them, and the report ranks them.
import type { Subject } from '../../capacity/predictions';
import { getDistinctContainers, type Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, tryParseQuantity } from '../../kubernetes/quantity';
import { addPercent, type Measured, type MeasuredContainer, type Recommendation } from '../../usage/recommendation';
import { computeSaving, getRequestAndLimit, resize, type ContainerResize, type RequestAndLimit } from './resize';

/** A request is too low only if use exceeds it both by this percentage and by these amounts. */
const SHORT_PERCENT = 10;
const SHORT_AMOUNTS: Record<ComputeResource, bigint> = { cpu: 25n * MILLI, memory: 16n * MEBI };

/** One resource of one container, with its present values and its recommendation. */
export interface MeasuredResource extends RequestAndLimit {
  /** The workload that runs the pods. */
  readonly subject: Subject;
  readonly container: Container;
  readonly measured: MeasuredContainer;
  readonly recommendation: Recommendation;
}

export function listMeasuredResources(subject: Subject, measurements: Measured): MeasuredResource[] {
  const { admission } = subject.prediction;
  return (admission ? getDistinctContainers(admission.pod) : []).flatMap((container) =>
    COMPUTE.flatMap((resource) => {
      const [measured, size] = [measurements.get(container.name), getRequestAndLimit(container, resource)];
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
export function findWaste({
  subject,
  container,
  measured,
  recommendation,
  request,
}: MeasuredResource): ContainerResize | undefined {
  const { resource } = recommendation;
  const { wastePercent, wasteCpu, wasteMemory } = measured.margins;
  const isLargeShare = (needed = request): boolean =>
    needed < request && (request - needed) * 100n >= request * BigInt(wastePercent);
  if (subject.prediction.replicas === 0 || !isLargeShare(recommendation.request)) return undefined;
  const resizing = resize(subject, container, measured, [{ resource, side: 'requests' }]);
  const minSaving = tryParseQuantity(resource === 'cpu' ? wasteCpu : wasteMemory)?.nanos ?? 0n;
  const isLarge =
    isLargeShare(resizing.changes[0]?.to.request) && computeSaving(subject, resizing, resource) >= minSaving;
  return isLarge ? resizing : undefined;
}

export function isUnderRequested({ recommendation, request }: MeasuredResource): boolean {
  const { resource, used = 0n, bound } = recommendation;
  if (recommendation.request === undefined || bound === 'most' || request === 0n) return false;
  return used > addPercent(request, SHORT_PERCENT) && used - request >= SHORT_AMOUNTS[resource];
}

export function isLimitUnsafe({ recommendation: { safeLimit = 0n }, limit = safeLimit }: MeasuredResource): boolean {
  return limit < safeLimit;
}
