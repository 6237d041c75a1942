import { getOrCreate, groupBy } from '../../base/collections';
import { isInside } from '../../base/paths';
import { itemsFor } from '../../kubernetes/admission/defaulting';
import type { Cluster, Policy } from '../../kubernetes/admission/policy';
import type { LimitRange, PolicyObject, ResourceQuota } from '../../kubernetes/objects/objects';
import { validateLimitRange } from '../../kubernetes/validation/limit-range';
import type { Problem } from '../../kubernetes/validation/problem';
import { validateQuota } from '../../kubernetes/validation/quota';
import { distinct } from '../definitions';
import { isOfType, type Member, type Target } from '../target-object';

const MAX_ALTERNATIVES = 64;

/** The policy that governs a member. Where definitions tie, each alternative is one way that it may turn out. */
export interface Setting {
  readonly alternatives: readonly Policy[];
  /** There were too many alternatives to try them all. */
  readonly partial: boolean;
  readonly cluster: Cluster;
  readonly snapshot: Target | undefined;
  /** Every definition in force, and the definitions of the same name that it ties with. */
  readonly definitions: ReadonlyMap<
    PolicyObject,
    { readonly source: Member; readonly rivals: readonly PolicyObject[] }
  >;
  readonly quotas: readonly ResourceQuota[];
}

export interface Unknowns {
  readonly rangesUnknown: boolean;
  readonly quotasUnknown: boolean;
}

const problemsByObject = new WeakMap<PolicyObject, readonly Problem[]>();

export function policyProblemsOf(object: PolicyObject): readonly Problem[] {
  return getOrCreate(problemsByObject, object, () =>
    object.type === 'quota' ? validateQuota(object) : validateLimitRange(object),
  );
}

export function policyNameOf({ object }: Member): string {
  return `${object.kind}\0${object.name ?? ''}`;
}

export function buildSetting(
  members: readonly Member[],
  cluster: Cluster,
  snapshot: Target | undefined,
  unknowns: Unknowns,
): Setting {
  const policy = members.filter(
    (member): member is Member<PolicyObject> => isOfType(member, 'limit-range') || isOfType(member, 'quota'),
  );
  const isUsable = ({ object, broken }: Member<PolicyObject>): boolean =>
    !broken && !object.malformed && policyProblemsOf(object).length === 0;
  // A policy that Kubernetes would refuse is about to be mended, and what it will say then is unknown.
  const rangesUnknown =
    unknowns.rangesUnknown ||
    policy.some((one) => one.object.type === 'limit-range' && (one.object.open || !isUsable(one)));
  const quotasUnknown = unknowns.quotasUnknown || policy.some((one) => one.object.type === 'quota' && !isUsable(one));

  const definitions = new Map<PolicyObject, { source: Member; rivals: PolicyObject[] }>();
  let choices: PolicyObject[][] = [[]];
  for (const group of groupBy(policy.filter(isUsable), policyNameOf).values()) {
    const rivals = distinct(group).map(({ object }) => object);
    for (const source of group) definitions.set(source.object, { source, rivals });
    choices = choices.flatMap((chosen) => rivals.map((object) => [...chosen, object])).slice(0, MAX_ALTERNATIVES + 1);
  }
  const alternatives = choices.flatMap((chosen) => {
    const quotas = chosen.filter((object) => object.type === 'quota');
    const orders = possibleOrders(chosen.filter((object) => object.type === 'limit-range'));
    return orders.map((limitRanges) => ({ limitRanges, quotas, cluster, rangesUnknown, quotasUnknown }));
  });
  return {
    alternatives: alternatives.slice(0, MAX_ALTERNATIVES),
    partial: alternatives.length > MAX_ALTERNATIVES,
    cluster,
    snapshot,
    definitions,
    quotas: [...definitions.keys()].filter((object) => object.type === 'quota'),
  };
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

/** Whether policy surely governs a member, rather than by our guess. */
export function isCertainLink(member: Member, policy: Member): boolean {
  if (policy.target.kind === 'snapshot' || isInside(member.folder, policy.folder)) return true;
  if (policy.target.kind !== 'plain') return policy.target === member.target;
  return policy.pathRule !== undefined && policy.pathRule === member.pathRule;
}
