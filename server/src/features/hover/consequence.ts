// The line that ends a hover: the worst thing that happens to a workload, or else its share of a quota.
import type { Analysis } from '../../analysis/analysis';
import type { Subject } from '../../capacity/predictions';
import { plural } from '../../kubernetes/formatting';
import { formatTitle, getNameOrigin, type ResourceQuota } from '../../kubernetes/objects/objects';
import { getMaxPods, stripEstimates } from '../../kubernetes/predict';
import { countReplicasWithin } from '../../kubernetes/quota/charges';
import { findPolicySource, isCertainLink } from '../../targets/policy/effective-policy';
import type { Cost } from '../cost';
import { formatPercent } from '../figures';
import { code, line, link, strong, type Line } from '../markup';
import type { Outcome } from '../outcomes';
import { findLargestShare, isOver, type QuotaShare } from '../quota-share';

export interface Consequence {
  readonly text: Line;
  /** True if some pods will not run. */
  readonly isTrouble: boolean;
}

/** A workload or a container in one environment, with what it means for quotas and nodes. */
export interface AssessedOutcome extends Outcome {
  readonly shares: readonly QuotaShare[];
  readonly consequence: Consequence;
  /** Undefined unless the config sets prices. */
  readonly cost: Cost | undefined;
}

export function describeConsequence(analysis: Analysis, subject: Subject, shares: readonly QuotaShare[]): Consequence {
  const problem = describeProblem(analysis, subject, shares);
  return { text: problem ?? describeQuotaShare(analysis, subject, shares), isTrouble: problem !== undefined };
}

function nameQuota(analysis: Analysis, subject: Subject, quota: ResourceQuota): Line {
  const source = findPolicySource(subject.effectivePolicy, quota);
  const isAssumed = source && !isCertainLink(subject.targetObject, source);
  return [
    link(formatTitle(quota), analysis.locate({ origin: getNameOrigin(quota) })),
    isAssumed ? ' (assumed to apply)' : '',
  ];
}

function describeProblem(analysis: Analysis, subject: Subject, shares: readonly QuotaShare[]): Line | undefined {
  const { rejected, replicas, admitted, demands } = subject.prediction;
  if (rejected)
    return [
      strong(
        `Kubernetes ${stripEstimates(subject.prediction).rejected ? '' : 'probably '}rejects this workload as written.`,
      ),
    ];
  // Find the quota line that allows exactly as many replicas as are admitted.
  const limitingDemand = demands.find(
    (demand) => demand.hard.quantity && countReplicasWithin(demand, demand.hard.quantity.nanos) === admitted,
  );
  if (limitingDemand && replicas && admitted !== undefined && admitted < replicas)
    return line`${nameQuota(analysis, subject, limitingDemand.quota)} ${strong(`admits ${admitted} of ${plural(replicas, 'pod')}`)}.`;
  const exceededShare = shares.find((share) => isOver(share) && share.workloadPercent > 0);
  if (exceededShare)
    return line`This and other workloads together ${strong('exceed')} ${code(exceededShare.key)} in ${nameQuota(analysis, subject, exceededShare.quota)}.`;
  const placement = analysis.predictPlacement(subject);
  if (!placement || placement.fitting >= placement.wanted) return undefined;
  return line`The known nodes ${strong(`have room for ${placement.fitting} of ${plural(placement.wanted, 'pod')}`)}.`;
}

function describeQuotaShare(analysis: Analysis, subject: Subject, shares: readonly QuotaShare[]): Line {
  const { successor, replicas } = subject.prediction;
  if (successor) return [`${formatTitle(successor)} runs these pods instead.`];
  if (replicas === 0) return ['This workload runs no pods.'];
  const share = findLargestShare(shares);
  const maxPods = getMaxPods(subject.prediction);
  const growth = maxPods !== undefined && maxPods !== replicas ? ` It can scale to ${plural(maxPods, 'pod')}.` : '';
  if (!share?.workloadPercent) return [growth.trim()];
  return line`The workload uses ${formatPercent(share.workloadPercent)} of ${code(share.key)} in ${nameQuota(analysis, subject, share.quota)}.${growth}`;
}
