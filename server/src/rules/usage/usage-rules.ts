// Rules that compare a container's requests and limits with its measured use.
import { displayExactly, joinWords, plural } from '../../kubernetes/formatting';
import type { Side } from '../../kubernetes/objects/amount';
import { largest } from '../../kubernetes/quantity';
import { USAGE_FOLDER } from '../../usage/usage-file';
import { citeMeasurement, describeAmount, describeUse } from '../../usage/wording';
import { getResourcesPlace } from '../causes';
import { deploymentWith, toExample } from '../examples';
import { requireFacts, USAGE_TRAITS, type CheckWithFacts, type Finding, type Rule } from '../rule';
import { findWaste, isLimitUnsafe, isUnderRequested, listMeasuredResources, type MeasuredResource } from './mismatches';
import { computeSaving, resize } from './resize';
import { buildRightSizeFix } from './right-size';

export const limitNearUse: Rule = {
  id: 'limit-near-use',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'A memory limit is close to the measured peak, or to a limit at which the container was OOMKilled.',
  reason:
    'A container that exceeds its memory limit is OOMKilled, and measurements can miss a short spike. The rule reports a peak above 90% of the limit. After an OOM kill, the finding remains until the limit is raised by 25%.',
  example: toUsageExample(
    'memory: { peak: 380Mi, kills: 1, limit: 512Mi }',
    '{ cpu: 100m, memory: 448Mi }',
    '{ memory: «512Mi→640Mi» }',
  ),
  checkWithTotals: checkMeasured('limits', (sized) => {
    const { recommendation, limit = 1n } = sized;
    if (recommendation.resource !== 'memory' || !isLimitUnsafe(sized)) return undefined;
    const { use, used = 0n, safeLimit = 0n } = recommendation;
    const format = (nanos = 0n): string => displayExactly('memory', nanos);
    const share = used > limit ? 'above' : `${(used * 100n) / limit}% of`;
    const killed =
      use.limit === undefined ? 'was OOMKilled' : `was OOMKilled at a memory limit of ${format(use.limit)}`;
    return {
      fact: use.kills ? killed : `${describeUse(recommendation)}, ${share} its limit of ${format(limit)}`,
      consequence: `${use.kills ? '' : 'It is OOMKilled if it reaches the limit. '}Raise the limit to ${format(recommendation.limit)}.`,
      isHarmful: limit <= largest(used, use.limit),
      excess: { amount: safeLimit - limit },
    };
  }),
};

export const cpuThrottled: Rule = {
  id: 'cpu-throttled',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'Measurements show that a container is throttled by its CPU limit.',
  reason:
    'A container that has used up its CPU limit waits for the next 100 ms period, even on an idle node. By default, the rule reports a container that is throttled in at least 25% of its periods, until the limit is raised or removed.',
  example: toUsageExample(
    'cpu: { p95: 500m, throttled: 40, limit: 500m }',
    '{ cpu: 500m, memory: 1Gi }',
    '{ cpu: «500m→750m» }',
  ),
  checkWithTotals: checkMeasured('limits', (sized) => {
    const { resource, use, safeLimit = 0n } = sized.recommendation;
    if (resource !== 'cpu' || !isLimitUnsafe(sized)) return undefined;
    const at = use.limit === undefined ? '' : ` at a limit of ${displayExactly(resource, use.limit)}`;
    return {
      fact: `was throttled in ${use.throttled ?? 0}% of its CPU periods${at}`,
      consequence: 'Throttling slows it down even on an idle node. Raise or remove the limit.',
      excess: { amount: safeLimit - (sized.limit ?? 0n) },
    };
  }),
};

const CONSEQUENCES = {
  cpu: 'It slows down whenever its node is busy.',
  memory: 'Its pod is among the first to be evicted when the node runs low on memory.',
};

export const requestBelowUse: Rule = {
  id: 'request-below-use',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'Measurements show that a container uses more than it requests.',
  reason:
    'The scheduler fills nodes by requests, so anything above the request may not be available. The rule reports usage that exceeds the request by 10% and by at least 25m CPU or 16Mi.',
  example: toUsageExample('memory: { peak: 300Mi }', '{ cpu: 200m, memory: «128Mi→352Mi» }'),
  checkWithTotals: checkMeasured('requests', (sized) => {
    const { recommendation, request } = sized;
    if (!isUnderRequested(sized)) return undefined;
    return {
      fact: `${describeUse(recommendation)} and requests only ${displayExactly(recommendation.resource, request)}`,
      consequence: CONSEQUENCES[recommendation.resource],
      excess: { amount: (recommendation.used ?? 0n) - request },
    };
  }),
};

export const requestAboveUse: Rule = {
  id: 'request-above-use',
  severity: 'information',
  ...USAGE_TRAITS,
  summary: "A request is far above the container's measured usage.",
  reason:
    'A request takes up room on nodes and in quotas, whether or not the container uses it. By default, the rule reports a request if at least half of it, and at least 100m CPU or 128Mi for each pod, is not needed.',
  example: toUsageExample('cpu: { p95: 200m }', '{ cpu: «2→200m», memory: 1Gi }'),
  checkWithTotals: checkMeasured('requests', (sized) => {
    const { subject, recommendation, request } = sized;
    const { resource } = recommendation;
    const resizing = findWaste(sized);
    const enough = resizing?.changes[0]?.to.request;
    if (!resizing || enough === undefined) return undefined;
    const pods = subject.prediction.replicas;
    const saved = describeAmount(resource, computeSaving(subject, resizing, resource) * BigInt(pods ?? 1));
    const where = pods === undefined ? ' in each pod' : pods > 1 ? ` across ${plural(pods, 'pod')}` : '';
    const held = resizing.heldBy.length > 0 ? ` The recommendation is limited by ${joinWords(resizing.heldBy)}.` : '';
    return {
      fact: `${describeUse(recommendation)} and requests ${displayExactly(resource, request)}`,
      consequence: `A request of ${displayExactly(resource, enough)} would save ${saved}${where}.${held}`,
      excess: { amount: request - enough },
    };
  }),
};

export interface UsageProblem extends Pick<Finding, 'excess'> {
  /** No fix may leave the value this low. */
  readonly isHarmful?: boolean;
  /** What was measured, in words that follow the container's name. */
  readonly fact: string;
  /** What follows from the measurement, as a sentence. */
  readonly consequence: string;
}

/** Returns a check of each measured resource of each container. Its findings and fixes are for `side`. */
function checkMeasured(side: Side, findProblem: (sized: MeasuredResource) => UsageProblem | undefined): CheckWithFacts {
  return requireFacts(['measured'], (subject, facts) =>
    // The findings of a Rollout with a workloadRef are on the workload that holds its template.
    (subject.prediction.podSet?.spec ? listMeasuredResources(subject, facts.measured) : []).flatMap(
      (sized): Finding[] => {
        const problem = findProblem(sized);
        if (!problem) return [];
        const { container, measured } = sized;
        const { resource } = sized.recommendation;
        const amount = container.resources[side].get(resource);
        const isWritten = amount && (amount.via === undefined || amount.via === 'limit');
        return [
          {
            ...(isWritten
              ? { origin: amount.origin }
              : { origin: container.origin, causes: [getResourcesPlace(container)] }),
            key: `${container.name} ${resource}`,
            message: `Container ${container.name} ${problem.fact} (${citeMeasurement(measured)}). ${problem.consequence}`,
            excess: problem.excess,
            guardedField: problem.isHarmful ? amount?.origin : undefined,
            fixes: (room) =>
              buildRightSizeFix(subject, container, resize(subject, container, measured, [{ resource, side }], room)),
          },
        ];
      },
    ),
  );
}

/** Builds an example of a container with measured use. `use` is a line of the usage file. */
function toUsageExample(use: string, requests: string, limits?: string): Rule['example'] {
  const manifest = deploymentWith(2, requests) + (limits ? `            limits: ${limits}\n` : '');
  const reading = `namespace: shop\nsource: made-up\ndate: 2026-12-28\ncontainers:\n  Deployment/web/app:\n    ${use}\n`;
  return {
    ...toExample(manifest),
    beside: {
      '.kube-headroom.yaml': 'paths: [{ match: "**", context: prod }]\n',
      [`${USAGE_FOLDER}/prod.yaml`]: `kube-headroom-usage: 1\ncontext: prod\n---\n${reading}`,
    },
  };
}
