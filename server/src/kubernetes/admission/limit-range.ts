// Checks pods and PVCs against the bounds of LimitRanges, as the LimitRanger admission plugin does.
import { toTotals, type Amount, type Side, type Total, type Totals } from '../objects/amount';
import type { Bound, ClaimSpec, LimitRange, LimitRangeItem } from '../objects/objects';
import { getDistinctContainers, type Container, type PodSpec } from '../objects/pod';
import { isCompute } from '../objects/resource-names';
import { MILLI, UNIT } from '../quantity';
import { computePodTotals } from './aggregate';
import { selectRangeItems } from './defaulting';

/** One bound of a LimitRange that is not met. */
interface UnmetBound {
  readonly bound: 'min' | 'max' | 'maxLimitRequestRatio';
  readonly allowed: Amount;
  readonly resource: string;
  readonly side: Side;
  /** Undefined if the bound requires a value that is absent. */
  readonly actual: Total | undefined;
  /** How far the value is from the bound, in billionths of the resource's unit or of the ratio. */
  readonly distance: bigint;
}

export type Violation = UnmetBound & { readonly range: LimitRange } & (
    | { readonly subject: 'Container'; readonly container: Container }
    | { readonly subject: 'Pod' }
    | { readonly subject: 'PersistentVolumeClaim'; readonly claim: ClaimSpec }
  );

export function enforceOnPod(pod: PodSpec, ranges: readonly LimitRange[]): Violation[] {
  const violations: Violation[] = [];
  for (const range of ranges) {
    for (const item of selectRangeItems(range, 'Container')) {
      for (const container of getDistinctContainers(pod)) {
        const { resources } = container;
        const totals = { requests: toTotals(resources.requests), limits: toTotals(resources.limits) };
        for (const unmet of findUnmet(item, totals, !resources.partlyUnknown))
          violations.push({ ...unmet, range, subject: 'Container', container });
      }
    }
    for (const item of selectRangeItems(range, 'Pod')) {
      const isComplete = !pod.partlyUnknown && !pod.containers.some(({ resources }) => resources.partlyUnknown);
      const sum = (side: Side): Totals => computePodTotals(pod, side, isCompute);
      const totals = { requests: sum('requests'), limits: sum('limits') };
      for (const unmet of findUnmet(item, totals, isComplete)) violations.push({ ...unmet, range, subject: 'Pod' });
    }
  }
  return violations;
}

export function enforceOnClaim(claim: ClaimSpec, ranges: readonly LimitRange[]): Violation[] {
  const violations: Violation[] = [];
  const requests = toTotals(claim.requests);
  for (const range of ranges) {
    for (const item of selectRangeItems(range, 'PersistentVolumeClaim')) {
      // Only a PVC's request is checked, so it serves as both the request and the limit.
      for (const unmet of findUnmet(item, { requests, limits: requests }, !claim.partlyUnknown)) {
        if (unmet.bound === 'maxLimitRequestRatio') continue;
        violations.push({ ...unmet, side: 'requests', range, subject: 'PersistentVolumeClaim', claim });
      }
    }
  }
  return violations;
}

/** An absent value violates a bound only if the block `isComplete`, since a placeholder may supply the value. */
function* findUnmet(item: LimitRangeItem, totals: Record<Side, Totals>, isComplete: boolean): Generator<UnmetBound> {
  const { requests, limits } = totals;
  for (const bound of ['min', 'max', 'maxLimitRequestRatio'] as const) {
    for (const [resource, allowed] of item[bound]) {
      const side = findViolatingSide(bound, allowed.quantity?.nanos, requests.get(resource), limits.get(resource));
      const actual = side && totals[side].get(resource);
      if (!side || (!actual && !isComplete)) continue;
      const request = requests.get(resource)?.nanos;
      // A ratio bound is compared with limit / request, and any other bound with the value itself.
      const value =
        bound === 'maxLimitRequestRatio' && request ? ((actual?.nanos ?? 0n) * UNIT) / request : (actual?.nanos ?? 0n);
      const difference = value - (allowed.quantity?.nanos ?? 0n);
      yield { bound, allowed, resource, side, actual, distance: bound === 'min' ? -difference : difference };
    }
  }
}

/** Returns which of the request and the limit violates the bound, or undefined if neither is known to. */
function findViolatingSide(bound: Bound, allowed?: bigint, request?: Total, limit?: Total): Side | undefined {
  const isBelow = (total?: Total): boolean => allowed !== undefined && total?.exact === true && total.nanos < allowed;
  const isAbove = (total?: Total): boolean => allowed !== undefined && total !== undefined && total.nanos > allowed;
  // `min` requires a request, `max` requires a limit, and a ratio requires both to be above zero.
  if (bound === 'min') return !request || isBelow(request) ? 'requests' : isBelow(limit) ? 'limits' : undefined;
  if (bound === 'max') return !limit || isAbove(limit) ? 'limits' : isAbove(request) ? 'requests' : undefined;
  if (!request || (request.exact && request.nanos === 0n)) return 'requests';
  if (!limit || (limit.exact && limit.nanos === 0n)) return 'limits';
  if (allowed === undefined || !request.exact) return undefined;
  // The API server divides in floating point, and this must too in order to agree at the boundary.
  const ratio = Number(limit.nanos / MILLI) / Number(request.nanos / MILLI);
  return ratio * 1000 > Number(allowed / MILLI) ? 'limits' : undefined;
}
