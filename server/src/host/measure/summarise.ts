// From the figures of each pod to those of each container of a workload.
import { groupBy } from '../../base/collections';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { DAY_HOURS, isBatch, NOTICEABLE_THROTTLING, type Measurement, type Use } from '../../usage/measurement';
import { keyOfOwner, workloadOf, type Owner, type Owners } from './owners';
import { OWNER_SERIES } from './queries';
import { amountOf, type ReadingRequest } from './reading';
import type { Series } from './store';

export const HOUR = 3600;
export const DAY = DAY_HOURS * HOUR;
/** The share of the time that a 95th percentile leaves out. */
const RARE = 0.05;

export interface Summary {
  readonly measurements: readonly Measurement[];
  /** The pods that were measured, and whose workload is not known. */
  readonly orphans: readonly string[];
}

/** Gives the series of one figure. */
type Figures = (name: string) => readonly Series[];

interface Window {
  readonly end: number;
  readonly days: number;
}

export function figuresOf(all: readonly Series[]): Figures {
  const byName = groupBy(all, ({ labels }) => labels.figure);
  return (name) => byName.get(name) ?? [];
}

function valueOf({ points }: Series): number {
  return points[0]?.[1] ?? 0;
}

function sumOf(all: readonly Series[]): number {
  return all.reduce((total, series) => total + valueOf(series), 0);
}

/** The pods whose limit matters, since a container of theirs was killed or throttled. */
export function troubledPodsIn(all: readonly Series[]): string[] {
  const byContainer = groupBy(all, ({ labels: { pod, container } }) => container && `${pod ?? ''}/${container}`);
  const troubled = [...byContainer.values()].filter((series) => {
    const own = figuresOf(series);
    return own('killed').length > 0 || (throttlingOf(own) ?? 0) >= NOTICEABLE_THROTTLING;
  });
  return [...new Set(troubled.flatMap(([{ labels }]) => labels.pod ?? []))];
}

export function summarise(
  answers: readonly Series[],
  namespace: string,
  { date, days, labels: selection }: ReadingRequest,
): Summary {
  const window = { end: Date.parse(date) / 1000, days };
  const all = addLatestHour(answers, window.end);
  const figures = figuresOf(all);
  const owners = ownersIn(figures);
  const ofContainers = all.filter(({ labels, points }) => labels.container && points.length > 0);
  const workloads = new Map(ofContainers.map(({ labels: { pod = '' } }) => [pod, workloadOf(pod, owners)]));
  const byContainer = groupBy(ofContainers, ({ labels: { pod = '', container = '' } }) => {
    const workload = workloads.get(pod);
    return workload && `${keyOfOwner(workload)}/${container}`;
  });
  const measurements = [...byContainer.values()].flatMap((series): Measurement[] => {
    const [
      {
        labels: { pod = '', container = '' },
      },
    ] = series;
    const [workload, own] = [workloads.get(pod), figuresOf(series)];
    const seen = [own('memoryByHour'), own('p95'), own('killed')].find((list) => list.length > 0);
    if (!workload || !seen) return [];
    const { kind, name } = workload;
    const hours = byStep(own('memoryByHour'), HOUR, window);
    // Without memory's series, CPU's days are all that shows how long it ran. The first may be brief.
    const wholeDays = Math.max(0, byStep(own('cpuByDay'), DAY, window).filter((one) => one !== undefined).length - 1);
    const active = hours.filter((peak) => peak !== undefined).length;
    const jobs = new Set(seen.map(({ labels }) => workloads.get(labels.pod ?? '')?.run));
    // A Job that is made anew keeps its name, so its runs are the stretches of time in which it had pods.
    const stretches = hours.filter((peak, index) => peak !== undefined && hours[index - 1] === undefined).length;
    const scaled = (resource: ComputeResource, use: Use | undefined): Use | undefined =>
      use && { ...use, scaledBy: scalerOf(figures, workload, resource) };
    const identity = { namespace, kind, name, container, source: 'prometheus', date } as const;
    const lastGap = hours.lastIndexOf(undefined);
    const memory = memoryOf(own, window);
    const missesLatestHour = own('latestMemory').length === 0 && !isBatch(identity);
    return [
      {
        ...identity,
        labels: Object.keys(selection).length > 0 ? selection : undefined,
        coverage: { hours: lastGap < 0 ? hours.length : Math.max(0, hours.length - lastGap - 2) },
        // It ran for only a part of its first hour, unless that is the window's.
        hours: active === 0 ? wholeDays * DAY_HOURS : active - Number(hours[0] === undefined),
        pods: seen.length,
        samples: own('samples').reduce((most, one) => Math.max(most, valueOf(one)), 0) || undefined,
        runs: isBatch(identity) ? (kind === 'CronJob' ? jobs.size : stretches) : undefined,
        cpu: scaled('cpu', cpuOf(own, window)),
        memory: scaled(
          'memory',
          memory && {
            ...memory,
            kills: countKills(own, figures, isBatch(identity)),
            lacks: missesLatestHour ? 'latest-hour' : undefined,
          },
        ),
      },
    ];
  });
  const measuredPods = new Set(
    [...figures('memoryByHour'), ...figures('p95')].flatMap(({ labels }) => labels.pod ?? []),
  );
  return { measurements, orphans: [...measuredPods].filter((pod) => workloads.has(pod) && !workloads.get(pod)) };
}

/** VictoriaMetrics and caching frontends move the steps of a range query onto whole hours, which leaves out the latest minutes. */
function addLatestHour(all: readonly Series[], end: number): Series[] {
  const keyOf = ({ labels: { pod = '', container = '' } }: Series): string => `${pod}/${container}`;
  const figures = figuresOf(all);
  const hourly = new Map(figures('memoryByHour').map((series) => [keyOf(series), series]));
  for (const latest of figures('latestMemory')) {
    const { points = [] } = hourly.get(keyOf(latest)) ?? {};
    const labels = { ...latest.labels, figure: 'memoryByHour' };
    if (!points.some(([time]) => time === end))
      hourly.set(keyOf(latest), { labels, points: [...points, ...latest.points] });
  }
  return [...all.filter(({ labels }) => labels.figure !== 'memoryByHour'), ...hourly.values()];
}

/**
 * kube-state-metrics gives a last termination reason only for a container that has restarted, and many installations drop that
 * series. Its absence therefore means no kills only if the namespace has it, or if other series rule out a kill.
 */
function countKills(own: Figures, ofNamespace: Figures, runsToCompletion: boolean): number | undefined {
  const kills = new Set(own('killed').map(({ labels }) => labels.pod)).size;
  if (kills > 0 || ofNamespace('lastTerminated').length > 0) return kills;
  const hasStatus = own(runsToCompletion ? 'terminated' : 'restarts').length > 0;
  return hasStatus && sumOf(own('restarts')) === 0 ? 0 : undefined;
}

function ownersIn(figures: Figures): Owners {
  return new Map(
    Object.entries(OWNER_SERIES).flatMap(([own, [, label]]) =>
      figures(own).map(({ labels: { owner_kind: kind = '<none>', owner_name: name = '', [label]: owned = '' } }) => [
        `${own}/${owned}`,
        kind === '<none>' ? null : { kind, name },
      ]),
    ),
  );
}

function scalerOf(figures: Figures, { kind, name }: Owner, resource: ComputeResource): string | undefined {
  const targets = figures('targets').filter(({ labels }) => labels.metric_name === resource);
  const scaler = figures('scaled').find(
    ({ labels }) =>
      labels.scaletargetref_kind === kind &&
      labels.scaletargetref_name === name &&
      targets.some((target) => target.labels.horizontalpodautoscaler === labels.horizontalpodautoscaler),
  );
  return scaler && `HorizontalPodAutoscaler ${scaler.labels.horizontalpodautoscaler ?? ''}`;
}

function cpuOf(own: Figures, window: Window): Use | undefined {
  if (own('p95').length === 0) return undefined;
  const fleeting = fleetingPodsOf(own);
  const ofLasting = (name: string): readonly Series[] => {
    const lasting = own(name).filter(({ labels }) => !fleeting.has(labels.pod));
    return lasting.length > 0 ? lasting : own(name);
  };
  const limits = groupBy(own('cpuLimit'), ({ labels }) => labels.pod);
  const [worst] = own('throttled')
    .filter(({ labels }) => limits.has(labels.pod))
    .sort((left, right) => valueOf(right) - valueOf(left));
  return {
    typical: own('typical').length > 0 ? amountOf('cpu', medianOf(ofLasting('typical').map(valueOf))) : undefined,
    p95: highestOf('cpu', ofLasting('p95')),
    peak: highestOf('cpu', own('peak')),
    throttled: throttlingOf(own),
    limit: highestOf('cpu', limits.get(worst?.labels.pod) ?? []),
    days: daysOf('cpu', ofLasting('cpuByDay'), window),
  };
}

function throttlingOf(own: Figures): number | undefined {
  const periods = sumOf(own('periods'));
  return periods > 0 && own('throttled').length > 0 ? Math.round((100 * sumOf(own('throttled'))) / periods) : undefined;
}

/** A pod that lived for an hour or so shows little but its start. Such pods count only where they do a real share of the work. */
function fleetingPodsOf(own: Figures): ReadonlySet<string | undefined> {
  const pods = new Set(own('memoryByHour').flatMap(({ labels, points }) => (points.length > 2 ? [] : [labels.pod])));
  const theirs = sumOf(own('samples').filter(({ labels }) => pods.has(labels.pod)));
  return theirs < RARE * sumOf(own('samples')) ? pods : new Set();
}

function memoryOf(own: Figures, window: Window): Use | undefined {
  const series = own('memoryByHour');
  const limit = highestOf('memory', own('memoryLimit'));
  // A container that is killed as it starts may never be sampled.
  if (series.length === 0) return own('killed').length > 0 ? { limit } : undefined;
  return {
    typical: amountOf('memory', medianOf(series.flatMap(({ points }) => points.map(([, value]) => value)))),
    peak: highestOf('memory', series),
    limit,
    days: daysOf('memory', series, window),
  };
}

function highestOf(resource: ComputeResource, all: readonly Series[]): bigint | undefined {
  const highest = all.flatMap(({ points }) => points).reduce((most, [, value]) => Math.max(most, value), 0);
  return all.some(({ points }) => points.length > 0) ? amountOf(resource, highest) : undefined;
}

function medianOf(values: number[]): number {
  return values.sort((left, right) => left - right)[values.length >> 1] ?? 0;
}

function daysOf(resource: ComputeResource, all: readonly Series[], window: Window): Use['days'] {
  return byStep(all, DAY, window).map((value) => (value === undefined ? undefined : amountOf(resource, value)));
}

/** The highest value in each step of the window, the oldest first. A store may shift the times to suit its cache. */
function byStep(all: readonly Series[], step: number, { end, days }: Window): (number | undefined)[] {
  const steps = new Array<number | undefined>((days * DAY) / step).fill(undefined);
  for (const [time, value] of all.flatMap(({ points }) => points)) {
    const index = Math.max(0, steps.length - 1 - Math.max(0, Math.floor((end - time) / step)));
    steps[index] = Math.max(steps[index] ?? 0, value);
  }
  return steps;
}
