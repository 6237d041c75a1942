// Objects are added up once for each policy and each set of quota terms (resources and scopes), not for each quota.
// Many definitions of a quota thus share one sum, and editing a quota's amounts leaves the sums as they are.
import { getOrCreate, groupByEach } from '../base/collections';
import type { Earlier, Memo } from '../base/memo';
import type { Task } from '../base/task';
import type { Total, Totals } from '../kubernetes/objects/amount';
import { isLongRunning, type ResourceQuota } from '../kubernetes/objects/objects';
import { isEstimate, stripEstimates, type Prediction } from '../kubernetes/predict';
import { computeDemands, computeTotalDemand } from '../kubernetes/quota/charges';
import { findPolicySource } from '../targets/policy/effective-policy';
import { differOnlyInAmounts, type PolicyResolver } from '../targets/policy/policy-resolver';
import type { TargetObject } from '../targets/target-object';
import { predictSubjects, type GovernedGroup, type Subject } from './predictions';
import { UsageTotals, type Contribution } from './totals';
import { emptyTotalsIndex, recount, type KeyedContribution, type TotalsIndex } from './totals-index';

interface QuotaContribution extends KeyedContribution {
  readonly terms: string;
}

interface CountedGroup extends GovernedGroup {
  readonly index: TotalsIndex<QuotaContribution>;
}

/** What the objects of one namespace group request under each quota that governs some of them. */
export interface QuotaTotals {
  isGovernedBy(quota: ResourceQuota): boolean;
  under(quota: ResourceQuota): UsageTotals;
  findSubject(contribution: Contribution): Subject | undefined;
}

export const NO_QUOTA_TOTALS: QuotaTotals = {
  isGovernedBy: () => false,
  under: () => UsageTotals.NONE,
  findSubject: () => undefined,
};

export function* computeQuotaTotals(memo: Memo, governed: GovernedGroup): Task<QuotaTotals> {
  const { index } = yield* memo.update(governed.group.slot, countGroup, governed);
  const parts = index.totals.values().map(({ totals, sample: { targetObject, terms } }) => ({
    totals,
    terms,
    policy: governed.resolver.resolve(memo, targetObject).policy,
  }));
  const partsByQuota = groupByEach(parts, ({ policy, terms }) =>
    [...policy.byName.values()].flatMap(({ byTerms }) => byTerms.get(terms) ?? []),
  );
  const totalsByQuota = new Map<ResourceQuota, UsageTotals>();
  const merge = (quota: ResourceQuota): UsageTotals => {
    const [largest, ...smallerParts] = (partsByQuota.get(quota) ?? []).toSorted(
      (left, right) => right.totals.size - left.totals.size,
    );
    if (!largest) return UsageTotals.NONE;
    const totals = smallerParts.reduce((sum, part) => sum.plus(part.totals), largest.totals);
    return totals.nearestTo(findPolicySource(largest.policy, quota)?.binding.folder ?? '');
  };
  return {
    isGovernedBy: (quota) => partsByQuota.has(quota),
    under: (quota) => getOrCreate(totalsByQuota, quota, () => merge(quota)),
    findSubject: ({ targetObject, podSet }) =>
      predictSubjects(memo, governed, targetObject).find(({ prediction }) => prediction.podSet === podSet),
  };
}

/** Returns a key shared by objects that are certainly applied together. An object that may stop running has none. */
export function getApplyGroupKey({ targetObject, prediction }: Subject): string | undefined {
  const { object, rejected } = stripEstimates(prediction);
  if (rejected || (object.type === 'workload' && object.paused) || !isLongRunning(object)) return undefined;
  const { target, source, folder, assumption } = targetObject.binding;
  // Loose files, and anything whose deployment is only assumed, are known to be applied together only per source.
  const key =
    target.kind === 'plain' || target.kind === 'listed' || target.kind === 'snapshot' || assumption
      ? source
      : target.id;
  return targetObject.isNamespaceGuessed ? `${key}\0${folder}` : key;
}

function* countGroup(governed: GovernedGroup, { memo, previous }: Earlier<CountedGroup>): Task<CountedGroup> {
  const { resolver } = governed;
  const before = previous && hasSameCharges(memo, previous, resolver) ? { ...previous, resolver } : previous;
  const index = yield* recount(previous?.index ?? emptyTotalsIndex<QuotaContribution>(), before, governed, (object) =>
    listQuotaContributions(memo, governed, object),
  );
  return { ...governed, index };
}

/** Whether a new resolver differs only in quota amounts, so that every object is still charged the same. */
function hasSameCharges(memo: Memo, { resolver: earlier, index }: CountedGroup, resolver: PolicyResolver): boolean {
  return (
    earlier !== resolver &&
    differOnlyInAmounts(earlier.sources, resolver.sources) &&
    !index.totals
      .values()
      .some(({ sample }) => resolver.resolve(memo, sample.targetObject).policy.alternativesChargeDifferently)
  );
}

function listQuotaContributions(memo: Memo, governed: GovernedGroup, targetObject: TargetObject): QuotaContribution[] {
  const { policy, key } = governed.resolver.resolve(memo, targetObject);
  if (policy.byTerms.size === 0) return [];
  return predictSubjects(memo, governed, targetObject).flatMap((subject) => {
    const { prediction } = subject;
    return [...policy.byTerms].map(([terms, quota]) => ({
      targetObject,
      podSet: prediction.podSet,
      usage: computeQuotaUsage(quota, prediction),
      certainUsage: isEstimate(prediction) ? computeQuotaUsage(quota, stripEstimates(prediction)) : undefined,
      subtotal: getApplyGroupKey(subject),
      terms,
      totalsKey: `${key}\n${terms}`,
    }));
  });
}

function computeQuotaUsage(quota: ResourceQuota, prediction: Prediction): Totals {
  const { policy, demands, replicas, minReplicas, adopted } = prediction;
  if (adopted) return new Map();
  const quotaDemands = policy.quotas.includes(quota)
    ? demands.filter((demand) => demand.quota === quota)
    : computeDemands(quota, prediction);
  const usage = quotaDemands.map((demand): [string, Total] => [
    demand.key,
    computeTotalDemand(demand, replicas, minReplicas),
  ]);
  return new Map(usage.filter(([, total]) => total.nanos > 0n || !total.exact));
}
