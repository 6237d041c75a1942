// Decides how a new reading of a container combines with the saved one.
import { largest } from '../kubernetes/quantity';
import { daysBetween, keyOfContainer, OLD_DAYS, rateSufficiency, type Measurement } from './measurement';
import { extendHistory, mergeKills } from './merge-history';

export interface Merged {
  readonly all: readonly Measurement[];
  /** The saved measurements that did not change. */
  readonly kept: readonly Measurement[];
}

/** A container that was not measured again keeps its saved measurement. */
export function mergeMeasurements(saved: readonly Measurement[], fresh: readonly Measurement[]): Merged {
  const chosen = new Map<string, Measurement>();
  // A merge in git can leave two saved entries for one container.
  for (const next of [...saved, ...fresh]) {
    const last = chosen.get(keyOfContainer(next));
    chosen.set(keyOfContainer(next), last ? keepUnknownKeys(combineReadings(last, next), last, next) : next);
  }
  return { all: [...chosen.values()], kept: saved.filter((one) => chosen.get(keyOfContainer(one)) === one) };
}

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

/** The user has corrected the labels that select the cluster in a shared store. */
function areFromDifferentClusters({ labels = {} }: Measurement, next: Measurement): boolean {
  return Object.entries(labels).some(([name, value]) => (next.labels?.[name] ?? value) !== value);
}

/** A reading that is too short or too old to advise on still proves an OOM kill, and a newer one proves a higher peak. */
function addMemoryEvidence(main: Measurement, other: Measurement): Measurement {
  const [own, seen] = [main.memory, other.memory];
  if (!own || !seen) return main;
  const observed = seen.peak ?? seen.sample ?? 0n;
  const isHigher = daysBetween(main.date, other.date) >= 0 && observed > (own.peak ?? own.recommended ?? observed);
  if (!isHigher && !seen.kills) return main;
  const peak = largest(observed, own.peak) || undefined;
  return { ...main, memory: { ...own, ...(seen.kills ? mergeKills(own, seen) : {}), peak, keptFrom: undefined } };
}

function keepUnknownKeys(result: Measurement, last: Measurement, next: Measurement): Measurement {
  const unknownKeys = last.unknownKeys ?? next.unknownKeys;
  return result.unknownKeys === unknownKeys ? result : { ...result, unknownKeys };
}
