import { totalsOf, type Amount, type Side, type Total, type Totals } from '../objects/amount';
import type { ClaimSpec, LimitRange, LimitRangeItem } from '../objects/objects';
import { distinctContainersOf, type Container, type PodSpec } from '../objects/pod';
import { isCompute } from '../objects/resource-names';
import { MILLI, UNIT } from '../quantity';
import { podTotals } from './aggregate';
import { itemsFor } from './defaulting';

interface Breach {
  readonly bound: 'min' | 'max' | 'maxLimitRequestRatio';
  readonly allowed: Amount;
  readonly resource: string;
  readonly side: Side;
  /** Undefined when the bound needs a value that is absent. */
  readonly actual: Total | undefined;
  /** How far it is from the bound. A ratio is in the same billionths as an amount. */
  readonly distance: bigint;
}

export type Violation = Breach & { readonly range: LimitRange } & (
    | { readonly subject: 'Container'; readonly container: Container }
    | { readonly subject: 'Pod' }
    | { readonly subject: 'PersistentVolumeClaim'; readonly claim: ClaimSpec }
  );

export function enforceOnPod(pod: PodSpec, ranges: readonly LimitRange[]): Violation[] {
  const violations: Violation[] = [];
  for (const range of ranges) {
    for (const item of itemsFor(range, 'Container')) {
      for (const container of distinctContainersOf(pod)) {
        const { requests, limits, open } = container.resources;
        for (const breach of breaches(item, totalsOf(requests), totalsOf(limits), open)) {
          violations.push({ ...breach, range, subject: 'Container', container });
        }
      }
    }
    for (const item of itemsFor(range, 'Pod')) {
      const open = pod.open || pod.containers.some(({ resources }) => resources.open);
      const totals = (side: Side): Totals => podTotals(pod, side, isCompute);
      for (const breach of breaches(item, totals('requests'), totals('limits'), open)) {
        violations.push({ ...breach, range, subject: 'Pod' });
      }
    }
  }
  return violations;
}

export function enforceOnClaim(claim: ClaimSpec, ranges: readonly LimitRange[]): Violation[] {
  const violations: Violation[] = [];
  const requests = totalsOf(claim.requests);
  for (const range of ranges) {
    for (const item of itemsFor(range, 'PersistentVolumeClaim')) {
      // A claim has no limit that counts, so its request stands on both sides.
      for (const breach of breaches(item, requests, requests, claim.open)) {
        if (breach.bound === 'maxLimitRequestRatio') continue;
        violations.push({ ...breach, side: 'requests', range, subject: 'PersistentVolumeClaim', claim });
      }
    }
  }
  return violations;
}

function* breaches(item: LimitRangeItem, requests: Totals, limits: Totals, open: boolean): Generator<Breach> {
  const totals = { requests, limits };
  for (const bound of ['min', 'max', 'maxLimitRequestRatio'] as const) {
    for (const [resource, allowed] of item[bound]) {
      const side = offendingSide(bound, allowed.quantity?.nanos, requests.get(resource), limits.get(resource));
      const actual = side && totals[side].get(resource);
      if (!side || (!actual && open)) continue;
      const request = requests.get(resource)?.nanos;
      const own =
        bound === 'maxLimitRequestRatio' && request ? ((actual?.nanos ?? 0n) * UNIT) / request : (actual?.nanos ?? 0n);
      const difference = own - (allowed.quantity?.nanos ?? 0n);
      yield { bound, allowed, resource, side, actual, distance: bound === 'min' ? -difference : difference };
    }
  }
}

function offendingSide(bound: Breach['bound'], allowed?: bigint, request?: Total, limit?: Total): Side | undefined {
  const below = (total?: Total): boolean => allowed !== undefined && total?.exact === true && total.nanos < allowed;
  const above = (total?: Total): boolean => allowed !== undefined && total !== undefined && total.nanos > allowed;
  if (bound === 'min') return !request || below(request) ? 'requests' : below(limit) ? 'limits' : undefined;
  if (bound === 'max') return !limit || above(limit) ? 'limits' : above(request) ? 'requests' : undefined;
  if (!request || (request.exact && request.nanos === 0n)) return 'requests';
  if (!limit || (limit.exact && limit.nanos === 0n)) return 'limits';
  if (allowed === undefined || !request.exact) return undefined;
  // The API server divides in floating point, and so must we to agree at the boundary.
  const ratio = Number(limit.nanos / MILLI) / Number(request.nanos / MILLI);
  return ratio * 1000 > Number(allowed / MILLI) ? 'limits' : undefined;
}
