// The values that policy leaves open to a container, so that a fix can choose among them.
import type { Subject } from '../../capacity/predictions';
import type { QuotaTotals } from '../../capacity/quota-totals';
import { itemsFor } from '../../kubernetes/admission/defaulting';
import type { Side } from '../../kubernetes/objects/amount';
import type { Container } from '../../kubernetes/objects/pod';
import { divideUp, largest, smallest, UNIT } from '../../kubernetes/quantity';
import { chargeKey } from '../../kubernetes/quota/keys';
import { naturalStep } from '../../kubernetes/units';

export interface Bounds {
  readonly min: bigint | undefined;
  readonly max: bigint | undefined;
  readonly ratio: bigint | undefined;
}

export function boundsOf({ prediction }: Subject, type: 'Container' | 'Pod', resource: string): Bounds {
  const items = prediction.policy.limitRanges.flatMap((range) => itemsFor(range, type));
  const tightest = (bound: 'min' | 'max' | 'maxLimitRequestRatio', pick: typeof smallest): bigint | undefined => {
    const [first, ...others] = items.flatMap((item) => item[bound].get(resource)?.quantity?.nanos ?? []);
    return first === undefined ? undefined : pick(first, ...others);
  };
  return {
    min: tightest('min', largest),
    max: tightest('max', smallest),
    ratio: tightest('maxLimitRequestRatio', smallest),
  };
}

/** How much more each pod can take before a quota or a Pod maximum is passed; undefined for no ceiling, or no room. */
export function roomPerPod(
  subject: Subject,
  quotaTotals: QuotaTotals,
  side: Side,
  resource: string,
): bigint | undefined {
  const { prediction } = subject;
  const held = prediction.admission?.[side].get(resource)?.nanos ?? 0n;
  const replicas = BigInt(Math.max(1, prediction.leastReplicas));
  const shares = prediction.policy.quotas.flatMap((quota) =>
    [...quota.hard].flatMap(([key, { quantity }]) => {
      if (!quantity || chargeKey(key) !== `${side}.${resource}`) return [];
      const left = (quantity.nanos - quotaTotals.under(quota).others(subject, key)) / replicas;
      return left > held ? left : quantity.nanos / replicas;
    }),
  );
  const ceilings = [boundsOf(subject, 'Pod', resource).max ?? [], shares].flat();
  const [first, ...others] = ceilings.map((ceiling) => ceiling - held).filter((room) => room > 0n);
  return first === undefined ? undefined : smallest(first, ...others);
}

/** What a container that has no value yet must bring for its pod to reach a Pod minimum. */
export function shortOfPodMinimum(subject: Subject, { role }: Container, side: Side, resource: string): bigint {
  const { min = 0n } = boundsOf(subject, 'Pod', resource);
  const held = subject.prediction.admission?.[side].get(resource)?.nanos ?? 0n;
  if (held >= min) return 0n;
  // An init container does not add to the others.
  return role === 'init' ? min : min - held;
}

export function roundedDown(resource: string, nanos: bigint | undefined): bigint | undefined {
  const step = naturalStep(resource);
  return nanos === undefined || nanos < step ? nanos : (nanos / step) * step;
}

/** The smallest round request that a ratio allows beside a limit. */
export function leastRequest(
  resource: string,
  limit: bigint | undefined,
  ratio: bigint | undefined,
): bigint | undefined {
  if (limit === undefined || !ratio) return undefined;
  const step = naturalStep(resource);
  return smallest(limit, divideUp(divideUp(limit * UNIT, ratio), step) * step);
}

/** The largest round limit that a ratio allows beside a request. */
export function greatestLimit(
  resource: string,
  request: bigint | undefined,
  ratio: bigint | undefined,
): bigint | undefined {
  return request && ratio ? largest(request, roundedDown(resource, (request * ratio) / UNIT)) : undefined;
}
