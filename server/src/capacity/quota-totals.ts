// Objects are added up once for each policy and each set of terms, and not for each quota. So a thousand rival
// definitions of a quota share one sum, and a change to how much a quota allows leaves the sums as they are.
import { getOrCreate, groupByEach } from '../base/collections';
import type { Earlier, Memo } from '../base/memo';
import type { Task } from '../base/task';
import type { Total, Totals } from '../kubernetes/objects/amount';
import { isLasting, type ResourceQuota } from '../kubernetes/objects/objects';
import { certainPartOf, isEstimate, type Prediction } from '../kubernetes/predict';
import { demanded, demandsOn } from '../kubernetes/quota/charges';
import { sourceOf } from '../targets/policy/effective-policy';
import { differOnlyInAmounts, type PolicyResolver } from '../targets/policy/policy-resolver';
import type { TargetObject } from '../targets/target-object';
import { subjectsIn, type GovernedGroup, type Subject } from './predictions';
import { UsageTotals, type Contribution } from './totals';
import { emptyTotalsIndex, recount, type KeyedContribution, type TotalsIndex } from './totals-index';

interface QuotaContribution extends KeyedContribution {
  readonly terms: string;
}

interface Counted extends GovernedGroup {
  readonly index: TotalsIndex<QuotaContribution>;
}

/** What the objects of one namespace group ask of each quota that governs some of them. */
export interface QuotaTotals {
  isGovernedBy(quota: ResourceQuota): boolean;
  under(quota: ResourceQuota): UsageTotals;
  subjectOf(contribution: Contribution): Subject | undefined;
}

export const NO_QUOTA_TOTALS: QuotaTotals = {
  isGovernedBy: () => false,
  under: () => UsageTotals.NONE,
  subjectOf: () => undefined,
};

export function* quotaTotalsOf(memo: Memo, governed: GovernedGroup): Task<QuotaTotals> {
  const { index } = yield* memo.update(governed.group.slot, countGroup, governed);
  const parts = index.totals.values().map(({ totals, sample: { targetObject, terms } }) => ({
    totals,
    terms,
    policy: governed.resolver.resolve(memo, targetObject).policy,
  }));
  const partsByQuota = groupByEach(parts, ({ policy, terms }) =>
    [...policy.byName.values()].flatMap(({ byTerms }) => byTerms.get(terms) ?? []),
  );
  const merged = new Map<ResourceQuota, UsageTotals>();
  const merge = (quota: ResourceQuota): UsageTotals => {
    const [largest, ...others] = (partsByQuota.get(quota) ?? []).toSorted(
      (left, right) => right.totals.size - left.totals.size,
    );
    if (!largest) return UsageTotals.NONE;
    const totals = others.reduce((sum, part) => (part.totals.size > 0 ? sum.plus(part.totals) : sum), largest.totals);
    return totals.nearestTo(sourceOf(largest.policy, quota)?.binding.folder ?? '');
  };
  return {
    isGovernedBy: (quota) => partsByQuota.has(quota),
    under: (quota) => getOrCreate(merged, quota, () => merge(quota)),
    subjectOf: ({ targetObject, podSet }) =>
      subjectsIn(memo, governed, targetObject).find(({ prediction }) => prediction.podSet === podSet),
  };
}

/** Names the objects that are sure to be applied with this one and to keep running; undefined if it is not such itself. */
export function appliedWith({
  targetObject: { binding, isNamespaceGuessed },
  prediction,
}: Subject): string | undefined {
  const { object, refused } = certainPartOf(prediction);
  if (refused || (object.type === 'workload' && object.paused) || !isLasting(object)) return undefined;
  const { target, source, folder, doubt } = binding;
  const applied =
    target.kind === 'plain' || target.kind === 'listed' || target.kind === 'snapshot' || doubt ? source : target.id;
  return isNamespaceGuessed ? `${applied}\0${folder}` : applied;
}

function* countGroup(governed: GovernedGroup, { memo, previous }: Earlier<Counted>): Task<Counted> {
  const before =
    previous && chargesAsBefore(memo, previous, governed.resolver)
      ? { ...previous, resolver: governed.resolver }
      : previous;
  const index = yield* recount(previous?.index ?? emptyTotalsIndex<QuotaContribution>(), before, governed, (one) =>
    contributionsOf(memo, governed, one),
  );
  return { ...governed, index };
}

function chargesAsBefore(memo: Memo, { resolver: earlier, index }: Counted, resolver: PolicyResolver): boolean {
  return (
    earlier !== resolver &&
    differOnlyInAmounts(earlier.sources, resolver.sources) &&
    !index.totals
      .values()
      .some(({ sample }) => resolver.resolve(memo, sample.targetObject).policy.alternativesChargeDifferently)
  );
}

function contributionsOf(memo: Memo, governed: GovernedGroup, targetObject: TargetObject): QuotaContribution[] {
  const { policy, key } = governed.resolver.resolve(memo, targetObject);
  if (policy.byTerms.size === 0) return [];
  return subjectsIn(memo, governed, targetObject).flatMap((subject) =>
    [...policy.byTerms].map(([terms, quota]) => ({
      targetObject,
      podSet: subject.prediction.podSet,
      usage: usageOf(quota, subject.prediction),
      certainUsage: isEstimate(subject.prediction) ? usageOf(quota, certainPartOf(subject.prediction)) : undefined,
      subtotal: appliedWith(subject),
      terms,
      totalsKey: `${key}\n${terms}`,
    })),
  );
}

function usageOf(quota: ResourceQuota, prediction: Prediction): Totals {
  const { policy, demands, replicas, leastReplicas, adopted } = prediction;
  if (adopted) return new Map();
  const own = policy.quotas.includes(quota)
    ? demands.filter((demand) => demand.quota === quota)
    : demandsOn(quota, prediction);
  const usage = own.map((demand): [string, Total] => [demand.key, demanded(demand, replicas, leastReplicas)]);
  return new Map(usage.filter(([, total]) => total.nanos > 0n || !total.exact));
}
