// Aggregates the Prometheus series of each pod into one measurement for each container of a workload.
import { groupBy } from '../../base/collections';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import {
  DAY_HOURS,
  isBatch,
  NOTICEABLE_THROTTLING,
  type ContainerName,
  type Measurement,
  type Use,
} from '../../usage/measurement';
import { findWorkload, getOwnerKey, type Owner, type Owners } from './owners';
import type { Series } from './prometheus-client';
import { OWNER_SERIES } from './queries';
import { DAY, HOUR, toNanos, type ReadingRequest } from './reading';

/** The share of the time that a 95th percentile leaves out. */
const RARE = 0.05;

export interface NamespaceSummary {
  readonly measurements: readonly Measurement[];
  /** The pods that were measured but whose workload is unknown. */
  readonly orphans: readonly string[];
}

/** Returns the series that have a given `figure` label. */
type Figures = (name: string) => readonly Series[];

type Peaks = readonly (number | undefined)[];

interface Window {
  readonly end: number;
  readonly days: number;
}

export function indexFigures(allSeries: readonly Series[]): Figures {
  const byName = groupBy(allSeries, ({ labels }) => labels.figure);
  return (name) => byName.get(name) ?? [];
}

function getValue({ points }: Series): number {
  return points[0]?.[1] ?? 0;
}

function sumValues(allSeries: readonly Series[]): number {
  return allSeries.reduce((total, series) => total + getValue(series), 0);
}

/** Returns the pods in which a container was OOMKilled or throttled. Only their limits need to be queried. */
export function listKilledOrThrottledPods(allSeries: readonly Series[]): string[] {
  const byContainer = groupBy(allSeries, ({ labels: { pod, container } }) => container && `${pod ?? ''}/${container}`);
  const affected = [...byContainer.values()].filter((series) => {
    const figures = indexFigures(series);
    return figures('killed').length > 0 || (computeThrottledPercent(figures) ?? 0) >= NOTICEABLE_THROTTLING;
  });
  return [...new Set(affected.flatMap(([{ labels }]) => labels.pod ?? []))];
}

export function summarise(
  answers: readonly Series[],
  namespace: string,
  { date, days, labels: selection }: ReadingRequest,
): NamespaceSummary {
  const window = { end: Date.parse(date) / 1000, days };
  const allSeries = addLatestHour(answers, window.end);
  const figures = indexFigures(allSeries);
  const owners = collectOwners(figures);
  const containerSeries = allSeries.filter(({ labels, points }) => labels.container && points.length > 0);
  const workloads = new Map(containerSeries.map(({ labels: { pod = '' } }) => [pod, findWorkload(pod, owners)]));
  const byContainer = groupBy(containerSeries, ({ labels: { pod = '', container = '' } }) => {
    const workload = workloads.get(pod);
    return workload && `${getOwnerKey(workload)}/${container}`;
  });
  const labels = Object.keys(selection).length > 0 ? selection : undefined;
  const findRun = (pod: Series): string | undefined => workloads.get(pod.labels.pod ?? '')?.run;
  const measurements = [...byContainer.values()].flatMap((series): Measurement[] => {
    const { pod = '', container = '' } = series[0].labels;
    const workload = workloads.get(pod);
    if (!workload) return [];
    const name = { namespace, kind: workload.kind, name: workload.name, container };
    const use = summariseContainer(name, indexFigures(series), figures, window, findRun);
    return use ? [{ ...name, source: 'prometheus', date, labels, ...use }] : [];
  });
  const measuredPods = new Set(
    [...figures('memoryByHour'), ...figures('p95')].flatMap(({ labels }) => labels.pod ?? []),
  );
  return { measurements, orphans: [...measuredPods].filter((pod) => workloads.has(pod) && !workloads.get(pod)) };
}

/** Summarises one container over all pods of its workload. `findRun` gives the name of the Job that owns a pod. */
function summariseContainer(
  name: ContainerName,
  figures: Figures,
  namespaceFigures: Figures,
  window: Window,
  findRun: (pod: Series) => string | undefined,
): Partial<Measurement> | undefined {
  const pods = [figures('memoryByHour'), figures('p95'), figures('killed')].find((list) => list.length > 0);
  if (!pods) return undefined;
  const hourlyPeaks = findPeaksByStep(figures('memoryByHour'), HOUR, window);
  const lastGap = hourlyPeaks.lastIndexOf(undefined);
  // A Job that is created again keeps its name, so its runs are the stretches of time in which it had pods.
  const stretches = hourlyPeaks.filter(
    (peak, index) => peak !== undefined && hourlyPeaks[index - 1] === undefined,
  ).length;
  const [cpu, memory] = [summariseCpu(figures, window), summariseMemory(figures, window)];
  return {
    // The coverage is the unbroken run of hours up to now. The first hour after a gap may be partial.
    coverage: { hours: lastGap < 0 ? hourlyPeaks.length : Math.max(0, hourlyPeaks.length - lastGap - 2) },
    hours: countWholeHours(hourlyPeaks, findPeaksByStep(figures('cpuByDay'), DAY, window)),
    pods: pods.length,
    samples: figures('samples').reduce((highest, series) => Math.max(highest, getValue(series)), 0) || undefined,
    runs: isBatch(name) ? (name.kind === 'CronJob' ? new Set(pods.map(findRun)).size : stretches) : undefined,
    cpu: cpu && { ...cpu, scaledBy: findHpa(namespaceFigures, name, 'cpu') },
    memory: memory && {
      ...memory,
      kills: countKills(figures, namespaceFigures, isBatch(name)),
      lacks: figures('latestMemory').length === 0 && !isBatch(name) ? 'latest-hour' : undefined,
      scaledBy: findHpa(namespaceFigures, name, 'memory'),
    },
  };
}

/** Counts the hours with memory samples, or else the days with CPU samples. The first may be partial, and is left out. */
function countWholeHours(memoryByHour: Peaks, cpuByDay: Peaks): number {
  const [hours = 0, days = 0] = [memoryByHour, cpuByDay].map(
    (peaks) => peaks.filter((peak) => peak !== undefined).length,
  );
  return hours > 0 ? hours - Number(memoryByHour[0] === undefined) : Math.max(0, days - 1) * DAY_HOURS;
}

/** VictoriaMetrics and caching frontends align a range query to whole hours, which leaves out the latest minutes. */
function addLatestHour(allSeries: readonly Series[], end: number): Series[] {
  const getKey = ({ labels: { pod = '', container = '' } }: Series): string => `${pod}/${container}`;
  const figures = indexFigures(allSeries);
  const hourly = new Map(figures('memoryByHour').map((series) => [getKey(series), series]));
  for (const latest of figures('latestMemory')) {
    const { points = [] } = hourly.get(getKey(latest)) ?? {};
    const labels = { ...latest.labels, figure: 'memoryByHour' };
    if (!points.some(([time]) => time === end))
      hourly.set(getKey(latest), { labels, points: [...points, ...latest.points] });
  }
  return [...allSeries.filter(({ labels }) => labels.figure !== 'memoryByHour'), ...hourly.values()];
}

/**
 * kube-state-metrics gives a last termination reason only for a container that has restarted, and many installations drop that
 * series. Its absence therefore means no kills only if the namespace has it, or if other series rule out a kill.
 */
function countKills(figures: Figures, namespaceFigures: Figures, runsToCompletion: boolean): number | undefined {
  const killedPodCount = new Set(figures('killed').map(({ labels }) => labels.pod)).size;
  if (killedPodCount > 0 || namespaceFigures('lastTerminated').length > 0) return killedPodCount;
  const hasStatus = figures(runsToCompletion ? 'terminated' : 'restarts').length > 0;
  return hasStatus && sumValues(figures('restarts')) === 0 ? 0 : undefined;
}

function collectOwners(figures: Figures): Owners {
  return new Map(
    Object.entries(OWNER_SERIES).flatMap(([ownedKind, [, label]]) =>
      figures(ownedKind).map(({ labels }) => {
        const { owner_kind: kind = '<none>', owner_name: name = '' } = labels;
        return [`${ownedKind}/${labels[label] ?? ''}`, kind === '<none>' ? null : { kind, name }];
      }),
    ),
  );
}

function findHpa(figures: Figures, { kind, name }: Owner, resource: ComputeResource): string | undefined {
  const targets = figures('targets').filter(({ labels }) => labels.metric_name === resource);
  const scaler = figures('scaled').find(
    ({ labels }) =>
      labels.scaletargetref_kind === kind &&
      labels.scaletargetref_name === name &&
      targets.some((target) => target.labels.horizontalpodautoscaler === labels.horizontalpodautoscaler),
  );
  return scaler && `HorizontalPodAutoscaler ${scaler.labels.horizontalpodautoscaler ?? ''}`;
}

function summariseCpu(figures: Figures, window: Window): Use | undefined {
  if (figures('p95').length === 0) return undefined;
  const shortLived = findShortLivedPods(figures);
  const getLongLived = (name: string): readonly Series[] => {
    const lasting = figures(name).filter(({ labels }) => !shortLived.has(labels.pod));
    return lasting.length > 0 ? lasting : figures(name);
  };
  const limits = groupBy(figures('cpuLimit'), ({ labels }) => labels.pod);
  const [mostThrottled] = figures('throttled')
    .filter(({ labels }) => limits.has(labels.pod))
    .sort((left, right) => getValue(right) - getValue(left));
  return {
    typical:
      figures('typical').length > 0 ? toNanos('cpu', computeMedian(getLongLived('typical').map(getValue))) : undefined,
    p95: findHighest('cpu', getLongLived('p95')),
    peak: findHighest('cpu', figures('peak')),
    throttled: computeThrottledPercent(figures),
    limit: findHighest('cpu', limits.get(mostThrottled?.labels.pod) ?? []),
    days: listDailyPeaks('cpu', getLongLived('cpuByDay'), window),
  };
}

function computeThrottledPercent(figures: Figures): number | undefined {
  const periods = sumValues(figures('periods'));
  return periods > 0 && figures('throttled').length > 0
    ? Math.round((100 * sumValues(figures('throttled'))) / periods)
    : undefined;
}

/** A pod that lived about an hour shows mostly its start-up. Such pods are ignored if they have few of the samples. */
function findShortLivedPods(figures: Figures): ReadonlySet<string | undefined> {
  const pods = new Set(
    figures('memoryByHour').flatMap(({ labels, points }) => (points.length > 2 ? [] : [labels.pod])),
  );
  const shortLivedSamples = sumValues(figures('samples').filter(({ labels }) => pods.has(labels.pod)));
  return shortLivedSamples < RARE * sumValues(figures('samples')) ? pods : new Set();
}

function summariseMemory(figures: Figures, window: Window): Use | undefined {
  const series = figures('memoryByHour');
  const limit = findHighest('memory', figures('memoryLimit'));
  // A container that is killed as it starts may never be sampled.
  if (series.length === 0) return figures('killed').length > 0 ? { limit } : undefined;
  return {
    typical: toNanos('memory', computeMedian(series.flatMap(({ points }) => points.map(([, value]) => value)))),
    peak: findHighest('memory', series),
    limit,
    days: listDailyPeaks('memory', series, window),
  };
}

function findHighest(resource: ComputeResource, allSeries: readonly Series[]): bigint | undefined {
  const points = allSeries.flatMap((series) => series.points);
  const highest = points.reduce((max, [, value]) => Math.max(max, value), 0);
  return points.length > 0 ? toNanos(resource, highest) : undefined;
}

function computeMedian(values: number[]): number {
  return values.sort((left, right) => left - right)[values.length >> 1] ?? 0;
}

function listDailyPeaks(resource: ComputeResource, allSeries: readonly Series[], window: Window): Use['days'] {
  return findPeaksByStep(allSeries, DAY, window).map((value) =>
    value === undefined ? undefined : toNanos(resource, value),
  );
}

/** Returns the highest value in each step of the window, the oldest first. A caching server may shift the times. */
function findPeaksByStep(allSeries: readonly Series[], step: number, { end, days }: Window): Peaks {
  const steps = new Array<number | undefined>((days * DAY) / step).fill(undefined);
  for (const [time, value] of allSeries.flatMap(({ points }) => points)) {
    const index = Math.max(0, steps.length - 1 - Math.max(0, Math.floor((end - time) / step)));
    steps[index] = Math.max(steps[index] ?? 0, value);
  }
  return steps;
}
