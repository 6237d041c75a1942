// Reads the recommendations of the cluster's VerticalPodAutoscalers.
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, tryParseQuantity, UNIT } from '../../kubernetes/quantity';
import { Data } from '../../render/data';
import { DAY_HOURS, HOUR_MS, type Measurement, type Use } from '../../usage/measurement';
import { toNanos } from './reading';

/** The recommender's minimum for a pod, which it divides among the containers: its default, and that of Goldilocks. */
const POD_FLOORS = { cpu: [25n * MILLI, 15n * MILLI], memory: [250n * MEBI, 100n * MEBI] };
/** An estimate above these values is not assumed to be a custom minimum. */
const HIGHEST_FLOORS = { cpu: 100n * MILLI, memory: 512n * MEBI };

export function readVpaRecommendations(items: readonly unknown[], date: string): Measurement[] {
  return items.flatMap((item) => {
    const autoscaler = new Data(item);
    const namespace = autoscaler.get('metadata', 'namespace').string();
    const [kind, name] = autoscaler.get('spec', 'targetRef').stringsAt('kind', 'name');
    const recommendations = autoscaler.get('status', 'recommendation', 'containerRecommendations').items();
    return recommendations.flatMap((recommendation): Measurement[] => {
      const container = recommendation.get('containerName').string();
      const [cpu, memory] = COMPUTE.map((resource) => readUse(recommendation, resource, recommendations.length));
      if (!namespace || !kind || !name || !container || !(cpu ?? memory)) return [];
      const hours = findHoursIfUnderADay(autoscaler, recommendation, date);
      return [{ namespace, kind, name, container, source: 'vpa', date, hours, cpu, memory }];
    });
  });
}

function readNanos(recommendation: Data, bound: string, resource: ComputeResource): bigint | undefined {
  return tryParseQuantity(recommendation.get(bound, resource).string() ?? '')?.nanos;
}

/** `target` is clamped by the VPA's minAllowed and maxAllowed, so it may say nothing about use. */
function readUse(recommendation: Data, resource: ComputeResource, containerCount: number): Use | undefined {
  const [uncapped, target, lower] = ['uncappedTarget', 'target', 'lowerBound'].map((bound) =>
    readNanos(recommendation, bound, resource),
  );
  const estimate = uncapped ?? target;
  if (estimate === undefined) return undefined;
  const step = resource === 'cpu' ? MILLI : UNIT;
  const isKnownFloor = POD_FLOORS[resource].some(
    (floor) => estimate === (floor / BigInt(containerCount) / step) * step,
  );
  // The lower bound is below the estimate, unless the recommender's minimum has raised both.
  const isCustomFloor = estimate === lower && estimate <= HIGHEST_FLOORS[resource];
  return {
    recommended: toNanos(resource, Number(estimate) / Number(UNIT)),
    isFloor: isKnownFloor || isCustomFloor || undefined,
  };
}

/** Returns the hours of history, if under a day. With d days, the upper bound is at least 1 + 1/d times the target. */
function findHoursIfUnderADay(autoscaler: Data, recommendation: Data, date: string): number | undefined {
  const conditions = autoscaler.get('status', 'conditions').items();
  const condition = (type: string): Data | undefined =>
    conditions.find((item) => item.get('type').value === type && item.get('status').value === 'True');
  const since = condition('RecommendationProvided')?.get('lastTransitionTime').string() ?? '';
  const hours = Math.max(0, Math.floor((Date.parse(date) - Date.parse(since)) / HOUR_MS));
  if (condition('LowConfidence')) return hours < DAY_HOURS ? hours : 0;
  const [target = 0n, upper] = ['target', 'upperBound'].map((bound) => readNanos(recommendation, bound, 'cpu'));
  // A recommender may have loaded history from before the VPA was created, which a narrow upper bound reveals.
  const policies = autoscaler.get('spec', 'resourcePolicy', 'containerPolicies').items();
  const isCapped = policies.some((policy) =>
    ['minAllowed', 'maxAllowed'].some((key) => policy.get(key, 'cpu').present),
  );
  const hasDayOfHistory = !isCapped && upper !== undefined && target < upper && upper < 2n * target;
  return hours < DAY_HOURS && !hasDayOfHistory ? hours : undefined;
}
