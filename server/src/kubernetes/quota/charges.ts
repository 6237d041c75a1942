import type { Admission } from '../admission/admit';
import {
  exactly,
  NOTHING,
  plus,
  times,
  totalOf,
  UNKNOWN_TOTAL,
  type Amount,
  type Total,
  type Totals,
} from '../objects/amount';
import { podSetsOf, type ClaimSpec, type KubernetesObject, type PodSet, type ResourceQuota } from '../objects/objects';
import { count, roundUp, UNIT } from '../quantity';
import { chargeKey, countKey, POD_COUNT, STORAGE_CLASS_SUFFIX } from './keys';
import { coversClaim, coversPod, type Match } from './scopes';

const ONE = exactly(count(1));

/** What one object asks of one line of a quota. */
export interface Demand {
  readonly quota: ResourceQuota;
  readonly key: string;
  readonly hard: Amount;
  /** For the object itself. */
  readonly once: Total;
  /** For each replica, with its claims. */
  readonly each: Total;
  /** The part of `each` that is not the pod's but its claims'. */
  readonly claims: readonly ClaimSpec[];
}

/** An object, or one pod set of a workload. */
export interface Chargeable {
  readonly object: KubernetesObject;
  readonly podSet: PodSet | undefined;
  readonly admission: Admission | undefined;
}

export function demandsOn(quota: ResourceQuota, { object, podSet, admission }: Chargeable): Demand[] {
  // A workload itself is counted once, with its first pod set.
  const countsObject = quota.scopes.length === 0 && podSet === podSetsOf(object)[0];
  const podMatch = admission ? coversPod(quota, admission.pod, admission.qos.class, admission.priorityClass) : false;
  const demands: Demand[] = [];
  for (const [key, hard] of quota.hard) {
    const charged = chargeKey(key);
    if (!charged) continue;
    let once = NOTHING;
    if (object.type === 'claim') once = ifCovered(coversClaim(quota, object.spec), claimCharge(object.spec, charged));
    else if (countsObject) once = objectCharge(object, charged);

    let each = admission ? ifCovered(podMatch, podCharge(admission, charged)) : NOTHING;
    const claims: ClaimSpec[] = [];
    for (const claim of podSet?.claims ?? []) {
      const charge = ifCovered(coversClaim(quota, claim), claimCharge(claim, charged));
      if (isCharged(charge)) claims.push(claim);
      each = plus(each, charge);
    }
    if (isCharged(once) || isCharged(each)) demands.push({ quota, key, hard, once, each, claims });
  }
  return demands;
}

/** With `replicas` unknown, the lower bound for `least` of them. */
export function demanded({ once, each }: Demand, replicas: number | undefined, least = 0): Total {
  const pods = times(each, replicas ?? least);
  return plus(once, replicas === undefined && isCharged(each) ? { ...pods, exact: false } : pods);
}

/** How many replicas fit in `room`; 0 when not even the object does. */
export function replicasWithin({ once, each }: Demand, room: bigint): number {
  if (once.nanos > 0n && once.nanos > room) return 0;
  if (each.nanos <= 0n) return Infinity;
  return room > once.nanos ? Number((room - once.nanos) / each.nanos) : 0;
}

function isCharged(total: Total): boolean {
  return total.nanos > 0n || !total.exact;
}

function ifCovered(match: Match, charge: Total): Total {
  if (match === undefined) return isCharged(charge) ? UNKNOWN_TOTAL : NOTHING;
  return match ? charge : NOTHING;
}

function podCharge({ requests, limits }: Admission, key: string): Total {
  if (key === POD_COUNT) return ONE;
  const from = (totals: Totals, prefix: string): Total | undefined =>
    key.startsWith(prefix) && key !== 'requests.storage' ? totals.get(key.slice(prefix.length)) : undefined;
  return from(requests, 'requests.') ?? from(limits, 'limits.') ?? NOTHING;
}

/** A claim's own, or those that each pod of a set brings. */
export function claimsOf({ object, podSet }: Omit<Chargeable, 'admission'>): readonly ClaimSpec[] {
  return object.type === 'claim' ? [object.spec] : (podSet?.claims ?? []);
}

export function storageOf(claims: readonly ClaimSpec[]): Total {
  return claims.reduce((sum, claim) => plus(sum, claimCharge(claim, 'requests.storage')), NOTHING);
}

function claimCharge({ requests, storageClass, open }: ClaimSpec, key: string): Total {
  const [className, byClass] = key.split(STORAGE_CLASS_SUFFIX);
  if (byClass !== undefined && storageClass?.unknown) return UNKNOWN_TOTAL;
  if (byClass !== undefined && storageClass?.value !== className) return NOTHING;
  const measure = byClass ?? key;
  if (measure === 'persistentvolumeclaims' || measure === 'count/persistentvolumeclaims') return ONE;
  if (measure !== 'requests.storage') return NOTHING;
  const storage = requests.get('storage');
  if (!storage) return open ? UNKNOWN_TOTAL : NOTHING;
  const total = totalOf(storage);
  return { ...roundUp(total, UNIT), exact: total.exact };
}

function objectCharge(object: KubernetesObject, key: string): Total {
  if (object.type === 'other' && object.charges.has(key)) return object.charges.get(key) ?? NOTHING;
  if (!key.startsWith('count/') || key === POD_COUNT) return NOTHING;
  const isCreated = object.type === 'workload' && object.creates === key;
  return isCreated || key === countKey(object.group, object.kind) ? ONE : NOTHING;
}
