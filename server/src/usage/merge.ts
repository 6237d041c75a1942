// Combines a new reading of a container with the saved measurement.
import type { ComputeResource } from '../kubernetes/objects/resource-names';
import { largest, smallest } from '../kubernetes/quantity';
import {
  DAY_HOURS,
  daysBetween,
  getContainerKey,
  HOUR_MS,
  MAX_DAYS,
  OLD_DAYS,
  rateSufficiency,
  type Measurement,
  type Use,
} from './measurement';

/** Nothing expires until this many newer days have been measured. */
const WEEK_DAYS = 7;

/** One figure for each day, the newest first. */
type Days = readonly (bigint | undefined)[];

interface Overlap {
  readonly older: Measurement;
  readonly newer: Measurement;
  /** The calendar days between the readings. Rounding the elapsed time instead would drift with each merge. */
  readonly shift: number;
  readonly elapsedHours: number;
  /** Whether the two readings have a week of data within the days that are kept. */
  readonly hasWeek: boolean;
}

export interface MergedMeasurements {
  readonly all: readonly Measurement[];
  /** The saved measurements that did not change. */
  readonly kept: readonly Measurement[];
}

/** A container that was not measured again keeps its saved measurement. */
export function mergeMeasurements(saved: readonly Measurement[], fresh: readonly Measurement[]): MergedMeasurements {
  const byContainer = new Map<string, Measurement>();
  // A merge in git can leave two saved entries for one container.
  for (const next of [...saved, ...fresh]) {
    const last = byContainer.get(getContainerKey(next));
    byContainer.set(getContainerKey(next), last ? keepUnknownKeys(combineReadings(last, next), last, next) : next);
  }
  const kept = saved.filter((measurement) => byContainer.get(getContainerKey(measurement)) === measurement);
  return { all: [...byContainer.values()], kept };
}

/** Decides which of two readings leads, by their source, amount of data and date, and merges the other into it. */
export function combineReadings(last: Measurement, next: Measurement): Measurement {
  if (last.source === 'made-up' || areFromDifferentClusters(last, next)) return next;
  const daysLater = daysBetween(last.date, next.date);
  if (last.source === 'prometheus' && next.source === 'prometheus')
    return daysLater >= 0 ? extendHistory(last, next) : extendHistory(next, last);
  const dataGain = rateSufficiency(next) - rateSufficiency(last);
  // The VPA is read whenever Prometheus is down, which is no reason to prefer its figures.
  const daysToWait = last.source === 'prometheus' && next.source === 'vpa' ? OLD_DAYS : 0;
  // `last` leads if it has more data, or as much data and `next` is not enough days newer.
  if (dataGain < 0 || (dataGain === 0 && Math.trunc(daysLater) < daysToWait)) return addMemoryEvidence(last, next);
  return daysLater > -1 ? extendHistory(last, next) : addMemoryEvidence(next, last);
}

/** Whether the user has changed the labels that select the cluster in a shared Prometheus. */
function areFromDifferentClusters({ labels = {} }: Measurement, next: Measurement): boolean {
  return Object.entries(labels).some(([name, value]) => (next.labels?.[name] ?? value) !== value);
}

/** A reading that is too short or too old to recommend from still proves an OOM kill or, if newer, a higher peak. */
function addMemoryEvidence(main: Measurement, extra: Measurement): Measurement {
  const { memory } = main;
  if (!memory || !extra.memory) return main;
  const observedPeak = extra.memory.peak ?? extra.memory.sample ?? 0n;
  const isNewer = daysBetween(main.date, extra.date) >= 0;
  const isHigher = isNewer && observedPeak > (memory.peak ?? memory.recommended ?? observedPeak);
  if (!isHigher && !extra.memory.kills) return main;
  const killFigures = extra.memory.kills ? mergeKills(memory, extra.memory) : {};
  const peak = largest(observedPeak, memory.peak) || undefined;
  return { ...main, memory: { ...memory, ...killFigures, peak, keptFrom: undefined } };
}

function keepUnknownKeys(result: Measurement, last: Measurement, next: Measurement): Measurement {
  const unknownKeys = last.unknownKeys ?? next.unknownKeys;
  return result.unknownKeys === unknownKeys ? result : { ...result, unknownKeys };
}

/** Merges two readings of a container day by day, and keeps what the newer reading does not cover. */
function extendHistory(older: Measurement, newer: Measurement): Measurement {
  const shift = Math.min(MAX_DAYS, countBoundaries(older.date, newer.date, DAY_HOURS));
  const recentDays = mergeDays(shiftDays(listDays(older), shift), listDays(newer));
  const elapsedHours = daysBetween(older.date, newer.date) * DAY_HOURS;
  const overlap = { older, newer, shift, elapsedHours, hasWeek: countMeasured(recentDays) >= WEEK_DAYS };
  const merged = { ...newer, ...(older.source === newer.source && mergeCounts(overlap)) };
  const mergeResource = (resource: ComputeResource): Use | undefined => {
    const [olderUse, newerUse] = [older[resource], newer[resource]];
    if (olderUse && newerUse) return mergeUse(olderUse, newerUse, overlap, merged);
    // The merged counts apply to both resources, so a resource that was measured only briefly is dropped.
    if (rateSufficiency(olderUse ? older : newer) < rateSufficiency(merged)) {
      const { kills, limit } = olderUse ?? newerUse ?? {};
      return kills ? { kills, limit } : undefined;
    }
    return olderUse ? { ...mergeUse(olderUse, {}, overlap, merged), lacks: 'latest-hour' } : newerUse;
  };
  const labels = newer.labels ?? older.labels;
  return { ...merged, labels, cpu: mergeResource('cpu'), memory: mergeResource('memory') };
}

/** The same kill may be in both readings, so the counts are not added. */
function mergeKills(older: Use, newer: Use): Pick<Use, 'kills' | 'limit' | 'lacks'> {
  const isLimitUnknown = Boolean(newer.kills) && newer.limit === undefined && older.limit !== undefined;
  return {
    kills: Math.max(older.kills ?? 0, newer.kills ?? 0),
    limit: largest(0n, older.limit, newer.limit) || undefined,
    lacks: newer.lacks ?? (newer.kills === undefined || isLimitUnknown ? 'latest-kills' : undefined),
  };
}

/** Returns the older counts plus the share of the newer counts that came after the older reading. */
function mergeCounts({ older, newer, shift, elapsedHours, hasWeek }: Overlap): Partial<Measurement> {
  if (newer.source !== 'prometheus') return {};
  const shareWithin = (days: Days, count: number): number =>
    countMeasured(days) > 0 ? countMeasured(days.slice(0, count)) / countMeasured(days) : Number(count > 0);
  const { hours = 0, coverage } = newer;
  // The share is counted in hours if the newer reading has no gap, and otherwise in measured days.
  const newShare =
    hours > 0 && hours <= (coverage?.hours ?? 0)
      ? Math.min(1, countBoundaries(older.date, newer.date, 1) / hours)
      : shareWithin(listDays(newer), Math.round(elapsedHours / DAY_HOURS));
  const keptShare = hasWeek ? shareWithin(listDays(older), MAX_DAYS - shift) : 1;
  const add = (olderCount: number | undefined, newerCount: number | undefined): number | undefined =>
    olderCount === undefined || newerCount === undefined
      ? undefined
      : Math.max(newerCount, Math.round(olderCount * keptShare + newerCount * newShare));
  const takeHigher = (olderCount = 0, newerCount = 0): number | undefined =>
    Math.max(keptShare > 0 ? olderCount : 0, newerCount) || undefined;
  return {
    // A saved entry without hours counts as long enough.
    hours: add(older.hours, newer.hours) ?? (rateSufficiency(newer) < rateSufficiency(older) ? undefined : newer.hours),
    runs: add(older.runs, newer.runs) ?? newer.runs,
    pods: takeHigher(older.pods, newer.pods),
    samples: takeHigher(older.samples, newer.samples),
  };
}

/** Merges one resource's figures. An older figure stays until the newer reading covers its time, or it expires. */
function mergeUse(olderUse: Use, newerUse: Use, overlap: Overlap, merged: Measurement): Use {
  const { older, newer, shift, elapsedHours, hasWeek } = overlap;
  const [oldDays, newDays] = [olderUse.days?.toReversed() ?? [], newerUse.days?.toReversed() ?? []];
  /** Whether the newer reading has every hour since this many hours before the older reading. */
  const covers = (hours: number): boolean => newDays.length > 0 && elapsedHours + hours <= (newer.coverage?.hours ?? 0);
  // An older day is dropped if the newer reading has measured that whole day again.
  const uncoveredDays = oldDays.map((day, age) =>
    covers((age + 1) * DAY_HOURS) && newDays[age + shift] !== undefined ? undefined : day,
  );
  const canExpire = hasWeek || newerUse.recommended !== undefined;
  const keptDays = shiftDays(uncoveredDays, shift).slice(0, canExpire ? MAX_DAYS : undefined);

  // Some figures belong to no particular day. They expire together, by the date of the reading that had them.
  const since = olderUse.keptFrom ?? older.date;
  const isExpired = canExpire && daysBetween(since, newer.date) > MAX_DAYS;
  const isAllCovered =
    olderUse.keptFrom === undefined &&
    (oldDays.length > 0 ? countMeasured(uncoveredDays) === 0 : covers(older.hours ?? Infinity));
  const keepsUndated = !isExpired && !isAllCovered;
  // A figure that is above all the older days cannot have come from one of them.
  const isUndated = (figure = 0n): boolean => keepsUndated && figure > largest(0n, ...oldDays);
  const mergeFigure = (key: 'p95' | 'peak'): bigint | undefined => {
    // A figure that came from a day is kept only up to the highest day that remains.
    const kept = isUndated(olderUse[key]) ? olderUse[key] : smallest(olderUse[key] ?? 0n, largest(0n, ...keptDays));
    return kept ? largest(kept, newerUse[key]) : newerUse[key];
  };
  const [p95, peak] = [mergeFigure('p95'), mergeFigure('peak')];

  const keepsKills = Boolean(olderUse.kills) && !isExpired;
  // Worse throttling in the older reading still counts, unless the limit has been raised since.
  const keepsThrottling =
    keepsUndated &&
    (olderUse.throttled ?? 0) > (newerUse.throttled ?? 0) &&
    (newerUse.limit ?? 0n) <= (olderUse.limit ?? 0n);
  // KRR gives no limit for a kill, so only its recommendation says how much is needed afterwards.
  const needsRecommendation = (keepsKills && olderUse.limit === undefined) || !canExpire;
  const keepsRecommendation =
    needsRecommendation && !olderUse.isFloor && (olderUse.recommended ?? 0n) > (newerUse.recommended ?? 0n);
  const keepsPeak =
    (isUndated(olderUse.peak) && peak !== newerUse.peak) || (isUndated(olderUse.p95) && p95 !== newerUse.p95);
  // A newer kill, limit or higher peak restarts the expiry of the figures that are kept.
  const isRenewed =
    Boolean(newerUse.kills ?? 0) ||
    (!keepsThrottling && newerUse.limit !== undefined) ||
    (newerUse.peak ?? 0n) > (olderUse.peak ?? newerUse.peak ?? 0n);
  const days = mergeDays(keptDays, newDays);
  const isMostlyOlder = 2 * (newer.hours ?? 0) < (merged.hours ?? 0) && keepsUndated;
  const isBrief = rateSufficiency(newer) < rateSufficiency(merged);
  return {
    ...newerUse,
    typical: isMostlyOlder ? (olderUse.typical ?? newerUse.typical) : (newerUse.typical ?? olderUse.typical),
    p95,
    peak,
    days: days.length > 0 ? days.toReversed() : undefined,
    // A few hours without an OOM kill prove too little about a week in which kills were unknown.
    ...(olderUse.kills === undefined && newerUse.kills === 0 && isBrief && { kills: undefined }),
    ...(keepsKills && mergeKills(olderUse, newerUse)),
    ...(keepsThrottling && { throttled: olderUse.throttled, limit: olderUse.limit }),
    ...(keepsRecommendation && { recommended: olderUse.recommended, isFloor: undefined }),
    // A resource that the newer reading lacks keeps the older reading's HPA.
    scaledBy: newerUse === newer.cpu || newerUse === newer.memory ? newerUse.scaledBy : olderUse.scaledBy,
    setBy: newer.coverage?.hasVerticalAutoscalers ? newerUse.setBy : (newerUse.setBy ?? olderUse.setBy),
    keptFrom: (keepsKills || keepsThrottling || keepsRecommendation || keepsPeak) && !isRenewed ? since : undefined,
  };
}

function listDays({ cpu, memory }: Measurement): Days {
  return (memory?.days ?? cpu?.days ?? []).toReversed();
}

function shiftDays(days: Days, shift: number): Days {
  return [...new Array<undefined>(shift).fill(undefined), ...days];
}

/** Takes the higher figure for a day that both have. */
function mergeDays(older: Days, newer: Days): Days {
  const keptDays = older.slice(0, MAX_DAYS);
  const length = Math.max(newer.length, keptDays.findLastIndex((day) => day !== undefined) + 1);
  return Array.from({ length }, (_, age) => {
    const day = keptDays[age];
    return day === undefined ? newer[age] : largest(day, newer[age]);
  });
}

function countMeasured(days: Days): number {
  return days.filter((day) => day !== undefined).length;
}

/** Counts the full hours, or the midnights in UTC, that lie between two dates. */
function countBoundaries(earlier: string, later: string, periodHours: number): number {
  const [from = 0, to = 0] = [earlier, later].map((date) => Math.floor(Date.parse(date) / (periodHours * HOUR_MS)));
  return Math.max(0, to - from);
}
