import type { Subject } from '../../capacity/predictions';
import { display, getNaturalStep, plural, nameValue } from '../../kubernetes/formatting';
import { exceeds } from '../../kubernetes/objects/amount';
import { formatTitle, isDaemonSet, VERTICAL_BOUNDS, type VerticalAutoscaler } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { predictWith } from '../../kubernetes/predict';
import { largest } from '../../kubernetes/quantity';
import { toFixText, roundDownForFix } from '../../kubernetes/round-values';
import { computeNodeFit } from '../../kubernetes/scheduling/placement';
import {
  computeResizedContainers,
  withResized,
  type ResizedContainer,
  type VerticalResize,
} from '../../kubernetes/vertical-scaling';
import { cite, citeNodes } from '../citations';
import { listEstimateAssumptions } from '../estimates';
import { deploymentWith, quotaWith, toExample, verticalAutoscalerWith } from '../examples';
import { decisionFix, set, type Fix } from '../fix';
import { countFitting, describeLines, findOverruns, findTightest } from '../quota/overruns';
import { raiseQuota } from '../quota/quota-fixes';
import { CROSS_OBJECT_TRAITS, requireFacts, type Facts, type Finding, type Rule } from '../rule';
import { qualifyPolicyLink } from '../uncertainty';

type CapacityFacts = Pick<Facts, 'quotaTotals' | 'nodes'>;

/** A reason why some pods would be rejected or stay Pending. */
interface PodObstacle extends Pick<Finding, 'related'> {
  readonly assumption?: string | undefined;
  /** The reason, as a clause with its own subject. */
  readonly words: string;
  readonly fixes?: readonly Fix[];
}

export const vpaBounds: Rule = {
  id: 'vpa-bounds',
  severity: 'warning',
  ...CROSS_OBJECT_TRAITS,
  summary:
    "A VerticalPodAutoscaler's minAllowed or maxAllowed permits requests that do not fit a quota, a LimitRange or the nodes.",
  reason:
    'A VPA bounds only the request, and raises the limit in proportion. The VPA ignores quotas and nodes, and its own bounds override a LimitRange, so it can evict a pod whose replacement is rejected or stays Pending. Other workloads are counted without autoscaling. The rule also reports a minAllowed that is above maxAllowed.',
  example: toExample(
    quotaWith('{ requests.memory: 6Gi }'),
    deploymentWith(2, '{ cpu: 1, memory: 1Gi }'),
    verticalAutoscalerWith(
      'resourcePolicy:',
      '  containerPolicies:',
      '    - { containerName: app, maxAllowed: { memory: «8Gi→2Gi» } }',
    ),
  ),
  checkWithTotals: requireFacts(
    ['scaled', 'quotaTotals', 'nodes'],
    function* ({ prediction: { object } }, { scaled, ...room }) {
      if (object.type !== 'vertical-autoscaler') return;
      yield* findCrossedBounds(object);
      for (const resource of COMPUTE) {
        // The finding must hold for each definition of the workload.
        const findings = scaled.map((workload) => checkBounds(workload, object, resource, room));
        if (findings[0] && findings.every(Boolean)) yield findings[0];
      }
    },
  ),
};

function* findCrossedBounds({ policies }: VerticalAutoscaler): Generator<Finding> {
  for (const { minAllowed, maxAllowed } of policies) {
    for (const [resource, min] of minAllowed) {
      const max = maxAllowed.get(resource);
      if (!max || !exceeds(min, max)) continue;
      const message = `minAllowed of ${min.text} is above maxAllowed of ${max.text}, so the VPA's admission webhook rejects the object.`;
      yield { key: `crossed ${resource}`, origin: min.origin, message };
    }
  }
}

/** Resizes the pod to each bound of the VPA, and reports the first bound at which its pods do not fit. */
function checkBounds(
  workload: Subject,
  autoscaler: VerticalAutoscaler,
  resource: string,
  room: CapacityFacts,
): Finding | undefined {
  const { admission, policy, rejected, object } = workload.prediction;
  // Other rules report a workload that does not fit even as it is written.
  if (!admission || admission.pod.resources || rejected || findObstacle(workload, room)) return undefined;
  const attempt = (resizing: VerticalResize): { resized: ResizedContainer[]; obstacle: PodObstacle | undefined } => {
    const resized = computeResizedContainers(admission.pod, resizing);
    if (resized.length === 0) return { resized, obstacle: undefined };
    const prediction = predictWith(workload.prediction, withResized(admission.pod, resource, resized));
    return { resized, obstacle: findObstacle({ ...workload, prediction }, room) };
  };
  for (const bound of VERTICAL_BOUNDS) {
    const resizing = { autoscaler, bound, resource, ranges: policy.limitRanges };
    const { resized, obstacle } = attempt(resizing);
    const [largestResize] = resized.toSorted((left, right) => Number(right.request - left.request));
    if (!obstacle || !largestResize) continue;
    const { container, amount, request, limit } = largestResize;
    const isLimitScaled = limit && limit !== container.resources.limits.get(resource)?.quantity?.nanos;
    const size = `a ${nameValue(resource, 'requests')} of ${display(resource, request)}${isLimitScaled ? ` and a proportional limit of ${display(resource, limit)}` : ''}`;
    return {
      key: resource,
      origin: amount.origin,
      message: `The VPA ${bound === 'minAllowed' ? 'gives' : 'may give'} container ${container.name} of ${formatTitle(object)} ${size}. At that size, ${obstacle.words}.`,
      related: obstacle.related ?? [],
      assumptions: obstacle.assumption ? [obstacle.assumption] : listEstimateAssumptions(workload.prediction),
      fixes: () => [
        ...lowerBound(resizing, resized, (cap) => !attempt({ ...resizing, cap }).obstacle),
        ...(obstacle.fixes ?? []),
      ],
    };
  }
  return undefined;
}

function findObstacle(subject: Subject, { quotaTotals, nodes }: CapacityFacts): PodObstacle | undefined {
  const { prediction, effectivePolicy } = subject;
  const [violation] = prediction.admission?.violations ?? [];
  if (violation) {
    const { range, bound, allowed } = violation;
    return {
      words: `${cite(subject, range)} rejects the pod, because the LimitRange's ${bound} is ${allowed.text}`,
      related: [{ origin: allowed.origin, message: `The ${bound} is set here.` }],
      assumption: qualifyPolicyLink(subject, range),
    };
  }
  const pods = prediction.replicas ?? 1;
  const overruns = findOverruns(subject, quotaTotals, pods, 'lasting');
  const overrun = findTightest(overruns);
  if (overrun) {
    const { quota, key, hard } = overrun.demand;
    return {
      words: `${cite(subject, quota)} has room for ${countFitting(overrun)} of ${plural(pods, 'pod')}, because it allows ${key}: ${hard.text}`,
      related: describeLines(overruns).related,
      assumption: qualifyPolicyLink(subject, quota),
      fixes: [raiseQuota(overruns)],
    };
  }
  // The nodes in `nodes` already hold a DaemonSet's pods, so a DaemonSet is placed on the empty nodes.
  const placement = computeNodeFit(prediction, isDaemonSet(prediction.object) ? effectivePolicy.cluster.nodes : nodes);
  if (!placement || placement.fitting >= placement.wanted) return undefined;
  return {
    words: `the nodes${citeNodes(subject)} have room for ${placement.fitting} of ${plural(placement.wanted, 'pod')}`,
  };
}

/** Finds the highest bound that fits, by binary search between the present requests and the present bound. */
function lowerBound(
  { bound, resource }: VerticalResize,
  resized: readonly ResizedContainer[],
  fits: (cap: bigint) => boolean,
): Fix[] {
  const step = getNaturalStep(resource);
  const requests = resized.map(({ container }) => container.resources.requests.get(resource)?.quantity?.nanos);
  let low = largest(step, ...requests) / step;
  let high = largest(0n, ...resized.map(({ amount }) => amount.quantity?.nanos)) / step + 1n;
  if (low >= high || !fits(low * step)) return [];
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    if (fits(middle * step)) low = middle;
    else high = middle;
  }
  const cap = largest(roundDownForFix(resource, low * step), ...requests);
  const text = toFixText(resource, cap);
  const resizedAboveCap = resized.filter(({ amount }) => (amount.quantity?.nanos ?? 0n) > cap);
  return [decisionFix(`Lower ${bound} to ${text}`, ...resizedAboveCap.map(({ amount }) => set(amount.origin, text)))];
}
