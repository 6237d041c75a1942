// Computes the values that LimitRanges and quotas allow a container, so that a fix can choose among them.
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import { selectRangeItems } from '../../kubernetes/admission/defaulting';
import type { Side } from '../../kubernetes/objects/amount';
import type { Container } from '../../kubernetes/objects/pod';
import { divideUp, largest, smallest, UNIT } from '../../kubernetes/quantity';
import { normalizeQuotaKey } from '../../kubernetes/quota/keys';
import { roundUpForFix, roundDownForFix } from '../../kubernetes/round-values';

type OptionalNanos = bigint | undefined;

type RangeBounds = Readonly<Record<'min' | 'max' | 'ratio', OptionalNanos>>;

export function getRangeBounds({ prediction }: Subject, type: 'Container' | 'Pod', resource: string): RangeBounds {
  const items = prediction.policy.limitRanges.flatMap((range) => selectRangeItems(range, type));
  const findTightest = (bound: 'min' | 'max' | 'maxLimitRequestRatio', pick: typeof smallest): OptionalNanos => {
    const [first, ...rest] = items.flatMap((item) => item[bound].get(resource)?.quantity?.nanos ?? []);
    return first === undefined ? undefined : pick(first, ...rest);
  };
  return {
    min: findTightest('min', largest),
    max: findTightest('max', smallest),
    ratio: findTightest('maxLimitRequestRatio', smallest),
  };
}

/** Returns how much more each pod can take within quotas and a Pod maximum. Undefined means no ceiling, or no room. */
export function computeRoomPerPod(
  subject: Subject,
  quotaTotals: QuotaTotals,
  side: Side,
  resource: string,
): OptionalNanos {
  const { prediction } = subject;
  const held = prediction.admission?.[side].get(resource)?.nanos ?? 0n;
  const replicas = BigInt(Math.max(1, prediction.minReplicas));
  const shares = prediction.policy.quotas.flatMap((quota) =>
    [...quota.hard].flatMap(([key, { quantity }]) => {
      if (!quantity || normalizeQuotaKey(key) !== `${side}.${resource}`) return [];
      const left = (quantity.nanos - quotaTotals.under(quota).totalWithout(subject, key)) / replicas;
      // If the other workloads leave no room for these pods, their share of the whole quota is used instead.
      return left > held ? left : quantity.nanos / replicas;
    }),
  );
  const ceilings = [getRangeBounds(subject, 'Pod', resource).max ?? [], shares].flat();
  const [first, ...rest] = ceilings.map((ceiling) => ceiling - held).filter((room) => room > 0n);
  return first === undefined ? undefined : smallest(first, ...rest);
}

/** Returns the value that a container without one needs in order to bring its pod up to a Pod minimum. */
export function computeShortfall(subject: Subject, { role }: Container, side: Side, resource: string): bigint {
  const { min = 0n } = getRangeBounds(subject, 'Pod', resource);
  const held = subject.prediction.admission?.[side].get(resource)?.nanos ?? 0n;
  if (held >= min) return 0n;
  // An init container's value is not added to those of the other containers.
  return role === 'init' ? min : min - held;
}

/** Returns the smallest round request that `maxLimitRequestRatio` allows for a limit. */
export function computeMinRequest(resource: string, limit: OptionalNanos, ratio: OptionalNanos): OptionalNanos {
  if (limit === undefined || !ratio) return undefined;
  return smallest(limit, roundUpForFix(resource, divideUp(limit * UNIT, ratio)));
}

/** Returns the largest round limit that `maxLimitRequestRatio` allows for a request. */
export function computeMaxLimit(resource: string, request: OptionalNanos, ratio: OptionalNanos): OptionalNanos {
  return request && ratio ? largest(request, roundDownForFix(resource, (request * ratio) / UNIT)) : undefined;
}
