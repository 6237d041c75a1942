// What the cluster's VerticalPodAutoscalers recommend.
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { MEBI, MILLI, quantityOf, UNIT } from '../../kubernetes/quantity';
import { Data } from '../../render/data';
import { DAY_HOURS, HOUR_MS, type Measurement, type Use } from '../../usage/measurement';
import { amountOf } from './reading';

/** The recommender never advises less for a pod, and shares this among its containers. */
const POD_FLOORS = { cpu: 25n * MILLI, memory: 250n * MEBI };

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

function useIn(recommendation: Data, resource: ComputeResource, containers: number): Use | undefined {
  const target = nanosAt(recommendation, 'target', resource);
  if (target === undefined) return undefined;
  const isFloor = target === (POD_FLOORS[resource] / BigInt(containers) / floorStep(resource)) * floorStep(resource);
  return { recommended: amountOf(resource, Number(target) / Number(UNIT)), isFloor: isFloor || undefined };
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
  const hasDay = upper !== undefined && target < upper && upper < 2n * target;
  return hours < DAY_HOURS && !hasDay ? hours : undefined;
}
