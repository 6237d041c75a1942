// The one line that ends a hover: the worst that happens to a workload, or else how much room it takes.
import type { Analysis } from '../../analysis/analysis';
import type { Subject } from '../../capacity/predictions';
import { nameOrigin, titleOf, type ResourceQuota } from '../../kubernetes/objects/objects';
import { certainPartOf, mostPodsOf } from '../../kubernetes/predict';
import { replicasWithin } from '../../kubernetes/quota/charges';
import { plural } from '../../kubernetes/units';
import { isCertainLink, sourceOf } from '../../targets/policy/effective-policy';
import type { Cost } from '../cost';
import { formatPercent } from '../figures';
import { code, line, link, strong, type Inline, type Line } from '../markup';
import type { Outcome } from '../outcomes';
import { findLargestShare, isOver, type QuotaShare } from '../quota-share';

export interface Consequence {
  readonly text: Line;
  /** Some pods will not run. */
  readonly isTrouble: boolean;
}

/** An outcome, with what it means for quotas and nodes. */
export interface Judged extends Outcome {
  readonly shares: readonly QuotaShare[];
  readonly consequence: Consequence;
  /** Only where the config has prices. */
  readonly cost: Cost | undefined;
}

export function consequenceOf(analysis: Analysis, subject: Subject, shares: readonly QuotaShare[]): Consequence {
  const nameOf = (quota: ResourceQuota): Inline[] => {
    const source = sourceOf(subject.effectivePolicy, quota);
    const isGuess = source && !isCertainLink(subject.targetObject, source);
    return [link(titleOf(quota), analysis.locationOf({ origin: nameOrigin(quota) })), isGuess ? ' (a guess)' : ''];
  };
  const trouble = troubleOf(analysis, subject, shares, nameOf);
  return { text: trouble ?? roomOf(subject, shares, nameOf), isTrouble: trouble !== undefined };
}

type QuotaNamer = (quota: ResourceQuota) => Line;

function troubleOf(
  analysis: Analysis,
  subject: Subject,
  shares: readonly QuotaShare[],
  nameOf: QuotaNamer,
): Line | undefined {
  const { refused, replicas, admitted, demands } = subject.prediction;
  if (refused)
    return [strong(`Kubernetes ${certainPartOf(subject.prediction).refused ? '' : 'likely '}refuses it as it stands.`)];
  const tightest = demands.find(
    (demand) => demand.hard.quantity && replicasWithin(demand, demand.hard.quantity.nanos) === admitted,
  );
  if (tightest && replicas && admitted !== undefined && admitted < replicas)
    return line`${nameOf(tightest.quota)} ${strong(`admits ${admitted} of ${replicas}`)}.`;
  const over = shares.find((share) => isOver(share) && share.workloadPercent > 0);
  if (over) return line`With its other workloads, ${nameOf(over.quota)} ${strong('runs out')} of ${code(over.key)}.`;
  const placement = analysis.placementOf(subject);
  if (!placement || placement.fitting >= placement.wanted) return undefined;
  return line`The known nodes ${strong(`fit ${placement.fitting} of ${plural(placement.wanted, 'pod')}`)}.`;
}

function roomOf({ prediction }: Subject, shares: readonly QuotaShare[], nameOf: QuotaNamer): Line {
  const { successor, replicas } = prediction;
  if (successor) return [`${titleOf(successor)} runs these pods in its place.`];
  if (replicas === 0) return ['It runs no pods.'];
  const share = findLargestShare(shares);
  const most = mostPodsOf(prediction);
  const growth = most !== undefined && most !== replicas ? ` It may scale to ${most}.` : '';
  if (!share?.workloadPercent) return [growth.trim()];
  return line`It takes ${formatPercent(share.workloadPercent)} of ${code(share.key)} in ${nameOf(share.quota)}.${growth}`;
}
