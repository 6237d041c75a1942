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
  summary: 'A memory limit is near the measured peak, or near the limit at which the container was killed.',
  reason:
    'Above its limit a container is killed, and a short spike is in no sample. This is reported where the peak is above 90% of the limit, and after a kill until the limit is a quarter higher.',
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
    const killed = use.limit === undefined ? 'was OOMKilled' : `was killed at a memory limit of ${format(use.limit)}`;
    return {
      fact: use.kills ? killed : `${describeUse(recommendation)}, ${share} its limit of ${format(limit)}`,
      consequence: `${use.kills ? '' : 'At the limit it is killed. '}It needs a limit of ${format(recommendation.limit)}.`,
      isHarmful: limit <= largest(used, use.limit),
      excess: { amount: safeLimit - limit },
    };
  }),
};

export const cpuThrottled: Rule = {
  id: 'cpu-throttled',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'A container was measured to be held back by its CPU limit.',
  reason:
    'Once it has used its limit, it waits for the next period of 100 ms, even on an idle node. By default this is reported from 25% of its periods, until the limit is raised or removed.',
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
      consequence: 'It waits even while its node is idle. Raise the limit, or remove it.',
      excess: { amount: safeLimit - (sized.limit ?? 0n) },
    };
  }),
};

const CONSEQUENCES = {
  cpu: 'It is slowed whenever its node is busy.',
  memory: 'It is among the first evicted when its node runs short.',
};

export const requestBelowUse: Rule = {
  id: 'request-below-use',
  severity: 'warning',
  ...USAGE_TRAITS,
  summary: 'A container was measured to use more than it requests.',
  reason:
    'The scheduler fills a node by requests, so what is used beyond them may not be there. This is reported where use is a tenth above the request, and at least 25m CPU or 16Mi.',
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
  summary: 'A request is far above what the container was measured to use.',
  reason:
    'Nodes and quotas hold what is requested for the pod, whether or not it is used. By default this is reported where half of the request is spare, and at least 100m CPU or 128Mi in each pod.',
  example: toUsageExample('cpu: { p95: 200m }', '{ cpu: «2→200m», memory: 1Gi }'),
  checkWithTotals: checkMeasured('requests', (sized) => {
    const { subject, recommendation, request } = sized;
    const { resource } = recommendation;
    const resizing = findWaste(sized);
    const enough = resizing?.changes[0]?.to.request;
    if (!resizing || enough === undefined) return undefined;
    const pods = subject.prediction.replicas;
    const saved = describeAmount(resource, computeSaving(subject, resizing, resource) * BigInt(pods ?? 1));
    const where = pods === undefined ? ' in each pod' : pods > 1 ? ` over ${plural(pods, 'pod')}` : '';
    const held = resizing.heldBy.length > 0 ? ` Less would not suit ${joinWords(resizing.heldBy)}.` : '';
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
