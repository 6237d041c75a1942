import type { Admission } from '../admission/admit';
import {
  plus,
  times,
  toExactTotal,
  toTotal,
  UNKNOWN_TOTAL,
  ZERO_TOTAL,
  type Amount,
  type Total,
  type Totals,
} from '../objects/amount';
import {
  getPodSets,
  type ClaimSpec,
  type KubernetesObject,
  type ObjectReference,
  type PodSet,
  type ResourceQuota,
  type VolumeClaim,
  type Workload,
} from '../objects/objects';
import { count, roundUp, UNIT } from '../quantity';
import { buildCountKey, normalizeQuotaKey, POD_COUNT, STORAGE_CLASS_SUFFIX } from './keys';
import { coversClaim, coversPod, type ScopeMatch } from './scopes';

const ONE = toExactTotal(count(1));

/** What one object uses of one entry in a quota's `hard`. */
export interface Demand {
  readonly quota: ResourceQuota;
  readonly key: string;
  readonly hard: Amount;
  /** The charge for the object itself. */
  readonly once: Total;
  /** The charge for each replica, including its PVCs. */
  readonly each: Total;
  /** The PVCs that contribute to `each`. */
  readonly claims: readonly ClaimSpec[];
}

/** An object, or one pod set of a workload. */
export interface Chargeable {
  readonly object: KubernetesObject;
  readonly podSet: PodSet | undefined;
  readonly admission: Admission | undefined;
}

export function computeDemands(quota: ResourceQuota, { object, podSet, admission }: Chargeable): Demand[] {
  // A workload itself is counted once, with its first pod set, and only by a quota without scopes.
  const countsObject = quota.scopes.length === 0 && podSet === getPodSets(object)[0];
  const podMatch = admission ? coversPod(quota, admission.pod, admission.qos.class, admission.priorityClass) : false;
  const demands: Demand[] = [];
  for (const [key, hard] of quota.hard) {
    const normalizedKey = normalizeQuotaKey(key);
    if (!normalizedKey) continue;
    let once = ZERO_TOTAL;
    if (object.type === 'claim')
      once = chargeIfCovered(coversClaim(quota, object.spec), computeClaimCharge(object.spec, normalizedKey));
    else if (countsObject) once = computeObjectCharge(object, normalizedKey);

    let each = admission ? chargeIfCovered(podMatch, computePodCharge(admission, normalizedKey)) : ZERO_TOTAL;
    const claims: ClaimSpec[] = [];
    for (const claim of podSet?.claims ?? []) {
      const charge = chargeIfCovered(coversClaim(quota, claim), computeClaimCharge(claim, normalizedKey));
      if (isCharged(charge)) claims.push(claim);
      each = plus(each, charge);
    }
    if (isCharged(once) || isCharged(each)) demands.push({ quota, key, hard, once, each, claims });
  }
  return demands;
}

/** Returns the total charge for the replicas. If their number is unknown, returns a lower bound from `least`. */
export function computeTotalDemand({ once, each }: Demand, replicas: number | undefined, least = 0): Total {
  const pods = times(each, replicas ?? least);
  return plus(once, replicas === undefined && isCharged(each) ? { ...pods, exact: false } : pods);
}

/** Returns how many replicas fit in `room`, which is 0 if not even the object itself fits. */
export function countReplicasWithin({ once, each }: Demand, room: bigint): number {
  if (once.nanos > 0n && once.nanos > room) return 0;
  if (each.nanos <= 0n) return Infinity;
  return room > once.nanos ? Number((room - once.nanos) / each.nanos) : 0;
}

function isCharged(total: Total): boolean {
  return total.nanos > 0n || !total.exact;
}

function chargeIfCovered(match: ScopeMatch, charge: Total): Total {
  if (match === undefined) return isCharged(charge) ? UNKNOWN_TOTAL : ZERO_TOTAL;
  return match ? charge : ZERO_TOTAL;
}

function computePodCharge({ requests, limits }: Admission, key: string): Total {
  if (key === POD_COUNT) return ONE;
  const lookUp = (totals: Totals, prefix: string): Total | undefined =>
    key.startsWith(prefix) && key !== 'requests.storage' ? totals.get(key.slice(prefix.length)) : undefined;
  return lookUp(requests, 'requests.') ?? lookUp(limits, 'limits.') ?? ZERO_TOTAL;
}

/** Returns the spec of a PVC, or the PVCs that each pod of a pod set creates. */
export function getClaims({ object, podSet }: Omit<Chargeable, 'admission'>): readonly ClaimSpec[] {
  return object.type === 'claim' ? [object.spec] : (podSet?.claims ?? []);
}

export function sumStorage(claims: readonly ClaimSpec[]): Total {
  return claims.reduce((sum, claim) => plus(sum, computeClaimCharge(claim, 'requests.storage')), ZERO_TOTAL);
}

function computeClaimCharge({ requests, storageClass, partlyUnknown }: ClaimSpec, key: string): Total {
  // A key such as `gold.storageclass.storage.k8s.io/requests.storage` counts only the PVCs of that storage class.
  const [className, keyInClass] = key.split(STORAGE_CLASS_SUFFIX);
  if (keyInClass !== undefined && storageClass?.unknown) return UNKNOWN_TOTAL;
  if (keyInClass !== undefined && storageClass?.value !== className) return ZERO_TOTAL;
  const measure = keyInClass ?? key;
  if (measure === 'persistentvolumeclaims' || measure === 'count/persistentvolumeclaims') return ONE;
  if (measure !== 'requests.storage') return ZERO_TOTAL;
  const storage = requests.get('storage');
  if (!storage) return partlyUnknown ? UNKNOWN_TOTAL : ZERO_TOTAL;
  const total = toTotal(storage);
  return { ...roundUp(total, UNIT), exact: total.exact };
}

function computeObjectCharge(object: KubernetesObject, key: string): Total {
  if (object.type === 'other' && object.charges.has(key)) return object.charges.get(key) ?? ZERO_TOTAL;
  if (!key.startsWith('count/') || key === POD_COUNT) return ZERO_TOTAL;
  const isCreated = object.type === 'workload' && object.creates === key;
  return isCreated || key === buildCountKey(object.group, object.kind) ? ONE : ZERO_TOTAL;
}

/** A StatefulSet names its PVCs `<template>-<StatefulSet>-<ordinal>`. */
const WITH_ORDINAL = /^(.{3,250})-(0|[1-9]\d*)$/;

/** Returns the StatefulSets that could adopt a PVC, judging by the PVC's name. */
export function listPossibleAdopters({ name = '' }: VolumeClaim): ObjectReference[] {
  const [, stem = ''] = WITH_ORDINAL.exec(name) ?? [];
  return [...stem.matchAll(/-/g)].map(({ index }) => ({
    group: 'apps',
    kind: 'StatefulSet',
    name: stem.slice(index + 1),
  }));
}

export function adoptsClaim({ name = '', podSets }: Workload, claim: VolumeClaim): boolean {
  const [, stem, ordinal] = WITH_ORDINAL.exec(claim.name ?? '') ?? [];
  return podSets.some(
    ({ count, claims }) =>
      Number(ordinal) < (count.value ?? 0) && claims.some((template) => `${template.name ?? ''}-${name}` === stem),
  );
}
