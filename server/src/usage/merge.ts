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
  const chosen = new Map<string, Measurement>();
  // A merge in git can leave two saved entries for one container.
  for (const next of [...saved, ...fresh]) {
    const last = chosen.get(getContainerKey(next));
    chosen.set(getContainerKey(next), last ? keepUnknownKeys(combineReadings(last, next), last, next) : next);
  }
  const kept = saved.filter((measurement) => chosen.get(getContainerKey(measurement)) === measurement);
  return { all: [...chosen.values()], kept };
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
  const { memory } = main;
  if (!memory || !extra.memory) return main;
  const observed = extra.memory.peak ?? extra.memory.sample ?? 0n;
  const isNewer = daysBetween(main.date, extra.date) >= 0;
  const isHigher = isNewer && observed > (memory.peak ?? memory.recommended ?? observed);
  if (!isHigher && !extra.memory.kills) return main;
  const kills = extra.memory.kills ? mergeKills(memory, extra.memory) : {};
  const peak = largest(observed, memory.peak) || undefined;
  return { ...main, memory: { ...memory, ...kills, peak, keptFrom: undefined } };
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
    const [before, now] = [older[resource], newer[resource]];
    if (before && now) return mergeUse(before, now, overlap, merged);
    // The merged counts apply to both resources, so a resource that was measured only briefly is dropped.
    if (rateSufficiency(before ? older : newer) < rateSufficiency(merged)) {
      const { kills, limit } = before ?? now ?? {};
      return kills ? { kills, limit } : undefined;
    }
    return before ? { ...mergeUse(before, {}, overlap, merged), lacks: 'latest-hour' } : now;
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
  const newShare =
    hours > 0 && hours <= (coverage?.hours ?? 0)
      ? Math.min(1, countBoundaries(older.date, newer.date, 1) / hours)
      : shareWithin(listDays(newer), Math.round(elapsedHours / DAY_HOURS));
  const keptShare = hasWeek ? shareWithin(listDays(older), MAX_DAYS - shift) : 1;
  const add = (before: number | undefined, now: number | undefined): number | undefined =>
    before === undefined || now === undefined
      ? undefined
      : Math.max(now, Math.round(before * keptShare + now * newShare));
  const takeHigher = (before = 0, now = 0): number | undefined =>
    Math.max(keptShare > 0 ? before : 0, now) || undefined;
  return {
    // A saved entry without hours counts as long enough.
    hours: add(older.hours, newer.hours) ?? (rateSufficiency(newer) < rateSufficiency(older) ? undefined : newer.hours),
    runs: add(older.runs, newer.runs) ?? newer.runs,
    pods: takeHigher(older.pods, newer.pods),
    samples: takeHigher(older.samples, newer.samples),
  };
}

/** Merges one resource's figures. An older figure stays until the newer reading covers its time, or it expires. */
function mergeUse(before: Use, now: Use, overlap: Overlap, merged: Measurement): Use {
  const { older, newer, shift, elapsedHours, hasWeek } = overlap;
  const [oldDays, newDays] = [before.days?.toReversed() ?? [], now.days?.toReversed() ?? []];
  /** Whether the newer reading has every hour since this many hours before the older reading. */
  const covers = (hours: number): boolean => newDays.length > 0 && elapsedHours + hours <= (newer.coverage?.hours ?? 0);
  const uncovered = oldDays.map((day, age) =>
    covers((age + 1) * DAY_HOURS) && newDays[age + shift] !== undefined ? undefined : day,
  );
  const canExpire = hasWeek || now.recommended !== undefined;
  const keptDays = shiftDays(uncovered, shift).slice(0, canExpire ? MAX_DAYS : undefined);

  // Some figures belong to no particular day. They expire together, by the date of the reading that had them.
  const since = before.keptFrom ?? older.date;
  const isExpired = canExpire && daysBetween(since, newer.date) > MAX_DAYS;
  const isAllCovered =
    before.keptFrom === undefined &&
    (oldDays.length > 0 ? countMeasured(uncovered) === 0 : covers(older.hours ?? Infinity));
  const keepsUndated = !isExpired && !isAllCovered;
  const isUndated = (figure = 0n): boolean => keepsUndated && figure > largest(0n, ...oldDays);
  const mergeFigure = (key: 'p95' | 'peak'): bigint | undefined => {
    const kept = isUndated(before[key]) ? before[key] : smallest(before[key] ?? 0n, largest(0n, ...keptDays));
    return kept ? largest(kept, now[key]) : now[key];
  };
  const [p95, peak] = [mergeFigure('p95'), mergeFigure('peak')];

  const keepsKills = Boolean(before.kills) && !isExpired;
  const keepsThrottling =
    keepsUndated && (before.throttled ?? 0) > (now.throttled ?? 0) && (now.limit ?? 0n) <= (before.limit ?? 0n);
  // KRR gives no limit for a kill, so only its recommendation says how much is needed afterwards.
  const needsRecommendation = (keepsKills && before.limit === undefined) || !canExpire;
  const keepsRecommendation =
    needsRecommendation && !before.isFloor && (before.recommended ?? 0n) > (now.recommended ?? 0n);
  const keepsPeak = (isUndated(before.peak) && peak !== now.peak) || (isUndated(before.p95) && p95 !== now.p95);
  const isRenewed =
    Boolean(now.kills ?? 0) ||
    (!keepsThrottling && now.limit !== undefined) ||
    (now.peak ?? 0n) > (before.peak ?? now.peak ?? 0n);
  const days = mergeDays(keptDays, newDays);
  const isMostlyOlder = 2 * (newer.hours ?? 0) < (merged.hours ?? 0) && keepsUndated;
  const isBrief = rateSufficiency(newer) < rateSufficiency(merged);
  return {
    ...now,
    typical: isMostlyOlder ? (before.typical ?? now.typical) : (now.typical ?? before.typical),
    p95,
    peak,
    days: days.length > 0 ? days.toReversed() : undefined,
    // A few hours without an OOM kill prove too little about a week in which kills were unknown.
    ...(before.kills === undefined && now.kills === 0 && isBrief && { kills: undefined }),
    ...(keepsKills && mergeKills(before, now)),
    ...(keepsThrottling && { throttled: before.throttled, limit: before.limit }),
    ...(keepsRecommendation && { recommended: before.recommended, isFloor: undefined }),
    scaledBy: now === newer.cpu || now === newer.memory ? now.scaledBy : before.scaledBy,
    setBy: newer.coverage?.hasVerticalAutoscalers ? now.setBy : (now.setBy ?? before.setBy),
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
  const kept = older.slice(0, MAX_DAYS);
  const length = Math.max(newer.length, kept.findLastIndex((day) => day !== undefined) + 1);
  return Array.from({ length }, (_, age) => {
    const day = kept[age];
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
