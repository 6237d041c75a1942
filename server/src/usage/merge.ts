// Combines a new reading of a container with the saved measurement.
import { largest } from '../kubernetes/quantity';
import { daysBetween, getContainerKey, OLD_DAYS, rateSufficiency, type Measurement } from './measurement';
import { extendHistory, mergeKills } from './merge-history';

export interface MergedMeasurements {
  readonly all: readonly Measurement[];
  /** The saved measurements that did not change. */
  readonly kept: readonly Measurement[];
}

/** A container that was not measured again keeps its saved measurement. */
export function mergeMeasurements(saved: readonly Measurement[], fresh: readonly Measurement[]): MergedMeasurements {
  const chosen = new Map<string, Measurement>();
  // A merge in git can leave two saved entries for one container.
  for (const next of [...saved, ...fresh]) {
    const last = chosen.get(getContainerKey(next));
    chosen.set(getContainerKey(next), last ? keepUnknownKeys(combineReadings(last, next), last, next) : next);
  }
  return {
    all: [...chosen.values()],
    kept: saved.filter((measurement) => chosen.get(getContainerKey(measurement)) === measurement),
  };
}

/** Decides which of two readings leads, by their source, amount of data and date, and merges the other into it. */
export function combineReadings(last: Measurement, next: Measurement): Measurement {
  if (last.source === 'made-up' || areFromDifferentClusters(last, next)) return next;
  const daysLater = daysBetween(last.date, next.date);
  if (last.source === 'prometheus' && next.source === 'prometheus')
    return daysLater >= 0 ? extendHistory(last, next) : extendHistory(next, last);
  const gain = rateSufficiency(next) - rateSufficiency(last);
  // The VPA is read whenever Prometheus is down, which is no reason to prefer its figures.
  const daysToWait = last.source === 'prometheus' && next.source === 'vpa' ? OLD_DAYS : 0;
  if (gain < 0 || (gain === 0 && Math.trunc(daysLater) < daysToWait)) return addMemoryEvidence(last, next);
  return daysLater > -1 ? extendHistory(last, next) : addMemoryEvidence(next, last);
}

/** Whether the user has changed the labels that select the cluster in a shared Prometheus. */
function areFromDifferentClusters({ labels = {} }: Measurement, next: Measurement): boolean {
  return Object.entries(labels).some(([name, value]) => (next.labels?.[name] ?? value) !== value);
}

/** A reading that is too short or too old to recommend from still proves an OOM kill or, if newer, a higher peak. */
function addMemoryEvidence(main: Measurement, extra: Measurement): Measurement {
  const [mainMemory, extraMemory] = [main.memory, extra.memory];
  if (!mainMemory || !extraMemory) return main;
  const observed = extraMemory.peak ?? extraMemory.sample ?? 0n;
  const isHigher =
    daysBetween(main.date, extra.date) >= 0 && observed > (mainMemory.peak ?? mainMemory.recommended ?? observed);
  if (!isHigher && !extraMemory.kills) return main;
  const peak = largest(observed, mainMemory.peak) || undefined;
  return {
    ...main,
    memory: {
      ...mainMemory,
      ...(extraMemory.kills ? mergeKills(mainMemory, extraMemory) : {}),
      peak,
      keptFrom: undefined,
    },
  };
}

function keepUnknownKeys(result: Measurement, last: Measurement, next: Measurement): Measurement {
  const unknownKeys = last.unknownKeys ?? next.unknownKeys;
  return result.unknownKeys === unknownKeys ? result : { ...result, unknownKeys };
}
