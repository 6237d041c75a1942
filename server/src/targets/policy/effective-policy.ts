import { isInside } from '../../base/paths';
import { itemsFor } from '../../kubernetes/admission/defaulting';
import type { Cluster, Namespace, Policy } from '../../kubernetes/admission/policy';
import type { LimitRange, PolicyObject, ResourceQuota } from '../../kubernetes/objects/objects';
import type { ManagedMetadata, Target, TargetObject } from '../target-object';
import { MAX_ALTERNATIVES, policyNameOf, type NamedPolicy } from './named-policy';

export interface PolicyInputs extends Pick<Policy, 'version' | 'injectors'> {
  readonly namespace: string | undefined;
  /** Its definitions. As when they are applied one after another, their labels add up, and later ones win. */
  readonly namespaces: readonly TargetObject[];
  readonly managedMetadata: ManagedMetadata | undefined;
  readonly named: readonly NamedPolicy[];
  readonly cluster: Cluster;
  readonly snapshot: Target | undefined;
  /** Something other than the definitions says that there may be more. */
  readonly rangesUnknown: boolean;
  readonly quotasUnknown: boolean;
}

/** The policy that governs an object. */
export interface EffectivePolicy extends Pick<PolicyInputs, 'cluster' | 'snapshot'> {
  /** By `policyNameOf`. */
  readonly byName: ReadonlyMap<string, NamedPolicy>;
  /** Where definitions tie, each is one way that it may turn out. */
  readonly alternatives: readonly Policy[];
  /** There were too many alternatives to try them all. */
  readonly partial: boolean;
  /** One quota for each set of terms. */
  readonly byTerms: ReadonlyMap<string, ResourceQuota>;
  /** Which alternative is the most lenient may decide what a pod asks for, and not only whether it fits. */
  readonly alternativesChargeDifferently: boolean;
}

export function effectivePolicyOf(inputs: PolicyInputs): EffectivePolicy {
  const { named, cluster, snapshot, version, injectors } = inputs;
  const namespace = namespaceOf(inputs);
  const rangesUnknown = inputs.rangesUnknown || named.some(({ rangeUnknown }) => rangeUnknown);
  const quotasUnknown = inputs.quotasUnknown || named.some(({ quotaUnknown }) => quotaUnknown);
  const byName = new Map(
    named.flatMap((one) => one.rivals.slice(0, 1).map((first) => [policyNameOf(first), one] as const)),
  );
  const inForce = [...byName.values()];
  let choices: PolicyObject[][] = [[]];
  for (const { rivals } of inForce) {
    const tried = rivals.slice(0, MAX_ALTERNATIVES);
    choices = choices.flatMap((chosen) => tried.map((object) => [...chosen, object])).slice(0, MAX_ALTERNATIVES + 1);
  }
  const alternatives = choices.flatMap((chosen) => {
    const quotas = chosen.filter((object) => object.type === 'quota');
    const orders = possibleOrders(chosen.filter((object) => object.type === 'limit-range'));
    return orders.map((limitRanges) => ({
      limitRanges,
      quotas,
      cluster,
      version,
      namespace,
      injectors,
      rangesUnknown,
      quotasUnknown,
    }));
  });
  return {
    cluster,
    snapshot,
    byName,
    alternatives: alternatives.slice(0, MAX_ALTERNATIVES),
    partial: alternatives.length > MAX_ALTERNATIVES || inForce.some(({ rivalCount }) => rivalCount > MAX_ALTERNATIVES),
    byTerms: new Map(inForce.flatMap(({ byTerms }) => [...byTerms].map(([terms, [quota]]) => [terms, quota] as const))),
    alternativesChargeDifferently:
      alternatives.length > choices.length ||
      inForce.some(({ rivals, byTerms }) => byTerms.size > 1 || (byTerms.size === 0 && rivals.length > 1)),
  };
}

function namespaceOf({ namespace: name, namespaces, managedMetadata }: PolicyInputs): Namespace {
  const all = namespaces.flatMap(({ object }) => (object.type === 'other' && object.metadata) || []);
  const merged = (key: 'labels' | 'annotations'): Namespace['labels'] =>
    new Map([
      ...all.flatMap((metadata) => [...metadata[key]]),
      ...(managedMetadata?.[key] ?? []).map(([one, value]) => [one, { value }] as const),
    ]);
  return { name, labels: merged('labels'), annotations: merged('annotations') };
}

/** Where a LimitRange or quota that may be in force is defined. */
export function sourceOf({ byName }: EffectivePolicy, policy: PolicyObject): TargetObject<PolicyObject> | undefined {
  return byName.get(policyNameOf(policy))?.sources.get(policy);
}

export function sourcesOf({ byName }: EffectivePolicy): TargetObject<PolicyObject>[] {
  return [...byName.values()].flatMap(({ sources }) => [...sources.values()]);
}

export function rivalsOf({ byName }: EffectivePolicy, policy: PolicyObject): readonly PolicyObject[] {
  return byName.get(policyNameOf(policy))?.rivals ?? [];
}

/** Whether two objects share a namespace only by our guess. Two of one folder that name none go to the same, whichever it is. */
export function meetByGuess(left: TargetObject, right: TargetObject): boolean {
  const guessed = [left, right].filter(({ isNamespaceGuessed }) => isNamespaceGuessed).length;
  return guessed === 1 || (guessed === 2 && left.binding.folder !== right.binding.folder);
}

/** Whether policy surely governs an object, rather than by our guess. */
export function isCertainLink(object: TargetObject, source: TargetObject): boolean {
  const [{ binding: governed }, { binding: policy }] = [object, source];
  if (meetByGuess(object, source) || policy.doubt) return false;
  if (policy.target.kind === 'snapshot' || isInside(governed.folder, policy.folder)) return true;
  if (policy.target.kind !== 'plain') return policy.target.id === governed.target.id;
  return policy.pathRule !== undefined && policy.pathRule === governed.pathRule;
}

/** The API server applies defaults in no fixed order, so any range that has some may come first. */
function possibleOrders(ranges: readonly LimitRange[]): (readonly LimitRange[])[] {
  const defaulting = ranges.filter((range) =>
    itemsFor(range, 'Container').some((item) => item.defaultRequest.size > 0),
  );
  return defaulting.length < 2
    ? [ranges]
    : defaulting.map((first) => [first, ...ranges.filter((range) => range !== first)]);
}
