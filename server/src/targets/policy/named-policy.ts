import { groupBy } from '../../base/collections';
import type { KubernetesObject, PolicyObject, ResourceQuota } from '../../kubernetes/objects/objects';
import { validateLimitRange } from '../../kubernetes/validation/limit-range';
import type { Problem } from '../../kubernetes/validation/problem';
import { validateQuota } from '../../kubernetes/validation/quota';
import { dropEqualDefinitions } from '../definitions';
import type { TargetObject } from '../target-object';

export const MAX_ALTERNATIVES = 64;

/** All the definitions of one LimitRange or quota name. Any of them may be the one in force. */
export interface NamedPolicy {
  /** The definitions that Kubernetes would accept. */
  readonly sources: ReadonlyMap<PolicyObject, TargetObject<PolicyObject>>;
  /** The definitions that differ from each other. A finding must hold under each. */
  readonly variants: readonly PolicyObject[];
  /** The number of differing definitions, including those left out of `variants`. */
  readonly variantCount: number;
  /** The quotas, grouped by the resources and scopes that they count. */
  readonly byTerms: ReadonlyMap<string, readonly [ResourceQuota, ...ResourceQuota[]]>;
  readonly rangeUnknown: boolean;
  readonly quotaUnknown: boolean;
}

export function buildNamedPolicy({ definitions }: { definitions: readonly TargetObject<PolicyObject>[] }): NamedPolicy {
  const usable = definitions.filter(isInForce);
  const variants = dropEqualDefinitions(usable).map(({ object }) => object);
  const quotas = usable.map(({ object }) => object).filter((object) => object.type === 'quota');
  // A policy that Kubernetes would reject is about to be fixed, so its final contents are unknown.
  const unknown = definitions.filter(
    (definition) =>
      (definition.object.type === 'limit-range' && definition.object.partlyUnknown) ||
      (usable.length < definitions.length && !isInForce(definition)),
  );
  return {
    sources: new Map(usable.map((source) => [source.object, source])),
    variants: variants.length > MAX_ALTERNATIVES ? keepMostGenerous(variants) : variants,
    variantCount: variants.length,
    byTerms: groupBy(quotas, getQuotaTerms),
    rangeUnknown: unknown.some(({ object }) => object.type === 'limit-range'),
    quotaUnknown: unknown.some(({ object }) => object.type === 'quota'),
  };
}

export function getPolicyName({ kind, name = '' }: KubernetesObject): string {
  return `${kind}\0${name}`;
}

export function validatePolicy(object: PolicyObject): readonly Problem[] {
  return object.type === 'quota' ? validateQuota(object) : validateLimitRange(object);
}

export function isInForce({ object, broken }: TargetObject<PolicyObject>): boolean {
  return !broken && !object.malformed && validatePolicy(object).length === 0;
}

/** Returns a key that is equal for quotas with the same resources and scopes, whatever their amounts. */
export function getQuotaTerms({ hard, scopes }: ResourceQuota): string {
  const words = scopes.map(({ name, operator, values }) =>
    [name, operator, ...values].map((text) => text && [text.value, text.unknown]),
  );
  return JSON.stringify([[...hard.keys()].sort(), words]);
}

/** Drops each quota that allows no more of anything than another: what exceeds the larger also exceeds the smaller. */
function keepMostGenerous(variants: readonly PolicyObject[]): PolicyObject[] {
  const quotas = variants.filter((object) => object.type === 'quota');
  if (quotas.length === 0) return [...variants];
  return [...groupBy(quotas, getQuotaTerms).values()].flatMap((sameTerms) =>
    sameTerms.reduce<ResourceQuota[]>(
      (kept, quota) =>
        kept.some((keptQuota) => allowsAsMuch(keptQuota, quota))
          ? kept
          : [...kept.filter((keptQuota) => !allowsAsMuch(quota, keptQuota)), quota],
      [],
    ),
  );
}

/** An unknown amount may be any amount, so it counts as large enough. */
function allowsAsMuch(quota: ResourceQuota, otherQuota: ResourceQuota): boolean {
  for (const [key, { quantity }] of quota.hard) {
    const otherQuantity = otherQuota.hard.get(key)?.quantity;
    if (quantity && (!otherQuantity || quantity.nanos < otherQuantity.nanos)) return false;
  }
  return true;
}
