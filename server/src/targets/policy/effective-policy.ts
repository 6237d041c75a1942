import { groupBy } from '../../base/collections';
import { isInside } from '../../base/paths';
import { selectRangeItems } from '../../kubernetes/admission/defaulting';
import type { Cluster, Namespace, Policy } from '../../kubernetes/admission/policy';
import type { KubernetesObject, LimitRange, PolicyObject, ResourceQuota } from '../../kubernetes/objects/objects';
import { validateLimitRange, validateQuota } from '../../kubernetes/validation/policy';
import type { Problem } from '../../kubernetes/validation/problem';
import { dropEqualDefinitions, type ManagedMetadata, type Target, type TargetObject } from '../target-object';

export interface PolicyInputs extends Pick<Policy, 'version' | 'injectors'> {
  readonly namespace: string | undefined;
  /** The Namespace's definitions. Their labels are merged in order, as `kubectl apply` would merge them. */
  readonly namespaces: readonly TargetObject[];
  readonly managedMetadata: ManagedMetadata | undefined;
  readonly named: readonly NamedPolicy[];
  readonly cluster: Cluster;
  readonly snapshot: Target | undefined;
  /** Whether there may be LimitRanges or quotas beyond those in `named`, as in an incomplete snapshot. */
  readonly limitRangesUnknown: boolean;
  readonly quotasUnknown: boolean;
}

/** The policy that governs an object. */
export interface EffectivePolicy extends Pick<PolicyInputs, 'cluster' | 'snapshot'> {
  /** The LimitRanges and quotas, by kind and name. */
  readonly byName: ReadonlyMap<string, NamedPolicy>;
  /** One policy for each combination of competing definitions that may be in force. */
  readonly alternatives: readonly Policy[];
  /** Whether there were too many alternatives to try them all. */
  readonly partial: boolean;
  /** One quota for each set of terms, which are the resources and scopes that a quota counts. */
  readonly byTerms: ReadonlyMap<string, ResourceQuota>;
  /** Whether the choice of alternative can change what a pod requests, and not only whether the pod fits. */
  readonly alternativesChargeDifferently: boolean;
}

export function buildEffectivePolicy(inputs: PolicyInputs): EffectivePolicy {
  const { named, cluster, snapshot, version, injectors } = inputs;
  const namespace = mergeNamespace(inputs);
  const limitRangesUnknown = inputs.limitRangesUnknown || named.some(({ rangeUnknown }) => rangeUnknown);
  const quotasUnknown = inputs.quotasUnknown || named.some(({ quotaUnknown }) => quotaUnknown);
  const byName = new Map(
    named.flatMap((policy) => (policy.variants[0] ? [[getPolicyName(policy.variants[0]), policy]] : [])),
  );
  const inForce = [...byName.values()];
  // Each choice has one variant of every LimitRange and quota.
  let choices: PolicyObject[][] = [[]];
  for (const { variants } of inForce) {
    const tried = variants.slice(0, MAX_ALTERNATIVES);
    choices = choices.flatMap((chosen) => tried.map((object) => [...chosen, object])).slice(0, MAX_ALTERNATIVES + 1);
  }
  const common = { cluster, version, namespace, injectors, limitRangesUnknown, quotasUnknown };
  const alternatives = choices.flatMap((chosen) => {
    const quotas = chosen.filter((object) => object.type === 'quota');
    const orders = listPossibleOrders(chosen.filter((object) => object.type === 'limit-range'));
    return orders.map((limitRanges) => ({ limitRanges, quotas, ...common }));
  });
  return {
    cluster,
    snapshot,
    byName,
    alternatives: alternatives.slice(0, MAX_ALTERNATIVES),
    partial:
      alternatives.length > MAX_ALTERNATIVES || inForce.some(({ variantCount }) => variantCount > MAX_ALTERNATIVES),
    byTerms: new Map(inForce.flatMap(({ byTerms }) => [...byTerms].map(([terms, [quota]]) => [terms, quota] as const))),
    // Charges differ if the order of LimitRanges matters, or if one name has differing LimitRanges or quota terms.
    alternativesChargeDifferently:
      alternatives.length > choices.length ||
      inForce.some(({ variants, byTerms }) => byTerms.size > 1 || (byTerms.size === 0 && variants.length > 1)),
  };
}

function mergeNamespace({ namespace: name, namespaces, managedMetadata }: PolicyInputs): Namespace {
  const definitions = namespaces.flatMap(({ object }) => (object.type === 'other' && object.metadata) || []);
  const merge = (key: 'labels' | 'annotations'): Namespace['labels'] =>
    new Map([
      ...definitions.flatMap((metadata) => [...metadata[key]]),
      ...(managedMetadata?.[key] ?? []).map(([label, value]) => [label, { value }] as const),
    ]);
  return { name, labels: merge('labels'), annotations: merge('annotations') };
}

/** Returns the definition of a LimitRange or quota that may be in force. */
export function findPolicySource(
  { byName }: EffectivePolicy,
  policy: PolicyObject,
): TargetObject<PolicyObject> | undefined {
  return byName.get(getPolicyName(policy))?.sources.get(policy);
}

export function listPolicySources({ byName }: EffectivePolicy): TargetObject<PolicyObject>[] {
  return [...byName.values()].flatMap(({ sources }) => [...sources.values()]);
}

export function listPolicyVariants({ byName }: EffectivePolicy, policy: PolicyObject): readonly PolicyObject[] {
  return byName.get(getPolicyName(policy))?.variants ?? [];
}

/** Whether two objects share a namespace only by assumption. It is certain if both name none and are in one folder. */
export function shareNamespaceByGuess(left: TargetObject, right: TargetObject): boolean {
  const guessed = [left, right].filter(({ isNamespaceGuessed }) => isNamespaceGuessed).length;
  return guessed === 1 || (guessed === 2 && left.binding.folder !== right.binding.folder);
}

/** Whether a LimitRange or quota certainly governs an object, and is not only assumed to. */
export function isCertainLink(object: TargetObject, source: TargetObject): boolean {
  const [{ binding: governed }, { binding: policy }] = [object, source];
  if (shareNamespaceByGuess(object, source) || policy.assumption) return false;
  if (policy.target.kind === 'snapshot' || isInside(governed.folder, policy.folder)) return true;
  if (policy.target.kind !== 'plain') return policy.target.id === governed.target.id;
  return policy.pathRule !== undefined && policy.pathRule === governed.pathRule;
}

/** The API server applies LimitRange defaults in no fixed order, so any range that has defaults may come first. */
function listPossibleOrders(ranges: readonly LimitRange[]): (readonly LimitRange[])[] {
  const defaulting = ranges.filter((range) =>
    selectRangeItems(range, 'Container').some((item) => item.defaultRequest.size > 0),
  );
  return defaulting.length < 2
    ? [ranges]
    : defaulting.map((first) => [first, ...ranges.filter((range) => range !== first)]);
}

const MAX_ALTERNATIVES = 64;

/** All the definitions of one LimitRange or quota name. Any of them may be the one in force. */
interface NamedPolicy {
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
  const withUnknownContents = definitions.filter(
    (definition) =>
      (definition.object.type === 'limit-range' && definition.object.partlyUnknown) ||
      (usable.length < definitions.length && !isInForce(definition)),
  );
  return {
    sources: new Map(usable.map((source) => [source.object, source])),
    variants: variants.length > MAX_ALTERNATIVES ? keepMostGenerous(variants) : variants,
    variantCount: variants.length,
    byTerms: groupBy(quotas, getQuotaTerms),
    rangeUnknown: withUnknownContents.some(({ object }) => object.type === 'limit-range'),
    quotaUnknown: withUnknownContents.some(({ object }) => object.type === 'quota'),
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
