import { groupBy } from '../../base/collections';
import type { KubernetesObject, PolicyObject, ResourceQuota } from '../../kubernetes/objects/objects';
import { validateLimitRange } from '../../kubernetes/validation/limit-range';
import type { Problem } from '../../kubernetes/validation/problem';
import { validateQuota } from '../../kubernetes/validation/quota';
import { distinct } from '../definitions';
import type { TargetObject } from '../target-object';

export const MAX_ALTERNATIVES = 64;

/** All the definitions of one LimitRange or quota that may be the one in force. */
export interface NamedPolicy {
  /** Those that Kubernetes would accept. */
  readonly sources: ReadonlyMap<PolicyObject, TargetObject<PolicyObject>>;
  /** Those that differ, and must be tried. A finding must hold under each. */
  readonly rivals: readonly PolicyObject[];
  /** How many differ, tried or not. */
  readonly rivalCount: number;
  /** The quotas, by what they count. */
  readonly byTerms: ReadonlyMap<string, readonly [ResourceQuota, ...ResourceQuota[]]>;
  readonly rangeUnknown: boolean;
  readonly quotaUnknown: boolean;
}

export function namedPolicyOf({ definitions }: { definitions: readonly TargetObject<PolicyObject>[] }): NamedPolicy {
  const usable = definitions.filter(isInForce);
  const rivals = distinct(usable).map(({ object }) => object);
  const quotas = usable.map(({ object }) => object).filter((object) => object.type === 'quota');
  // A policy that Kubernetes would refuse is about to be mended, and what it will say then is unknown.
  const unknown = definitions.filter(
    (one) =>
      (one.object.type === 'limit-range' && one.object.open) || (usable.length < definitions.length && !isInForce(one)),
  );
  return {
    sources: new Map(usable.map((source) => [source.object, source])),
    rivals: rivals.length > MAX_ALTERNATIVES ? roomiestOf(rivals) : rivals,
    rivalCount: rivals.length,
    byTerms: groupBy(quotas, termsOf),
    rangeUnknown: unknown.some(({ object }) => object.type === 'limit-range'),
    quotaUnknown: unknown.some(({ object }) => object.type === 'quota'),
  };
}

export function policyNameOf({ kind, name = '' }: KubernetesObject): string {
  return `${kind}\0${name}`;
}

export function policyProblemsOf(object: PolicyObject): readonly Problem[] {
  return object.type === 'quota' ? validateQuota(object) : validateLimitRange(object);
}

export function isInForce({ object, broken }: TargetObject<PolicyObject>): boolean {
  return !broken && !object.malformed && policyProblemsOf(object).length === 0;
}

/** Equal for quotas that count the same things, however much they allow. */
export function termsOf({ hard, scopes }: ResourceQuota): string {
  const words = scopes.map(({ name, operator, values }) =>
    [name, operator, ...values].map((text) => text && [text.value, text.unknown]),
  );
  return JSON.stringify([[...hard.keys()].sort(), words]);
}

/** Leaves out each quota that allows no more of anything than another: what overruns that one overruns it too. */
function roomiestOf(rivals: readonly PolicyObject[]): PolicyObject[] {
  const quotas = rivals.filter((object) => object.type === 'quota');
  if (quotas.length === 0) return [...rivals];
  return [...groupBy(quotas, termsOf).values()].flatMap((alike) =>
    alike.reduce<ResourceQuota[]>(
      (kept, quota) =>
        kept.some((other) => allowsAsMuch(other, quota))
          ? kept
          : [...kept.filter((other) => !allowsAsMuch(quota, other)), quota],
      [],
    ),
  );
}

/** An amount that is not known may be any. */
function allowsAsMuch(roomy: ResourceQuota, other: ResourceQuota): boolean {
  for (const [key, { quantity }] of roomy.hard) {
    const theirs = other.hard.get(key)?.quantity;
    if (quantity && (!theirs || quantity.nanos < theirs.nanos)) return false;
  }
  return true;
}
