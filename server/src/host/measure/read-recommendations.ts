// What the cluster's VerticalPodAutoscalers recommend.
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, quantityOf, UNIT } from '../../kubernetes/quantity';
import { Data } from '../../render/data';
import { DAY_HOURS, HOUR_MS, type Measurement, type Use } from '../../usage/measurement';
import { amountOf } from './reading';

/**
 * The recommender never advises less for a pod, and shares this among its containers. These are its own defaults, and those of
 * the chart that Goldilocks installs.
 */
const POD_FLOORS = { cpu: [25n * MILLI, 15n * MILLI], memory: [250n * MEBI, 100n * MEBI] };
/** A larger estimate is not taken for an installation's own floor. */
const HIGHEST_FLOORS = { cpu: 100n * MILLI, memory: 512n * MEBI };

export function recommendationsIn(items: readonly unknown[], date: string): Measurement[] {
  return items.flatMap((item) => {
    const autoscaler = new Data(item);
    const namespace = autoscaler.get('metadata', 'namespace').string();
    const [kind, name] = ['kind', 'name'].map((key) => autoscaler.get('spec', 'targetRef', key).string());
    const all = autoscaler.get('status', 'recommendation', 'containerRecommendations').items();
    return all.flatMap((own): Measurement[] => {
      const container = own.get('containerName').string();
      const [cpu, memory] = [useIn(own, 'cpu', all.length), useIn(own, 'memory', all.length)];
      if (!namespace || !kind || !name || !container || !(cpu ?? memory)) return [];
      return [
        {
          namespace,
          kind,
          name,
          container,
          source: 'vpa',
          date,
          hours: hoursIfYoung(autoscaler, own, date),
          cpu,
          memory,
        },
      ];
    });
  });
}

function nanosAt(recommendation: Data, bound: string, resource: ComputeResource): bigint | undefined {
  return quantityOf(recommendation.get(bound, resource).string() ?? '')?.nanos;
}

/** `target` is clamped by the VPA's minAllowed and maxAllowed, so it may say nothing about use. */
function useIn(recommendation: Data, resource: ComputeResource, containers: number): Use | undefined {
  const [uncapped, target, lower] = ['uncappedTarget', 'target', 'lowerBound'].map((bound) =>
    nanosAt(recommendation, bound, resource),
  );
  const estimate = uncapped ?? target;
  if (estimate === undefined) return undefined;
  const step = floorStep(resource);
  const isKnownFloor = POD_FLOORS[resource].some((floor) => estimate === (floor / BigInt(containers) / step) * step);
  // The lower bound is below the estimate, unless a floor has raised both.
  const isOwnFloor = estimate === lower && estimate <= HIGHEST_FLOORS[resource];
  return {
    recommended: amountOf(resource, Number(estimate) / Number(UNIT)),
    isFloor: isKnownFloor || isOwnFloor || undefined,
  };
}

function floorStep(resource: ComputeResource): bigint {
  return resource === 'cpu' ? MILLI : UNIT;
}

/** Undefined unless it has under a day of history. With d days, the upper bound is at least 1 + 1/d times the target. */
function hoursIfYoung(autoscaler: Data, recommendation: Data, date: string): number | undefined {
  const condition = (type: string): Data | undefined =>
    autoscaler
      .get('status', 'conditions')
      .items()
      .find((one) => one.get('type').value === type && one.get('status').value === 'True');
  const since = condition('RecommendationProvided')?.get('lastTransitionTime').string() ?? '';
  const hours = Math.max(0, Math.floor((Date.parse(date) - Date.parse(since)) / HOUR_MS));
  if (condition('LowConfidence')) return hours < DAY_HOURS ? hours : 0;
  const [target = 0n, upper] = ['target', 'upperBound'].map((bound) => nanosAt(recommendation, bound, 'cpu'));
  // A recommender may have been given history from before the object was made.
  const isCapped = autoscaler
    .get('spec', 'resourcePolicy', 'containerPolicies')
    .items()
    .some((policy) => ['minAllowed', 'maxAllowed'].some((bound) => policy.get(bound, 'cpu').present));
  const hasDay = !isCapped && upper !== undefined && target < upper && upper < 2n * target;
  return hours < DAY_HOURS && !hasDay ? hours : undefined;
}
